#!/usr/bin/env python3
"""Checks that ratings scatter by as much as their stated uncertainty, on a real server.

Fields of 24 bots of known strength play a game of known odds: as hosted bots on the ladder, and as
connected players in the public queue. docs/performance.md has the figures.
It needs Linux with bubblewrap, and matchline on the PATH.
"""

import argparse
import asyncio
import json
import math
import random
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

GAME = Path(__file__).resolve().parent / "ladder-game"
BOTS = 24
LEAST_RATIO, MOST_RATIO = 0.8, 1.25
# The hosted ladder gives a version no more matches once it has reached either of these.
SETTLED_UNCERTAINTY, MOST_MATCHES = 60, 300
SABOTAGE_ELO = 100
POLL_SECONDS = 0.2
STALL_SECONDS = 120
# A match takes a few milliseconds, so a player asks for more of them than the default allows.
CONFIG = "limits.commands_per_second = 10000\n"

Rows = list[dict[str, Any]]


class Failure(Exception):
    """The rehearsal could not measure what it set out to."""


@dataclass
class Bot:
    name: str
    # The strength that its rating is compared with.
    elo: float
    # What it answers, which decides its real strength.
    weight: int


@dataclass
class Server:
    lobby: str
    web: str
    folder: Path

    def get(self, path: str) -> Any:
        without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with without_proxy.open(f"http://{self.web}/api/{path}", timeout=STALL_SECONDS) as answer:
            return json.load(answer)

    def ratings(self) -> Rows:
        return list(self.get("ratings/odds")["ratings"])

    def order(self, *words: str, command: tuple[str, ...] = ()) -> None:
        line = ["matchline", *words, "--data", f"{self.folder}/data", *command]
        run = subprocess.run(line, capture_output=True, text=True, check=False)
        if run.returncode != 0:
            raise Failure(f"{' '.join(line)}: {run.stdout}{run.stderr}")

    def check_no_faults(self) -> None:
        if faulty := self.get("matches?fault=any&limit=1")["matches"]:
            raise Failure(f"a match was not decided by its odds: {faulty[0]}")


@contextmanager
def running_server(*flags: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "matchline.toml").write_text(CONFIG)
        line = ["matchline", "serve", "--port", "0", "--game", str(GAME), *flags]
        line += ["--data", f"{folder}/data", "--config", f"{folder}/matchline.toml"]
        with (
            (folder / "server.log").open("w") as log,
            subprocess.Popen(line, stdout=subprocess.PIPE, stderr=log, text=True) as process,
        ):
            assert process.stdout
            try:
                addresses = {}
                while (said := process.stdout.readline()) != "ready\n":
                    if not said:
                        raise Failure((folder / "server.log").read_text())
                    if said.startswith("listening "):
                        _, listener, address = said.split()
                        addresses[listener] = address
                yield Server(addresses["lobby"], addresses["web"], folder)
            finally:
                process.kill()


def draw_bots(step: float, is_sabotaged: bool) -> list[Bot]:
    """They are `step` Elo apart, in an order that says nothing about their strength."""
    bots = []
    for number, place in enumerate(random.sample(range(BOTS), BOTS)):
        elo = step * place
        real_elo = elo + is_sabotaged * SABOTAGE_ELO * (-1) ** number
        bots.append(Bot(f"bot{number}", elo, round(1000 * 10 ** (real_elo / 400))))
    return bots


def matches_in(rows: Rows) -> int:
    return sum(int(row["played"]) for row in rows) // 2


def is_settled(row: dict[str, Any]) -> bool:
    return bool(row["uncertainty"] <= SETTLED_UNCERTAINTY or row["played"] >= MOST_MATCHES)


def await_rest(server: Server) -> Rows:
    matches, last_progress = 0, time.monotonic()
    while True:
        rows = server.ratings()
        if matches_in(rows) != matches:
            matches, last_progress = matches_in(rows), time.monotonic()
        elif len(rows) == BOTS and all(map(is_settled, rows)):
            if not server.get("matches?live=true")["matches"]:
                return server.ratings()
        elif time.monotonic() - last_progress > STALL_SECONDS:
            raise Failure(f"the ladder rests before it is settled: {rows}")
        time.sleep(POLL_SECONDS)


def hosted_fields(bots: list[Bot], fields: int) -> Iterator[Rows]:
    """The first field plays as its bots come in. Each later one is a new season."""
    with running_server("--slots", "4") as server:
        folder = server.folder / "bot"
        folder.mkdir()
        (folder / "bot.sh").write_text('while read -r _; do echo "$1"; done\n')
        for bot in bots:
            command = ("--", "sh", "bot.sh", str(bot.weight))
            server.order("submission", "add", "odds", bot.name, str(folder), command=command)
        for field in range(fields):
            if field > 0:
                server.order("season", "start")
            yield await_rest(server)
        server.check_no_faults()


async def play_in_queue(server: Server, bot: Bot, results: asyncio.Queue[None]) -> None:
    """Queues again as soon as each match is over."""
    host, _, port = server.lobby.rpartition(":")
    reader, writer = await asyncio.open_connection(host, int(port))
    try:
        writer.write(f"@register {bot.name}\n@play odds\n".encode())
        while line := (await reader.readline()).decode():
            if line.startswith("@error"):
                break
            if line.startswith("@ping"):
                writer.write(line.replace("@ping", "@pong").encode())
            elif line.startswith("@end"):
                results.put_nowait(None)
                writer.write(b"@play odds\n")
            elif line == "weight\n":
                writer.write(f"{bot.weight}\n".encode())
        raise Failure(f"{bot.name} cannot play on: {line or 'the server has closed'}")
    finally:
        writer.close()


async def queue_field(server: Server, bots: list[Bot], matches_each: int) -> Rows:
    results: asyncio.Queue[None] = asyncio.Queue()
    async with asyncio.TaskGroup() as group:
        players = [group.create_task(play_in_queue(server, bot, results)) for bot in bots]
        for _ in range(matches_each * BOTS):
            await asyncio.wait_for(results.get(), STALL_SECONDS)
        # These calls hold the players still. Leaving comes after them, since it loses matches.
        rows = server.ratings()
        server.check_no_faults()
        for player in players:
            player.cancel()
    return rows


def queue_fields(bots: list[Bot], fields: int, matches_each: int) -> Iterator[Rows]:
    for _ in range(fields):
        with running_server() as server:
            yield asyncio.run(queue_field(server, random.sample(bots, BOTS), matches_each))


def scatter_ratio(bots: list[Bot], fields: list[Rows]) -> float:
    """The root mean square of the ratings' errors, over that of their stated uncertainties."""
    elo = {bot.name: bot.elo for bot in bots}
    scatter = stated = 0.0
    for rows in fields:
        if len(rows) != BOTS:
            raise Failure(f"only {len(rows)} bots are rated")
        # Only differences between ratings have a meaning, so a field's mean error is left out.
        scatter += statistics.pvariance([row["rating"] - elo[row["name"]] for row in rows])
        stated += statistics.fmean(row["uncertainty"] ** 2 for row in rows)
    return math.sqrt(scatter / stated)


def measure(venue: str, step: float, options: argparse.Namespace) -> bool:
    bots = draw_bots(step, options.sabotage)
    if venue == "hosted":
        fields = list(hosted_fields(bots, options.fields))
    else:
        fields = list(queue_fields(bots, options.fields, options.matches))
    ratio = scatter_ratio(bots, fields)
    each = " ".join(f"{scatter_ratio(bots, [rows]):.2f}" for rows in fields)
    matches = statistics.fmean(map(matches_in, fields))
    print(
        f"{venue}, {step:g} Elo apart: {ratio:.2f}, with {matches:.0f} matches a field ({each})",
        flush=True,
    )
    return LEAST_RATIO <= ratio <= MOST_RATIO


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fields", type=int, default=16, help="how many fields a figure pools")
    parser.add_argument("--matches", type=int, default=40, help="for each player in the queue")
    parser.add_argument("--steps", type=float, nargs="+", default=[0, 20], help="Elo between bots")
    parser.add_argument("--only", choices=["hosted", "queue"])
    parser.add_argument(
        "--sabotage",
        action="store_true",
        help=f"make each bot {SABOTAGE_ELO} Elo stronger or weaker than assumed; it must then fail",
    )
    options = parser.parse_args()
    venues = [options.only] if options.only else ["hosted", "queue"]
    passes = [measure(venue, step, options) for venue in venues for step in options.steps]
    if not all(passes):
        sys.exit(f"FAILED: a figure is outside {LEAST_RATIO} to {MOST_RATIO}")
    print("PASSED: the ratings scatter by their stated uncertainty")


if __name__ == "__main__":
    main()
