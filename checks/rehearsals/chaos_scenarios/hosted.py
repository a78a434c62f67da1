"""Disrupts the builds, the deadlines and the matches of a hosted final.

Workers are killed, frozen, terminated and locked out, the server is killed and frozen, and matches
are voided. None of that may change a verdict, the version that plays, or a result.
"""

import contextlib
import math
import os
import random
import shlex
import signal
import subprocess
import time
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from .authors import RACER, Authors, HandIn
from .deployment import Deployment, Failure
from .hosted_blows import Blows, DeadlineBlow
from .hosted_checks import Checks
from .processes import adopt_orphans, descendants
from .spectator import FINAL, MatchIdentity, Spectator
from .timeline import Timeline
from .workers import Fleet

CONFIG = """\
listen.off = ["pentago", "tankode", "mafia", "tls"]
hosting.slots = 1
hosting.ladder = false
hosting.uploads_per_hour = 1000
games.pentago.time = 600_000
"""
FINAL_OPTIONS = (
    "--game pentago --format round-robin --games 2 --hosted --set time=300000 --set startup=60000"
)
# Each is named after its part. All but the outsider are entered.
HOST = "host"
BATTERED = "battered"
REVISER = "reviser"
BREAKER = "breaker"
LATECOMER = "latecomer"
EXTENDED = "extended"
OUTSIDER = "outsider"
ENTRANTS = [HOST, BATTERED, REVISER, BREAKER, LATECOMER, EXTENDED]
# How long before a deadline the organiser sets it, and the last hand-ins begin.
NOTICE_SECONDS = 8
# How long the server may take to do what is due. The outsider's build takes longer than this.
PATIENCE_SECONDS = 10
OUTSIDER_BUILD_SECONDS = 20
BATTERED_BUILD_SECONDS = [4, 8, 16]
MOST_PROBLEMS_SHOWN = 5


class HostedScenario:
    def __init__(self, folder: Path, seed: int) -> None:
        adopt_orphans()
        self.deployment = Deployment(folder, CONFIG)
        self.timeline = Timeline(self.describe_state)
        self.fleet = Fleet(self.deployment)
        self.authors = Authors(self.deployment)
        self.spectator = Spectator(self.deployment)
        self.random = random.Random(seed)
        self.blows = Blows(self.deployment, self.timeline, self.fleet, self.spectator, self.random)
        # The detours of the version that is meant to play.
        self.detours = dict(zip(self.random.sample(ENTRANTS, len(ENTRANTS)), range(len(ENTRANTS))))
        self.deadlines: dict[str, float] = {}
        self.problems: dict[str, list[str]] = {"own slot": [], "deadlines": [], "processes": []}

    def play(self, rounds: int, sabotage: bool) -> None:
        """The first round of blows hits the builds, and the last comes after the extension."""
        deadline_blow, extension_blow = self.blows.draw_deadline_blows()
        if sabotage:
            self.timeline.log_disruption("sabotage", "a kill at the deadline is taken for harmless")
            deadline_blow = DeadlineBlow(lambda: self.blows.kill_server(3), misses_deadline=False)
        self.open_final()
        self.disrupt_workers_beside_a_challenge(sabotage)
        self.disrupt_builds(sabotage)
        self.disrupt_deadline(deadline_blow)
        for _ in range(rounds - 2):
            self.disrupt_matches()
        self.disrupt_extension(extension_blow)
        if sabotage:
            self.sabotage_final()
        if rounds > 1:
            self.disrupt_matches()
        self.await_end()
        checks = Checks(
            self.deployment, self.authors, self.spectator, self.deadlines, self.blows.voided
        )
        self.problems |= checks.problems()
        reasons = Counter(record["reason"] for record in self.deployment.tournament_matches())
        self.stop_and_check_processes()
        print(f"thrown: {dict(self.timeline.disruption_counts)}")
        print(f"versions: {dict(Counter(row['status'] for row in self.deployment.versions()))}")
        print(f"matches: {dict(reasons)}; numbers seen: {len(self.spectator.matches_by_number)}")
        self.report()

    def describe_state(self) -> str:
        found = "".join(f"{problem}\n" for each in self.problems.values() for problem in each)
        status = self.deployment.run(f"tournament status {FINAL}")
        return status + self.deployment.run("submission list") + found

    def open_final(self) -> None:
        """The deadlines are set later, so that the blows can be aimed at them."""
        self.deployment.run(f"tournament create {FINAL} {FINAL_OPTIONS} --deadline 1day")
        self.timeline.repeat(0.05, self.authors.advance)
        self.timeline.repeat(0.1, self.fleet.restart_exited)
        self.timeline.repeat(0.25, self.spectator.look)

    def hand_in_decoy(self, author: str) -> HandIn:
        """Hands in a good version that must not play, and would get other results if it did."""
        return self.authors.hand_in(author, len(ENTRANTS) - 1 - self.detours[author])

    def await_acknowledgements(self) -> None:
        self.timeline.wait_until(self.authors.are_all_acknowledged, "the uploads", interval=0.05)

    def await_verdicts(self, author: str | None = None) -> None:
        """Waits for those of one author, or of all."""
        self.await_acknowledgements()
        self.timeline.wait_until(
            lambda: (
                not any(
                    row["status"] == "building" and author in (None, row["name"])
                    for row in self.deployment.versions()
                )
            ),
            "the builds",
            interval=0.5,
        )

    def disrupt_workers_beside_a_challenge(self, sabotage: bool) -> None:
        """A visitor's challenge holds the server's own slot, so every build goes to a worker."""
        self.authors.hand_in(HOST, self.detours[HOST])
        self.await_verdicts()
        go_on = self.deployment.folder / "visitor-goes-on"
        wait = f"until [ -e {shlex.quote(str(go_on))} ]; do sleep 0.5; done"
        command = [*self.deployment.adapter_command("pentago", "visitor"), "--vs", HOST, "--"]
        command += ["sh", "-c", f"{wait}; exec sh {shlex.quote(str(RACER))} visitor 0"]
        visitor = self.deployment.spawn("visitor", command)
        self.timeline.wait_until(lambda: bool(self.spectator.live_matches()), "the challenge")
        self.fleet.start()
        self.batter_a_build()
        self.blows.revoke_token()
        if sabotage:
            self.timeline.log_disruption("sabotage", "the visitor is cut off")
            visitor.kill()
        go_on.touch()
        self.timeline.wait_until(lambda: bool(self.deployment.matches()), "the challenge to end")
        if (reason := self.deployment.matches()[0]["reason"]) != "five-in-a-row":
            self.problems["own slot"].append(f"the challenge on it ended with {reason}")

    def batter_a_build(self) -> None:
        """On a busy machine, a build can end before the rehearsal has seen it."""
        for build_seconds in BATTERED_BUILD_SECONDS:
            hand_in = self.authors.hand_in(BATTERED, self.detours[BATTERED], build_seconds)
            if self.blows.kill_workers_of_build(hand_in):
                return
            self.timeline.log(f"{hand_in.label} was built before its last kill")
        raise Failure("no build could be caught on a worker often enough")

    def disrupt_builds(self, sabotage: bool) -> None:
        def hand_in_first_versions() -> None:
            self.hand_in_decoy(REVISER)
            self.authors.hand_in(BREAKER, self.detours[BREAKER])
            self.hand_in_decoy(EXTENDED)

        def hand_in_next_versions() -> None:
            self.authors.hand_in(BREAKER, 0, flaw="does-not-build")
            self.authors.hand_in(BREAKER, 0, flaw="babbles")
            self.hand_in_decoy(REVISER)
            self.authors.hand_in(LATECOMER, self.detours[LATECOMER])

        hand_in_first_versions()
        self.timeline.schedule(self.random.uniform(5, 15), hand_in_next_versions)
        self.blows.throw_round()
        self.timeline.wait_until(lambda: bool(self.authors.hand_ins_of(LATECOMER)), "the authors")
        if sabotage:
            self.timeline.log_disruption("sabotage", "a broken version is taken for a good one")
            self.authors.hand_in(HOST, self.detours[HOST], flaw="babbles").is_good = True
            self.timeline.log_disruption("sabotage", "a bot quits its matches")
            self.authors.hand_in(LATECOMER, self.detours[LATECOMER], flaw="quits")
        self.await_verdicts()

    def set_deadline(self, order: str, entrants: list[str]) -> float:
        """`order` is a command that lacks only the time."""
        deadline = math.ceil(time.time()) + NOTICE_SECONDS
        self.deployment.run(f"{order} {datetime.fromtimestamp(deadline, UTC):%Y-%m-%dT%H:%M:%SZ}")
        self.deadlines |= dict.fromkeys(entrants, deadline)
        self.timeline.log(f"the deadline of {', '.join(entrants)} is in {NOTICE_SECONDS} s")
        return deadline

    def disrupt_deadline(self, blow: DeadlineBlow) -> None:
        """The final must wait for an entrant's last build, but not for the outsider's."""
        self.deployment.run(f"tournament enter {FINAL} {' '.join(ENTRANTS)}")
        self.deployment.run(f"tournament extend {FINAL} {EXTENDED} 2days --yes")
        self.deployment.run(f"tournament start {FINAL}")
        others = [entrant for entrant in ENTRANTS if entrant != EXTENDED]
        deadline = self.set_deadline(f"tournament edit {FINAL} --deadline", others)
        self.authors.hand_in(REVISER, self.detours[REVISER], build_seconds=NOTICE_SECONDS)
        self.await_acknowledgements()
        self.authors.hand_in(OUTSIDER, 0, build_seconds=OUTSIDER_BUILD_SECONDS)
        self.await_acknowledgements()
        self.blows.throw_at_deadline(blow, deadline)
        self.hand_in_decoy(LATECOMER)
        self.await_verdicts(REVISER)
        self.see_final_start(blow.misses_deadline)
        self.authors.hand_in(EXTENDED, self.detours[EXTENDED])

    def see_final_start(self, needs_organiser: bool) -> None:
        """Call it once the deadline has passed, and the entrants' builds are done."""

        def has_started() -> bool:
            return bool(self.spectator.final()["state"] != "open")

        def has_missed_start() -> bool:
            return bool(self.spectator.final().get("missed_start"))

        problems = self.problems["deadlines"]
        if needs_organiser:
            if self.timeline.happens_within(PATIENCE_SECONDS, has_missed_start):
                self.timeline.log("the organiser starts the final")
                self.deployment.run(f"tournament start {FINAL}")
            else:
                problems.append("the final did not wait for the organiser")
        if not self.timeline.happens_within(PATIENCE_SECONDS, has_started):
            if has_missed_start():
                problems.append("the final missed a deadline at which the server took hand-ins")
                self.deployment.run(f"tournament start {FINAL}")
            else:
                problems.append("the final did not start once its entrants' versions were built")
            self.timeline.wait_until(has_started, "the final to start")
        self.timeline.log("the final has started")

    def disrupt_matches(self) -> None:
        self.blows.throw_round(self.blows.void, self.blows.kill_server_as_match_begins)

    def disrupt_extension(self, blow: DeadlineBlow) -> None:
        self.await_verdicts(OUTSIDER)
        extend = f"tournament extend --yes {FINAL} {EXTENDED}"
        self.blows.throw_at_deadline(blow, self.set_deadline(extend, [EXTENDED]))

        def has_version() -> bool:
            return EXTENDED in self.spectator.final()["versions"]

        if blow.misses_deadline:
            self.await_verdicts()
            self.timeline.pass_time(1)
            if has_version() or not self.spectator.final()["sealed"]:
                self.problems["deadlines"].append("the extension did not wait for the organiser")
            self.timeline.log("the organiser ends the extension")
            self.deployment.run(f"{extend} now")
            self.deadlines[EXTENDED] = time.time()
        self.hand_in_decoy(EXTENDED)
        self.timeline.wait_until(has_version, "the extension to end")

    def sabotage_final(self) -> None:
        self.timeline.log_disruption("sabotage", "an entrant is withdrawn")
        self.deployment.run(f"tournament withdraw {FINAL} {EXTENDED}")
        self.timeline.log_disruption("sabotage", "a match is seen under a number that is taken")
        self.spectator.matches_by_number[1].add(MatchIdentity("never", (HOST, OUTSIDER)))
        self.timeline.log_disruption("sabotage", "a process is left behind")
        subprocess.run(["sh", "-c", "sleep 3600 &"], check=True)

    def await_end(self) -> None:
        def is_finished() -> bool:
            status = self.deployment.run(f"tournament status {FINAL}")
            if "is paused" in status:
                raise Failure(self.describe_state())
            return "is finished" in status

        self.timeline.log("the last blow has been thrown")
        self.timeline.wait_until(is_finished, "the final to finish", interval=1)
        self.await_verdicts()
        # The API can be a quarter of a second out of date.
        self.timeline.pass_time(1)
        self.timeline.log("the final is over")

    def stop_and_check_processes(self) -> None:
        """Looks while all are idle, since stopping a worker would end a sandbox that it forgot."""

        def strays() -> list[str]:
            services = [self.deployment.server, *(worker.process for worker in self.fleet.workers)]
            ids = {service.pid for service in services}
            return [
                process.describe() for process in descendants(os.getpid()) if process.id not in ids
            ]

        def check_strays(when: str) -> None:
            if not self.timeline.happens_within(PATIENCE_SECONDS, lambda: not strays()):
                self.problems["processes"] += [f"{when}, {stray} is left" for stray in strays()]

        self.timeline.wait_until(
            lambda: self.fleet.healthy() == self.fleet.workers, "all the workers to be back"
        )
        check_strays("with no work to do")
        workers = self.fleet.dismiss()
        self.timeline.wait_until(
            lambda: not any(worker.is_running() for worker in workers), "the workers to exit"
        )
        for worker in workers:
            worker.check_exit()
        self.deployment.kill_server()
        check_strays("with the workers and the server gone")

    def report(self) -> None:
        for check, problems in self.problems.items():
            print(f"{check}: {f'FAILED ({len(problems)})' if problems else 'ok'}")
            for problem in problems[:MOST_PROBLEMS_SHOWN]:
                print(f"    {problem}")
        if failed := [check for check, problems in self.problems.items() if problems]:
            raise Failure(f"failed checks: {', '.join(failed)}")

    def close(self) -> None:
        for process in descendants(os.getpid()):
            with contextlib.suppress(ProcessLookupError):
                os.kill(process.id, signal.SIGKILL)
        self.deployment.server.wait()
