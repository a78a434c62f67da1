"""Disrupts a tournament of each format, and checks that only the victims are penalised.

The server is killed and frozen, victims' adapters are killed and frozen, victims are withdrawn,
and matches are voided. Every tournament must finish, and no other player may ever have a fault,
a forfeit or a withdrawal.
"""

import json
import random
import signal
import subprocess
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .deployment import Deployment, Failure
from .timeline import Timeline

WAIT_SECONDS = 10
# How long a freeze or an absence lasts. The longest exceeds both WAIT_SECONDS and the server's
# grace period for a broken connection.
OUTAGE_SECONDS = [0.3, 1.0, 3.0, 6.0, 18.0]
# A bot waits this long before each reply, so that disruptions hit matches in progress.
THINK_SECONDS = 0.2
VICTIMS_PER_TOURNAMENT = 2
BASELINE = "gauntlet-baseline"
CONFIG = 'listen.off = ["pentago", "tankode", "mafia", "tls", "web"]\n'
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


class ConnectedScenario:
    def __init__(self, folder: Path, seed: int) -> None:
        self.deployment = Deployment(folder, CONFIG)
        self.random = random.Random(seed)
        self.timeline = Timeline(lambda: self.deployment.run("tournament list"))
        self.players = [Player(BASELINE, TOURNAMENTS[-1], is_victim=False)]
        for tournament in TOURNAMENTS:
            victims = self.random.sample(range(tournament.entrants), VICTIMS_PER_TOURNAMENT)
            self.players += [
                Player(f"{tournament.name}-{number}", tournament, number in victims)
                for number in range(tournament.entrants)
            ]

    def connect(self, player: Player) -> None:
        """Starts its adapter, unless that is running."""
        if player.is_running():
            return
        tournament = player.tournament
        delay = f'while read -r reply; do sleep {THINK_SECONDS}; echo "$reply"; done'
        command = self.deployment.adapter_command(tournament.game, player.name)
        command += ["--tournament", tournament.name, "--", "sh", "-c"]
        command.append(f"matchline bot {tournament.game} --level random | {delay}")
        player.adapter = self.deployment.spawn(player.name, command)

    def play_the_house(self, name: str) -> None:
        command = self.deployment.adapter_command("pentago", name)
        command += [
            "--vs",
            "house-random",
            "--",
            "matchline",
            "bot",
            "pentago",
            "--level",
            "random",
        ]
        if self.deployment.spawn(name, command).wait() != 0:
            raise Failure(f"{name} could not play the house")

    def wait_until(self, is_done: Callable[[], bool], what: str) -> None:
        self.timeline.wait_until(is_done, what, interval=1)

    def gather_and_start(self, tournament: Tournament, players: list[Player]) -> None:
        def all_are_waiting() -> bool:
            for player in players:
                self.connect(player)
            rows = [
                line.split()
                for line in self.deployment.run(f"tournament status {tournament.name}").splitlines()
            ]
            return all([player.name, "waiting"] in rows for player in players)

        self.wait_until(all_are_waiting, f"the players of {tournament.name}")
        self.deployment.run(f"tournament start {tournament.name}")

    def open(self) -> None:
        # A baseline must be registered before it is named, which a first match does.
        self.play_the_house(BASELINE)
        for tournament in TOURNAMENTS:
            options = (
                f"--game {tournament.game} --format {tournament.name} --wait {WAIT_SECONDS}s"
                f" {tournament.options} {CLOCK}"
            )
            self.deployment.run(f"tournament create {tournament.name} {options}")
        for player in self.players:
            self.connect(player)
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
            self.timeline.log_disruption("kill adapter", f"{victim.name}, for {seconds} s")
            victim.kill()
            self.timeline.schedule(seconds, lambda: self.connect(victim))

    def freeze_adapter(self) -> None:
        if victim := self.pick_victim():
            seconds = self.random.choice(OUTAGE_SECONDS)
            self.timeline.log_disruption("freeze adapter", f"{victim.name}, for {seconds} s")
            victim.send(signal.SIGSTOP)
            self.timeline.schedule(seconds, lambda: victim.send(signal.SIGCONT))

    def kill_server(self) -> None:
        seconds = self.random.choice(OUTAGE_SECONDS)
        self.timeline.log_disruption("kill server", f"for {seconds} s")
        self.deployment.kill_server()
        self.timeline.pass_time(seconds)
        self.deployment.start_server()

    def freeze_server(self) -> None:
        """Half way through, a victim may be disrupted too. The freeze may end in a kill."""
        seconds = self.random.choice(OUTAGE_SECONDS)
        self.timeline.log_disruption("freeze server", f"for {seconds} s")
        self.deployment.freeze_server()
        self.timeline.pass_time(seconds / 2)
        if self.random.random() < 0.7:
            self.random.choice([self.kill_adapter, self.freeze_adapter])()
        self.timeline.pass_time(seconds / 2)
        if self.random.random() < 0.2:
            self.kill_server()
        else:
            self.deployment.thaw_server()

    def withdraw(self) -> None:
        if victim := self.pick_victim():
            self.timeline.log_disruption("withdraw", victim.name)
            self.deployment.run(f"tournament withdraw {victim.tournament.name} {victim.name}")

    def void(self) -> None:
        counted = self.deployment.counted_matches()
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
        self.timeline.log_disruption(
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
            self.timeline.pass_time(2)
            self.timeline.log_disruption("sabotage", self.non_victims()[1].name)
            self.non_victims()[1].kill()
        for _ in range(rounds):
            disruptions = [self.kill_server, self.freeze_server, self.withdraw]
            disruptions += [self.kill_adapter, self.freeze_adapter, self.void] * 3
            self.random.shuffle(disruptions)
            for disrupt in disruptions:
                self.timeline.pass_time(self.random.uniform(0, 4))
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
        print(f"thrown: {dict(self.timeline.disruption_counts)}")
        print(f"matches: {dict(Counter(record['tournament'] for record in records))}")
        print(
            f"victims' faults: {dict(Counter(fault for record in records for fault in record['faults'] if fault))}"
        )

    def close(self) -> None:
        self.deployment.kill_server()
        for player in self.players:
            player.kill()
