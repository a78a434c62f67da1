"""The blows of the hosted scenario."""

import random
import socket
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from .authors import HandIn
from .deployment import Deployment
from .spectator import FINAL, Spectator
from .timeline import Timeline
from .workers import Fleet, Worker

# The longest exceeds the 5 s of silence after which a worker counts as lost.
OUTAGE_SECONDS = [0.3, 1.0, 3.0, 7.0]
# A deadline is missed if it passes in a freeze of over 10 s.
SHORT_FREEZE_SECONDS = 3
LONG_FREEZE_SECONDS = 13
DEADLINE_LEAD_SECONDS = 1.5
BUILD_KILLS = 6
NEW_MATCH_SECONDS = 3


@dataclass
class DeadlineBlow:
    strike: Callable[[], None]
    # Whether the server takes no hand-ins at the deadline, which then waits for the organiser.
    misses_deadline: bool


@dataclass
class Blows:
    deployment: Deployment
    timeline: Timeline
    fleet: Fleet
    spectator: Spectator
    random: random.Random
    voided: list[int] = field(default_factory=list)

    def throw_round(self, *more: Callable[[], None]) -> None:
        """Throws every general kind of blow, and `more`, in a random order."""
        blows: list[Callable[[], None]] = [self.kill_server, self.freeze_server, self.revoke_token]
        blows += [self.kill_worker, self.freeze_worker, self.terminate_worker, *more]
        self.random.shuffle(blows)
        for blow in blows:
            self.timeline.pass_time(self.random.uniform(1, 4))
            blow()

    def draw_deadline_blows(self) -> list[DeadlineBlow]:
        """Draws two, of which one kills the server."""
        others = [
            DeadlineBlow(lambda: self.freeze_server(LONG_FREEZE_SECONDS), misses_deadline=True),
            DeadlineBlow(lambda: self.freeze_server(SHORT_FREEZE_SECONDS), misses_deadline=False),
            DeadlineBlow(self.kill_worker, misses_deadline=False),
        ]
        kill = DeadlineBlow(lambda: self.kill_server(3), misses_deadline=True)
        return self.random.sample([kill, self.random.choice(others)], 2)

    def throw_at_deadline(self, blow: DeadlineBlow, deadline: float) -> None:
        """Returns after the deadline, with the server running."""
        self.timeline.pass_time(deadline - DEADLINE_LEAD_SECONDS - time.time())
        blow.strike()
        self.timeline.pass_time(deadline + 0.1 - time.time())

    def pick_worker(self) -> Worker:
        """Prefers one that has work."""
        self.timeline.wait_until(lambda: bool(self.fleet.healthy()), "a worker to connect")
        healthy = self.fleet.healthy()
        candidates = [worker for worker in healthy if worker.is_busy()] or healthy
        # `choice` would use up more or fewer draws, and the later blows would depend on timing.
        return candidates[int(self.random.random() * len(candidates))]

    def kill_worker(self) -> None:
        worker, seconds = self.pick_worker(), self.random.choice(OUTAGE_SECONDS)
        self.timeline.log_disruption("kill worker", f"{worker.name}, for {seconds} s")
        worker.kill(seconds)

    def freeze_worker(self) -> None:
        worker, seconds = self.pick_worker(), self.random.choice(OUTAGE_SECONDS)
        self.timeline.log_disruption("freeze worker", f"{worker.name}, for {seconds} s")
        worker.freeze()
        self.timeline.schedule(seconds, worker.thaw)

    def terminate_worker(self) -> None:
        worker = self.pick_worker()
        self.timeline.log_disruption("terminate worker", worker.name)
        worker.terminate()

    def kill_workers_of_build(self, hand_in: HandIn) -> bool:
        """Needs the server's own slot to be taken. Returns False if the build slipped through."""
        kills = 0

        def strike() -> bool:
            nonlocal kills
            for worker in self.fleet.workers:
                if kills < BUILD_KILLS and worker.runs(hand_in.build_command()):
                    kills += 1
                    detail = f"{worker.name}, kill {kills} for {hand_in.label}"
                    self.timeline.log_disruption("kill builder", detail)
                    worker.kill(0)
            return kills == BUILD_KILLS or hand_in.adapter_exit_code() is not None

        self.timeline.wait_until(strike, f"workers to build {hand_in.label}")
        return hand_in.adapter_exit_code() != 0

    def revoke_token(self) -> None:
        self.timeline.log_disruption("revoke token", "of all workers")
        revoked = self.fleet.revoke_token()
        self.timeline.wait_until(
            lambda: not any(worker.is_running() for worker in revoked),
            "the workers with a revoked token to exit",
        )

    def kill_server(self, seconds: float | None = None) -> None:
        seconds = seconds or self.random.choice(OUTAGE_SECONDS)
        self.timeline.log_disruption("kill server", f"for {seconds} s")
        self.deployment.kill_server()
        self.timeline.pass_time(seconds)
        self.deployment.start_server()

    def kill_server_as_match_begins(self) -> None:
        """A guest's match shows its number while the server can store nothing about it."""

        def is_shown() -> bool:
            return any(match["venue"] == "house" for match in self.spectator.live_matches())

        lobby = ("127.0.0.1", self.deployment.port)
        with self.deployment.stalled_store(), socket.create_connection(lobby) as guest:
            guest.sendall(b"practice pentago\n")
            was_shown = self.timeline.happens_within(NEW_MATCH_SECONDS, is_shown, interval=0.05)
            detail = "a new match is live" if was_shown else "no new match began"
            self.timeline.log_disruption("kill server with a stalled store", detail)
            self.deployment.kill_server()
        self.deployment.start_server()

    def freeze_server(self, seconds: float | None = None) -> None:
        seconds = seconds or self.random.choice(OUTAGE_SECONDS)
        self.timeline.log_disruption("freeze server", f"for {seconds} s")
        self.deployment.freeze_server()
        self.timeline.pass_time(seconds)
        self.deployment.thaw_server()

    def void(self) -> None:
        self.timeline.wait_until(lambda: bool(self.deployment.counted_matches()), "a result")
        counted = self.deployment.counted_matches()
        number = counted[int(self.random.random() * len(counted))]["match"]
        self.timeline.log_disruption("void", f"match {number}")
        reply = self.deployment.run(f"tournament void {FINAL} {number} --yes")
        self.voided.append(number)
        # The void reopened a finished tournament.
        if "is paused" in reply:
            self.deployment.run(f"tournament start {FINAL}")
