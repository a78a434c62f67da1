#!/usr/bin/env python3
"""Disrupts a tournament of each format at random, and checks that only the victims are penalised.

The server is killed and frozen, victims' adapters are killed and frozen, victims are withdrawn,
and matches are voided. Every tournament must finish, and no other player may ever have a fault,
a forfeit or a withdrawal.
It needs Unix, and matchline and matchline-adapter on the PATH.
"""

import argparse
import contextlib
import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

WAIT_SECONDS = 10
# How long a freeze or an absence lasts. The longest exceeds both WAIT_SECONDS and the server's
# grace period for a broken connection.
OUTAGE_SECONDS = [0.3, 1.0, 3.0, 6.0, 18.0]
# A bot waits this long before each reply, so that disruptions hit matches in progress.
THINK_SECONDS = 0.2
TIMEOUT_SECONDS = 600
VICTIMS_PER_TOURNAMENT = 2
BASELINE = "gauntlet-baseline"
CLOCK = "--set time=300000 --set startup=60000"


@dataclass
class Tournament:
    """A tournament, which is named after its format."""

    name: str
    game: str
    entrants: int
    options: str


TOURNAMENTS = [
    Tournament("round-robin", "pentago", 5, "--games 4"),
    Tournament("swiss", "pentago", 7, "--games 4 --rounds 4"),
    Tournament("knockout", "pentago", 6, "--games 6"),
    Tournament("tables", "mafia", 8, "--rounds 6"),
    Tournament(
        "gauntlet", "pentago", 4, f"--games 4 --baseline house-random --baseline {BASELINE}"
    ),
]


class Failure(Exception):
    """A check of the rehearsal failed."""


@dataclass
class Player:
    name: str
    tournament: Tournament
    is_victim: bool
    adapter: subprocess.Popen[bytes] | None = None

    def is_running(self) -> bool:
        return self.adapter is not None and self.adapter.poll() is None

    def send(self, number: signal.Signals) -> None:
        if self.adapter:
            self.adapter.send_signal(number)

    def kill(self) -> None:
        if self.adapter:
            self.adapter.kill()
            self.adapter.wait()


def free_port() -> int:
    """Picks one below the ephemeral range, so that nothing takes it while the server is down."""
    while True:
        port = random.randrange(20_000, 30_000)
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port


class Deployment:
    """The server and the adapters, with their logs in one folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.port = free_port()
        self.environment = os.environ | {
            "MATCHLINE_DATA": f"{folder}/data",
            "MATCHLINE_CONFIG_DIR": f"{folder}/config",
        }
        (folder / "matchline.toml").write_text(
            'listen.off = ["pentago", "tankode", "mafia", "tls", "web"]\n'
        )
        self.start_server()

    def start_server(self) -> None:
        command = [
            "matchline",
            "serve",
            "--port",
            str(self.port),
            "--config",
            f"{self.folder}/matchline.toml",
        ]
        with (self.folder / "server.log").open("a") as log:
            self.server = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, env=self.environment
            )
        assert self.server.stdout
        if b"ready\n" not in self.server.stdout:
            raise Failure("the server did not start")

    def kill_server(self) -> None:
        self.server.kill()
        self.server.communicate()

    def connect(self, player: Player) -> None:
        """Starts its adapter, unless that is running."""
        if player.is_running():
            return
        tournament = player.tournament
        delay = f'while read -r reply; do sleep {THINK_SECONDS}; echo "$reply"; done'
        server = f"127.0.0.1:{self.port}"
        adapter = f"matchline-adapter {tournament.game} --server {server} --name {player.name}"
        command = [*adapter.split(), "--tournament", tournament.name, "--", "sh", "-c"]
        command.append(f"matchline bot {tournament.game} --level random | {delay}")
        with (self.folder / f"{player.name}.log").open("a") as log:
            player.adapter = subprocess.Popen(command, stdout=log, stderr=log, env=self.environment)

    def play_the_house(self, name: str) -> None:
        adapter = f"matchline-adapter pentago --server 127.0.0.1:{self.port} --name {name} --vs house-random"
        command = f"{adapter} -- matchline bot pentago --level random"
        subprocess.run(command.split(), capture_output=True, env=self.environment, check=True)

    def run(self, arguments: str, may_be_refused_with: tuple[str, ...] = ()) -> str:
        command = ["matchline", *arguments.split()]
        done = subprocess.run(
            command, capture_output=True, text=True, env=self.environment, check=False
        )
        if done.returncode != 0 and not any(words in done.stderr for words in may_be_refused_with):
            raise Failure(f"`matchline {arguments}` failed: {done.stderr.strip()}")
        return done.stdout

    def tournament_matches(self) -> list[dict[str, Any]]:
        records = [json.loads(line) for line in self.run("matches --json").splitlines()]
        return [record for record in records if record["tournament"]]


@dataclass
class ScheduledAction:
    due: float
    run: Callable[[], None]


class Rehearsal:
    def __init__(self, deployment: Deployment, seed: int) -> None:
        self.deployment = deployment
        self.random = random.Random(seed)
        self.began = time.monotonic()
        self.players = [Player(BASELINE, TOURNAMENTS[-1], is_victim=False)]
        for tournament in TOURNAMENTS:
            victims = self.random.sample(range(tournament.entrants), VICTIMS_PER_TOURNAMENT)
            self.players += [
                Player(f"{tournament.name}-{number}", tournament, number in victims)
                for number in range(tournament.entrants)
            ]
        # Resumes frozen adapters, and restarts killed ones.
        self.scheduled: list[ScheduledAction] = []
        self.disruption_counts: Counter[str] = Counter()

    def log_disruption(self, kind: str, detail: str) -> None:
        self.disruption_counts[kind] += 1
        print(f"{time.monotonic() - self.began:6.1f} s  {kind}: {detail}", flush=True)

    def schedule(self, delay: float, run: Callable[[], None]) -> None:
        self.scheduled.append(ScheduledAction(time.monotonic() + delay, run))

    def pass_time(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (now := time.monotonic()) < end:
            due = [action for action in self.scheduled if action.due <= now]
            self.scheduled = [action for action in self.scheduled if action.due > now]
            for action in due:
                action.run()
            time.sleep(0.05)

    def wait_until(self, is_done: Callable[[], bool], what: str) -> None:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not is_done():
            if time.monotonic() > deadline:
                raise Failure(
                    f"waited in vain for {what}:\n{self.deployment.run('tournament list')}"
                )
            self.pass_time(1)

    def gather_and_start(self, tournament: Tournament, players: list[Player]) -> None:
        def all_are_waiting() -> bool:
            for player in players:
                self.deployment.connect(player)
            rows = [
                line.split()
                for line in self.deployment.run(f"tournament status {tournament.name}").splitlines()
            ]
            return all([player.name, "waiting"] in rows for player in players)

        self.wait_until(all_are_waiting, f"the players of {tournament.name}")
        self.deployment.run(f"tournament start {tournament.name}")

    def open(self) -> None:
        # A baseline must be registered before it is named, which a first match does.
        self.deployment.play_the_house(BASELINE)
        for tournament in TOURNAMENTS:
            options = (
                f"--game {tournament.game} --format {tournament.name} --wait {WAIT_SECONDS}s"
                f" {tournament.options} {CLOCK}"
            )
            self.deployment.run(f"tournament create {tournament.name} {options}")
        for player in self.players:
            self.deployment.connect(player)
        for tournament in TOURNAMENTS:
            self.gather_and_start(
                tournament, [player for player in self.players if player.tournament == tournament]
            )

    def is_finished(self, tournament: Tournament) -> bool:
        status = self.deployment.run(f"tournament status {tournament.name}")
        if "is paused" in status:
            raise Failure(status.splitlines()[0])
        return "is finished" in status

    def pick_victim(self) -> Player | None:
        running = [player for player in self.players if player.is_victim and player.is_running()]
        return self.random.choice(running) if running else None

    def kill_adapter(self) -> None:
        if victim := self.pick_victim():
            seconds = self.random.choice(OUTAGE_SECONDS)
            self.log_disruption("kill adapter", f"{victim.name}, for {seconds} s")
            victim.kill()
            self.schedule(seconds, lambda: self.deployment.connect(victim))

    def freeze_adapter(self) -> None:
        if victim := self.pick_victim():
            seconds = self.random.choice(OUTAGE_SECONDS)
            self.log_disruption("freeze adapter", f"{victim.name}, for {seconds} s")
            victim.send(signal.SIGSTOP)
            self.schedule(seconds, lambda: victim.send(signal.SIGCONT))

    def kill_server(self) -> None:
        seconds = self.random.choice(OUTAGE_SECONDS)
        self.log_disruption("kill server", f"for {seconds} s")
        self.deployment.kill_server()
        self.pass_time(seconds)
        self.deployment.start_server()

    def freeze_server(self) -> None:
        """Half way through, a victim may be disrupted too. The freeze may end in a kill."""
        seconds = self.random.choice(OUTAGE_SECONDS)
        self.log_disruption("freeze server", f"for {seconds} s")
        self.deployment.server.send_signal(signal.SIGSTOP)
        self.pass_time(seconds / 2)
        if self.random.random() < 0.7:
            self.random.choice([self.kill_adapter, self.freeze_adapter])()
        self.pass_time(seconds / 2)
        if self.random.random() < 0.2:
            self.kill_server()
        else:
            self.deployment.server.send_signal(signal.SIGCONT)

    def withdraw(self) -> None:
        if victim := self.pick_victim():
            self.log_disruption("withdraw", victim.name)
            self.deployment.run(f"tournament withdraw {victim.tournament.name} {victim.name}")

    def void(self) -> None:
        records = self.deployment.tournament_matches()
        counted = [
            record
            for record in records
            if not record["void"] and "aborted" not in record["results"]
        ]
        if not counted:
            return
        record = self.random.choice(counted)
        tournament = next(
            tournament for tournament in TOURNAMENTS if tournament.name == record["tournament"]
        )
        reply = self.deployment.run(
            f"tournament void {tournament.name} {record['match']} --yes",
            ("follows from it is being played", "more matches have ended meanwhile"),
        )
        self.log_disruption(
            "void" if reply else "void refused", f"match {record['match']} of {tournament.name}"
        )
        # The void reopened a finished tournament, whose adapters have exited.
        if "is paused" in reply:
            self.gather_and_start(
                tournament,
                [player for player in self.non_victims() if player.tournament == tournament],
            )

    def non_victims(self) -> list[Player]:
        return [player for player in self.players if not player.is_victim]

    def check(self) -> None:
        """Runs after every disruption, since a later void can remove a forfeit."""
        names = {player.name for player in self.non_victims()}
        penalties = []
        for record in self.deployment.tournament_matches():
            for name, fault in zip(record["players"], record["faults"], strict=True):
                if fault and name in names:
                    penalties.append(f"{name} has the fault {fault} in match {record['match']}")
        for tournament in TOURNAMENTS:
            for row in json.loads(
                self.deployment.run(f"tournament standings {tournament.name} --json")
            ):
                if row["name"] in names and (row["forfeits"] or row["withdrawn"]):
                    penalties.append(
                        f"{row['name']} has {row['forfeits']} forfeits; withdrawn: {row['withdrawn']}"
                    )
        if penalties:
            raise Failure("\n".join(penalties))

    def play(self, rounds: int, sabotage: bool) -> None:
        self.open()
        if sabotage:
            self.pass_time(2)
            self.log_disruption("sabotage", self.non_victims()[1].name)
            self.non_victims()[1].kill()
        for _ in range(rounds):
            disruptions = [self.kill_server, self.freeze_server, self.withdraw]
            disruptions += [self.kill_adapter, self.freeze_adapter, self.void] * 3
            self.random.shuffle(disruptions)
            for disrupt in disruptions:
                self.pass_time(self.random.uniform(0, 4))
                disrupt()
                self.check()
        unfinished = [
            tournament.name for tournament in TOURNAMENTS if not self.is_finished(tournament)
        ]
        print(f"still running after the last blow: {', '.join(unfinished) or 'none'}", flush=True)
        self.wait_until(
            lambda: all(self.is_finished(tournament) for tournament in TOURNAMENTS),
            "the tournaments to finish",
        )
        self.check()
        self.wait_until(
            lambda: not any(player.is_running() for player in self.non_victims()),
            "the adapters to exit",
        )
        for player in self.non_victims():
            if player.adapter and player.adapter.returncode != 0:
                raise Failure(
                    f"the adapter of {player.name} exited with {player.adapter.returncode}"
                )
        records = self.deployment.tournament_matches()
        print(f"thrown: {dict(self.disruption_counts)}")
        print(f"matches: {dict(Counter(record['tournament'] for record in records))}")
        print(
            f"victims' faults: {dict(Counter(fault for record in records for fault in record['faults'] if fault))}"
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "seed",
        type=int,
        nargs="?",
        default=1,
        help="draws the victims and blows, but not the timing",
    )
    parser.add_argument(
        "--rounds", type=int, default=3, help="of twelve blows, with every kind among them"
    )
    parser.add_argument(
        "--sabotage",
        action="store_true",
        help="also kill one who is no victim, so that it must fail",
    )
    arguments = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="matchline-chaos-"))
    rehearsal = Rehearsal(Deployment(folder), arguments.seed)
    try:
        rehearsal.play(arguments.rounds, arguments.sabotage)
    except Failure as failure:
        print(
            f"{failure}\nchaos: FAILED with seed {arguments.seed}; the data and the logs are in {folder}"
        )
        return 1
    finally:
        rehearsal.deployment.kill_server()
        for player in rehearsal.players:
            player.kill()
    shutil.rmtree(folder)
    print(f"chaos: passed with seed {arguments.seed}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
