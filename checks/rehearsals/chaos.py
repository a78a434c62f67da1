#!/usr/bin/env python3
"""Throws random trouble at a tournament of each format, and checks that only its chosen victims pay for it.

The server is killed and frozen, victims' adapters are killed and frozen, victims are withdrawn, and matches are voided.
Every tournament must finish, and no other player may ever have a fault, a forfeit or a withdrawal.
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
# Of freezes and absences. The longest passes the tournaments' wait, and the grace for a broken connection.
SPELLS = [0.3, 1.0, 3.0, 6.0, 18.0]
# Before each reply, so that the trouble finds matches in progress.
THINK_SECONDS = 0.2
PATIENCE_SECONDS = 600
VICTIMS_IN_EACH = 2
BASELINE = "gauntlet-baseline"
CLOCK = "--set time=300000 --set startup=60000"


@dataclass
class Cup:
    """A tournament, which is named after its format."""

    name: str
    game: str
    entrants: int
    options: str


CUPS = [
    Cup("round-robin", "pentago", 5, "--games 4"),
    Cup("swiss", "pentago", 7, "--games 4 --rounds 4"),
    Cup("knockout", "pentago", 6, "--games 6"),
    Cup("tables", "mafia", 8, "--rounds 6"),
    Cup("gauntlet", "pentago", 4, f"--games 4 --baseline house-random --baseline {BASELINE}"),
]


class Failure(Exception):
    """The rehearsal has found what it looks for."""


@dataclass
class Player:
    name: str
    cup: Cup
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
    """It is below the ports that the system hands out, so that nothing is given it while the server is down."""
    while True:
        port = random.randrange(20_000, 30_000)
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port


class Venue:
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
        cup = player.cup
        delay = f'while read -r reply; do sleep {THINK_SECONDS}; echo "$reply"; done'
        adapter = (
            f"matchline-adapter {cup.game} --server 127.0.0.1:{self.port} --name {player.name}"
        )
        command = [*adapter.split(), "--tournament", cup.name, "--", "sh", "-c"]
        command.append(f"matchline bot {cup.game} --level random | {delay}")
        with (self.folder / f"{player.name}.log").open("a") as log:
            player.adapter = subprocess.Popen(command, stdout=log, stderr=log, env=self.environment)

    def play_the_house(self, name: str) -> None:
        adapter = f"matchline-adapter pentago --server 127.0.0.1:{self.port} --name {name} --vs house-random"
        command = f"{adapter} -- matchline bot pentago --level random"
        subprocess.run(command.split(), capture_output=True, env=self.environment, check=True)

    def run(self, arguments: str, may_be_refused_with: str | None = None) -> str:
        command = ["matchline", *arguments.split()]
        done = subprocess.run(
            command, capture_output=True, text=True, env=self.environment, check=False
        )
        if done.returncode != 0 and not (
            may_be_refused_with and may_be_refused_with in done.stderr
        ):
            raise Failure(f"`matchline {arguments}` failed: {done.stderr.strip()}")
        return done.stdout

    def tournament_matches(self) -> list[dict[str, Any]]:
        records = [json.loads(line) for line in self.run("matches --json").splitlines()]
        return [record for record in records if record["tournament"]]


class Rehearsal:
    def __init__(self, venue: Venue, seed: int) -> None:
        self.venue = venue
        self.random = random.Random(seed)
        self.began = time.monotonic()
        self.players = [Player(BASELINE, CUPS[-1], is_victim=False)]
        for cup in CUPS:
            victims = self.random.sample(range(cup.entrants), VICTIMS_IN_EACH)
            self.players += [
                Player(f"{cup.name}-{number}", cup, number in victims)
                for number in range(cup.entrants)
            ]
        # Thaws and returns, each with its time.
        self.appointments: list[tuple[float, Callable[[], None]]] = []
        self.thrown: Counter[str] = Counter()

    def note(self, kind: str, detail: str) -> None:
        self.thrown[kind] += 1
        print(f"{time.monotonic() - self.began:6.1f} s  {kind}: {detail}", flush=True)

    def pass_time(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (now := time.monotonic()) < end:
            due = [action for moment, action in self.appointments if moment <= now]
            self.appointments = [
                (moment, action) for moment, action in self.appointments if moment > now
            ]
            for action in due:
                action()
            time.sleep(0.05)

    def wait_until(self, is_done: Callable[[], bool], what: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not is_done():
            if time.monotonic() > deadline:
                raise Failure(f"waited in vain for {what}:\n{self.venue.run('tournament list')}")
            self.pass_time(1)

    def gather_and_start(self, cup: Cup, players: list[Player]) -> None:
        def all_are_waiting() -> bool:
            for player in players:
                self.venue.connect(player)
            rows = [
                line.split()
                for line in self.venue.run(f"tournament status {cup.name}").splitlines()
            ]
            return all([player.name, "waiting"] in rows for player in players)

        self.wait_until(all_are_waiting, f"the players of {cup.name}")
        self.venue.run(f"tournament start {cup.name}")

    def open(self) -> None:
        # A baseline must be registered before it is named, which a first match does.
        self.venue.play_the_house(BASELINE)
        for cup in CUPS:
            options = f"--game {cup.game} --format {cup.name} --wait {WAIT_SECONDS}s {cup.options} {CLOCK}"
            self.venue.run(f"tournament create {cup.name} {options}")
        for player in self.players:
            self.venue.connect(player)
        for cup in CUPS:
            self.gather_and_start(cup, [player for player in self.players if player.cup == cup])

    def is_finished(self, cup: Cup) -> bool:
        status = self.venue.run(f"tournament status {cup.name}")
        if "is paused" in status:
            raise Failure(status.splitlines()[0])
        return "is finished" in status

    def pick_victim(self) -> Player | None:
        running = [player for player in self.players if player.is_victim and player.is_running()]
        return self.random.choice(running) if running else None

    def kill_adapter(self) -> None:
        if victim := self.pick_victim():
            spell = self.random.choice(SPELLS)
            self.note("kill adapter", f"{victim.name}, for {spell} s")
            victim.kill()
            self.appointments.append((time.monotonic() + spell, lambda: self.venue.connect(victim)))

    def freeze_adapter(self) -> None:
        if victim := self.pick_victim():
            spell = self.random.choice(SPELLS)
            self.note("freeze adapter", f"{victim.name}, for {spell} s")
            victim.send(signal.SIGSTOP)
            self.appointments.append(
                (time.monotonic() + spell, lambda: victim.send(signal.SIGCONT))
            )

    def kill_server(self) -> None:
        spell = self.random.choice(SPELLS)
        self.note("kill server", f"for {spell} s")
        self.venue.kill_server()
        self.pass_time(spell)
        self.venue.start_server()

    def freeze_server(self) -> None:
        """Half way through, a victim may be struck too, or the freeze may end in a kill."""
        spell = self.random.choice(SPELLS)
        self.note("freeze server", f"for {spell} s")
        self.venue.server.send_signal(signal.SIGSTOP)
        self.pass_time(spell / 2)
        if self.random.random() < 0.7:
            self.random.choice([self.kill_adapter, self.freeze_adapter])()
        self.pass_time(spell / 2)
        if self.random.random() < 0.2:
            self.kill_server()
        else:
            self.venue.server.send_signal(signal.SIGCONT)

    def withdraw(self) -> None:
        if victim := self.pick_victim():
            self.note("withdraw", victim.name)
            self.venue.run(f"tournament withdraw {victim.cup.name} {victim.name}")

    def void(self) -> None:
        records = self.venue.tournament_matches()
        counted = [
            record
            for record in records
            if not record["void"] and "aborted" not in record["results"]
        ]
        if not counted:
            return
        record = self.random.choice(counted)
        cup = next(cup for cup in CUPS if cup.name == record["tournament"])
        reply = self.venue.run(
            f"tournament void {cup.name} {record['match']}", "follows from it is being played"
        )
        self.note("void" if reply else "void refused", f"match {record['match']} of {cup.name}")
        # It had finished, and its players have gone home.
        if "is paused" in reply:
            self.gather_and_start(cup, [player for player in self.untouched() if player.cup == cup])

    def untouched(self) -> list[Player]:
        return [player for player in self.players if not player.is_victim]

    def check(self) -> None:
        """It is done after every blow, since a later void can take a forfeit out of the standings."""
        names = {player.name for player in self.untouched()}
        penalties = []
        for record in self.venue.tournament_matches():
            for name, fault in zip(record["players"], record["faults"], strict=True):
                if fault and name in names:
                    penalties.append(f"{name} has the fault {fault} in match {record['match']}")
        for cup in CUPS:
            for row in json.loads(self.venue.run(f"tournament standings {cup.name} --json")):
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
            self.note("sabotage", self.untouched()[1].name)
            self.untouched()[1].kill()
        for _ in range(rounds):
            blows = [self.kill_server, self.freeze_server, self.withdraw]
            blows += [self.kill_adapter, self.freeze_adapter, self.void] * 3
            self.random.shuffle(blows)
            for blow in blows:
                self.pass_time(self.random.uniform(0, 4))
                blow()
                self.check()
        unfinished = [cup.name for cup in CUPS if not self.is_finished(cup)]
        print(f"still running after the last blow: {', '.join(unfinished) or 'none'}", flush=True)
        self.wait_until(
            lambda: all(self.is_finished(cup) for cup in CUPS), "the tournaments to finish"
        )
        self.check()
        self.wait_until(
            lambda: not any(player.is_running() for player in self.untouched()),
            "the adapters to exit",
        )
        for player in self.untouched():
            if player.adapter and player.adapter.returncode != 0:
                raise Failure(
                    f"the adapter of {player.name} exited with {player.adapter.returncode}"
                )
        records = self.venue.tournament_matches()
        print(f"thrown: {dict(self.thrown)}")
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
    rehearsal = Rehearsal(Venue(folder), arguments.seed)
    try:
        rehearsal.play(arguments.rounds, arguments.sabotage)
    except Failure as failure:
        print(
            f"{failure}\nchaos: FAILED with seed {arguments.seed}; the data and the logs are in {folder}"
        )
        return 1
    finally:
        rehearsal.venue.kill_server()
        for player in rehearsal.players:
            player.kill()
    shutil.rmtree(folder)
    print(f"chaos: passed with seed {arguments.seed}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
