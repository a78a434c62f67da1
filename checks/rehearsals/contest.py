#!/usr/bin/env python3
"""Runs a large hosted contest as one Swiss, and prints what it costs.

Each entrant comes from a class list, and hands in a zip file of its own through the site. The bot
is the C example, compiled once beforehand, which answers at once. It fails unless every version
passes its trial, every match is played without a fault or a rematch, and a restart changes no
standing. It needs Linux, cc and bubblewrap, and matchline on the PATH.
"""

import argparse
import contextlib
import csv
import io
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

from chaos_scenarios.deployment import Failure
from contest_parts.answers import CUP, TOURNAMENT_PAGE, time_commands, time_pages
from contest_parts.cluster import Cluster, Usage, peak_megabytes, processor_seconds

BOT_SOURCE = Path(__file__).parents[2] / "examples" / "pentago.c"
# As often as an open page asks.
POLL_SECONDS = 1.5
PATIENCE_SECONDS = 300
# The cost of a version is printed for this many parts of the field, so that growth shows.
PARTS = 4


def print_cost(title: str, count: int, cost: Usage) -> None:
    print(
        f"{title}: {count} in {cost.wall_seconds:.1f} s. "
        f"Processor time: server {cost.server_seconds:.1f} s "
        f"({1000 * cost.server_seconds / count:.2f} ms each), "
        f"workers {cost.worker_seconds:.1f} s ({1000 * cost.worker_seconds / count:.1f} ms each)",
        flush=True,
    )


@contextlib.contextmanager
def costed(cluster: Cluster, title: str, count: int) -> Iterator[None]:
    before = cluster.usage()
    yield
    print_cost(title, count, cluster.usage().since(before))


def register(cluster: Cluster, entrants: int) -> dict[str, str]:
    """Returns each entrant's token."""
    class_list, tokens = cluster.folder / "class.csv", cluster.folder / "tokens.csv"
    rows = (f"e{number},Entrant {number}\n" for number in range(entrants))
    class_list.write_text("username,full name\n" + "".join(rows))
    cluster.run(f"player import {class_list} --tokens {tokens}")
    with tokens.open(encoding="utf-8-sig") as file:
        return {row["name"]: row["token"] for row in csv.DictReader(file)}


def compile_bot(folder: Path) -> bytes:
    subprocess.run(["cc", "-O2", "-s", "-o", folder / "bot", BOT_SOURCE], check=True)
    return (folder / "bot").read_bytes()


def zip_of(bot: bytes, author: str) -> bytes:
    """The author's name makes it differ from the others, since equal archives are stored once."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        program = zipfile.ZipInfo("bot")
        program.external_attr = 0o100755 << 16
        archive.writestr(program, bot)
        archive.writestr("AUTHOR", author)
    return packed.getvalue()


def await_verdict(cluster: Cluster, token: str) -> None:
    """Waits for as long as the workers get anything done."""
    worked, worked_at = 0.0, time.monotonic()
    while cluster.api("bots/pentago", token)["versions"][0]["status"] == "building":
        cluster.ensure_running()
        if (seconds := cluster.usage().worker_seconds) > worked + 10:
            worked, worked_at = seconds, time.monotonic()
        if time.monotonic() > worked_at + PATIENCE_SECONDS:
            raise Failure("the builds have come to a stop")
        time.sleep(POLL_SECONDS)


def await_trials(cluster: Cluster, tokens: list[str]) -> None:
    """The versions are built in the order in which they came."""
    for part in range(PARTS):
        start, end = part * len(tokens) // PARTS, (part + 1) * len(tokens) // PARTS
        with costed(cluster, f"  versions {start + 1} to {end}", end - start):
            await_verdict(cluster, tokens[end - 1])
    rows = json.loads(cluster.run("submission list --json"))
    unfinished = {row["name"] for row in rows if row["status"] == "building"}
    for number, token in enumerate(tokens):
        if f"e{number}" in unfinished:
            await_verdict(cluster, token)
    rows = json.loads(cluster.run("submission list --json"))
    if failed := [row["name"] for row in rows if row["status"] != "ready"]:
        raise Failure(f"{len(failed)} versions did not pass, such as that of {failed[0]}")


def follow_rounds(cluster: Cluster) -> None:
    """Watches the tournament's page until the end, as a spectator does."""
    milliseconds = []
    round_number, decided_before, before = 1, 0, cluster.usage()
    decided, decided_at = 0, time.monotonic()
    while True:
        cluster.ensure_running()
        start = time.monotonic()
        report = cluster.api(TOURNAMENT_PAGE)
        milliseconds.append(1000 * (time.monotonic() - start))
        is_finished = report["state"] == "finished"
        if report["decided"] > decided:
            decided, decided_at = report["decided"], time.monotonic()
        if time.monotonic() > decided_at + PATIENCE_SECONDS:
            raise Failure(f"the tournament is {report['state']}, and has come to a stop")
        if (report["current_round"] > round_number or is_finished) and decided > decided_before:
            now = cluster.usage()
            print_cost(f"  from round {round_number}", decided - decided_before, now.since(before))
            round_number, decided_before, before = report["current_round"], decided, now
        if is_finished:
            break
        time.sleep(POLL_SECONDS)
    median, most = statistics.median(milliseconds), max(milliseconds)
    print(f"  its page meanwhile: {median:.0f} ms, at most {most:.0f}, of {len(milliseconds)}")


def check_matches(cluster: Cluster, expected: int) -> None:
    records = map(json.loads, cluster.run(f"matches --json --tournament {CUP}").splitlines())
    pairs = []
    for record in records:
        if any(record["faults"]) or "aborted" in record["results"]:
            raise Failure(f"match {record['match']} did not end by play: {record['text']}")
        pairs.append(frozenset(record["players"]))
    if len(pairs) != expected or len(set(pairs)) != expected:
        raise Failure(f"{len(set(pairs))} pairs played {len(pairs)} matches, not {expected}")


def check_restart(cluster: Cluster) -> None:
    standings = cluster.api(f"tournaments/{CUP}")["standings"]
    cluster.stop()
    disk = sum(file.stat().st_size for file in (cluster.folder / "data").rglob("*"))
    print(f"disk: {disk / 1e6:.1f} MB in the data folder of the stopped server")
    cluster.start_server()
    seconds, megabytes = processor_seconds(cluster.server), peak_megabytes(cluster.server)
    print(f"a restart: {seconds:.2f} s of processor time, {megabytes:.0f} MB")
    start = time.monotonic()
    cluster.request(TOURNAMENT_PAGE)
    print(f"the first page after it: {1000 * (time.monotonic() - start):.0f} ms")
    if cluster.api(f"tournaments/{CUP}")["standings"] != standings:
        raise Failure("the restart changed the standings")


def rehearse(cluster: Cluster, arguments: argparse.Namespace) -> None:
    entrants, rounds = arguments.entrants, arguments.rounds
    bot = compile_bot(cluster.folder)
    beginning = cluster.usage()
    with costed(cluster, "accounts", entrants):
        tokens = register(cluster, entrants)
    cluster.run(f"tournament create {CUP} --game pentago --format swiss --hosted --rounds {rounds}")
    # The workers come later, so that the whole field waits at once, as at a deadline.
    with costed(cluster, "hand-ins", entrants):
        for name, token in tokens.items():
            cluster.request("bots/pentago?command=./bot", token, zip_of(bot, name))
    with costed(cluster, "builds and trials", entrants):
        cluster.start_workers(arguments.workers, arguments.slots)
        await_trials(cluster, [tokens[f"e{number}"] for number in range(entrants)])
    matches = entrants // 2 * rounds
    with costed(cluster, "matches", matches):
        start = time.monotonic()
        cluster.run(f"tournament start {CUP}")
        print(f"  matchline tournament start: {time.monotonic() - start:.2f} s")
        follow_rounds(cluster)
    print_cost("in all, for the entrants", entrants, cluster.usage().since(beginning))
    worker_peak = max(map(peak_megabytes, cluster.workers))
    server_peak = peak_megabytes(cluster.server)
    print(f"peak memory: server {server_peak:.0f} MB, largest worker {worker_peak:.0f} MB")
    check_matches(cluster, matches)

    staff_token = cluster.run("player token staff").strip()
    cluster.run("player role staff organiser")
    print("answers, once it is finished:")
    time_pages(cluster, "e0", tokens["e0"], staff_token)
    time_commands(cluster)
    print(f"the server's peak memory after them: {peak_megabytes(cluster.server):.0f} MB")
    check_restart(cluster)
    cluster.stop()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entrants", type=int, default=10_000, help="at least 50")
    parser.add_argument("--rounds", type=int, default=14, help="each has one game a pairing")
    parser.add_argument("--workers", type=int, default=4)
    parser.add_argument("--slots", type=int, default=8, help="of each worker")
    parser.add_argument("--keep", action="store_true", help="keep the data and the logs")
    arguments = parser.parse_args()
    if arguments.entrants < 50 or not 1 <= arguments.rounds < arguments.entrants // 2:
        parser.error("give at least 50 entrants, and fewer than half as many rounds")
    if arguments.workers < 1 or arguments.workers * arguments.slots < 2:
        parser.error("a match needs two slots; give more --workers or --slots")
    folder = Path(tempfile.mkdtemp(prefix="matchline-contest-"))
    try:
        with contextlib.closing(Cluster(folder)) as cluster:
            rehearse(cluster, arguments)
    except Failure as failure:
        print(f"contest: FAILED: {failure}; the data and the logs are in {folder}")
        return 1
    if arguments.keep:
        print(f"the data and the logs are in {folder}")
    else:
        shutil.rmtree(folder)
    print("contest: passed")
    return 0


if __name__ == "__main__":
    sys.exit(main())
