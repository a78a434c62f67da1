#!/usr/bin/env python3
"""Honest bots play on loopback beside hostile clients, on a server under a memory cap.

They play in rooms on short clocks, over TCP and WebSockets and in a game from a folder; for
ratings; and against a hosted bot. The hostile clients try each of those ways in too.

usage: checks/rehearsals/soak.py [SECONDS [WAVES]]
It needs Linux, bubblewrap and cc, and matchline and matchline-adapter on the PATH.
"""

import asyncio
import contextlib
import json
import os
import re
import resource
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

MEMORY_CAP = 512 << 20
# How far the server may end above its descriptors at the start, and its memory after one wave.
SPARE_FILES = 2
SPARE_MEGABYTES = 16
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
CONNECT_FOUR = EXAMPLES / "games/connect-four"
UPGRADE = (
    b"GET /ws HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
    b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
)
# The first byte of a WebSocket frame.
TEXT, UNFINISHED_TEXT, MORE_TEXT, PING = 0x81, 0x01, 0x00, 0x89


def frame_head(kind: int, length: int) -> bytes:
    """Its mask is zero, which leaves the payload as it is."""
    if length < 126:
        size = bytes([0x80 | length])
    elif length < 1 << 16:
        size = b"\xfe" + length.to_bytes(2, "big")
    else:
        size = b"\xff" + length.to_bytes(8, "big")
    return bytes([kind]) + size + bytes(4)


def frame(kind: int, payload: bytes) -> bytes:
    return frame_head(kind, len(payload)) + payload


@dataclass(frozen=True)
class HostileClient:
    """Sends `opening` to a listener once, and then `repeated` every `pause` seconds."""

    listener: str
    repeated: bytes
    opening: bytes = b""
    pause: float = 0.0


@dataclass(frozen=True)
class HonestBot:
    kind: str
    game: str
    listener: str
    flags: str


@dataclass(frozen=True)
class Result:
    """A line that an honest adapter printed, with its bot's kind of play."""

    kind: str
    line: str


@dataclass(frozen=True)
class Usage:
    """The server's resident memory and open descriptors."""

    megabytes: int
    files: int


HOSTILE_CLIENTS = [
    HostileClient("lobby", repeated=b"who\n" * 1000),
    HostileClient(
        "lobby", opening=b"@play pentago vs=house-random time=900\n", repeated=b"\n" * 4000
    ),
    HostileClient(
        "lobby",
        opening=b"@play tankode vs=house-random\nt red red red red red red\n",
        repeated=b"0 0 0 0 0\n" * 400,
    ),
    HostileClient(
        "lobby", opening=b"@play mafia vs=house-random\n", repeated=b"@help mafia\n", pause=0.01
    ),
    HostileClient("lobby", repeated=b"x" * 8000),
    HostileClient("lobby", repeated=os.urandom(8000)),
    HostileClient("pentago", repeated=os.urandom(8000)),
    HostileClient("tls", repeated=os.urandom(8000), pause=0.05),
    HostileClient("lobby", repeated=b"h", pause=0.2),
    HostileClient("web", opening=b"GET / HTTP/1.1\r\n", repeated=b"x", pause=0.2),
    HostileClient("web", repeated=b"GET /api/matches?limit=1000 HTTP/1.1\r\n\r\n", pause=0.01),
    HostileClient("lobby", repeated=b"@play connect-four vs=house-random\nnonsense\n", pause=1.0),
    HostileClient("lobby", repeated=b"@play pentago vs=hosted\nnonsense\n", pause=1.0),
    HostileClient(
        "lobby",
        opening=b"@login vandal TOKEN\n",
        repeated=b"@play pentago\n@resign\n@leave\n",
        pause=0.2,
    ),
    HostileClient(
        "lobby",
        opening=b"@login vandal TOKEN\n@submit pentago 1000000\n",
        repeated=b"AAAA" * 250 + b"\n",
        pause=0.01,
    ),
    HostileClient("web", opening=UPGRADE, repeated=frame(TEXT, b"who\n" * 1000)),
    HostileClient(
        "web",
        opening=UPGRADE + frame(TEXT, b"@play pentago vs=house-random time=900"),
        repeated=frame(TEXT, b"\n" * 4000),
    ),
    HostileClient("web", opening=UPGRADE, repeated=frame(PING, b"x" * 100) * 80),
    HostileClient(
        "web", opening=UPGRADE + frame(UNFINISHED_TEXT, b"x"), repeated=frame(MORE_TEXT, b"") * 1000
    ),
    HostileClient("web", opening=UPGRADE + frame_head(TEXT, 1 << 40), repeated=b"x" * 8000),
    HostileClient("web", opening=UPGRADE + frame_head(TEXT, 256 << 10), repeated=b"x", pause=0.2),
    HostileClient("web", opening=UPGRADE, repeated=os.urandom(8000)),
]
SHORT_CLOCK = "--set time=1000 --set startup=1000"
HONEST_BOTS = [
    HonestBot("rooms", "pentago", "lobby", f"--room r0 {SHORT_CLOCK}"),
    HonestBot("rooms", "pentago", "lobby", f"--room r0 {SHORT_CLOCK}"),
    HonestBot("rooms", "tankode", "lobby", f"--room r1 {SHORT_CLOCK}"),
    HonestBot("rooms", "tankode", "lobby", f"--room r1 {SHORT_CLOCK}"),
    HonestBot("websocket", "pentago", "web", f"--room r2 {SHORT_CLOCK}"),
    HonestBot("websocket", "pentago", "web", f"--room r2 {SHORT_CLOCK}"),
    HonestBot("folder", "connect-four", "lobby", "--room r3 --set time=1000"),
    HonestBot("folder", "connect-four", "lobby", "--room r3 --set time=1000"),
    HonestBot("rated", "pentago", "lobby", "--name ann"),
    HonestBot("rated", "pentago", "web", "--name bob"),
    HonestBot("hosted", "pentago", "lobby", "--vs hosted"),
]
KINDS = sorted({bot.kind for bot in HONEST_BOTS})


async def run_hostile_client(port: int, opening: bytes, repeated: bytes, pause: float) -> None:
    """Never reads, and reconnects whenever the server closes the connection."""
    while True:
        _, writer = await asyncio.open_connection("127.0.0.1", port)
        try:
            with contextlib.suppress(OSError):
                writer.write(opening)
                while not writer.is_closing():
                    writer.write(repeated)
                    await writer.drain()
                    await asyncio.sleep(pause)
        finally:
            writer.transport.abort()
        await asyncio.sleep(0.05)


async def flood_with_connections(ports: dict[str, int]) -> None:
    """Closes its connections even if it is cancelled, since they would look like a leak."""

    async def connect(port: int, crowd: contextlib.ExitStack) -> None:
        _, writer = await asyncio.open_connection("127.0.0.1", port)
        crowd.callback(writer.transport.abort)
        crowd.callback(writer.write, b"play pentago room=storm\n")

    while True:
        with contextlib.ExitStack() as crowd:
            await asyncio.gather(*(connect(port, crowd) for port in [*ports.values()] * 40))
        await asyncio.sleep(0.3)


async def wave(ports: dict[str, int], token: bytes, seconds: float) -> None:
    hostile = [
        run_hostile_client(
            ports[client.listener],
            client.opening.replace(b"TOKEN", token),
            client.repeated,
            client.pause,
        )
        for client in HOSTILE_CLIENTS * 3
    ]
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(asyncio.gather(flood_with_connections(ports), *hostile), seconds)


def measure_usage(pid: int) -> Usage:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    resident_bytes = pages * resource.getpagesize()
    return Usage(megabytes=resident_bytes >> 20, files=len(os.listdir(f"/proc/{pid}/fd")))


def measure_usage_at_rest(pid: int, first_files: int) -> Usage:
    """The server gets a while to notice who has gone, and to end their matches."""
    deadline = time.monotonic() + 40
    time.sleep(4)
    while measure_usage(pid).files > first_files + SPARE_FILES and time.monotonic() < deadline:
        time.sleep(1)
    return measure_usage(pid)


def run_matchline(*arguments: str) -> str:
    done = subprocess.run(["matchline", *arguments], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"`matchline {' '.join(arguments)}` failed: {done.stdout}{done.stderr}")
    return done.stdout


def hand_in_a_bot(folder: Path) -> None:
    (folder / "bot").mkdir()
    shutil.copy(EXAMPLES / "pentago.c", folder / "bot")
    run_matchline(
        "submission",
        "add",
        "pentago",
        "hosted",
        f"{folder}/bot",
        "--build",
        "cc -o bot pentago.c",
        "--",
        "./bot",
    )


def is_accepted(port: int, opening: bytes, answer: bytes) -> bool:
    """Checks that the server accepts an opening. A hostile client never reads, so cannot tell."""
    with socket.create_connection(("127.0.0.1", port), timeout=10) as connection:
        connection.sendall(opening)
        return any(answer in line for line in connection.makefile("rb"))


def start_honest_bots(ports: dict[str, int], folder: Path) -> list[subprocess.Popen[bytes]]:
    bots = []
    for bot in HONEST_BOTS:
        scheme = "ws://" if bot.listener == "web" else ""
        server = f"{scheme}127.0.0.1:{ports[bot.listener]}"
        command = f"matchline-adapter {bot.game} --server {server} {bot.flags} --forever --".split()
        if bot.kind == "folder":
            command += [sys.executable, f"{CONNECT_FOUR}/house.py", "--random"]
        else:
            command += ["matchline", "bot", bot.game, "--level", "random"]
        with (folder / f"{bot.kind}.results").open("a") as results:
            bots.append(subprocess.Popen(command, stdout=results, stderr=subprocess.DEVNULL))
    return bots


def check_results(seen: list[Result]) -> bool:
    stored = {
        record["match"]: record
        for record in map(json.loads, run_matchline("matches", "--json").splitlines())
    }
    lines = [result.line for result in seen]
    faults = [line for line in lines if "fault=" in line or "result=aborted" in line]
    for number, record in stored.items():
        if any(
            version and fault
            for version, fault in zip(record["versions"], record["faults"], strict=False)
        ):
            faults.append(f"the hosted bot has a fault in match {number}: {record['text']}")
    lost = 0
    played = Counter(dict.fromkeys(KINDS, 0))
    for result in seen:
        number_field = re.match(r"match=(\d+)", result.line)
        if not number_field:
            continue
        record = stored.get(int(number_field[1]))
        if record is None:
            lost += 1
        # The public queue also pairs honest players with hostile guests, in unrated matches.
        elif result.kind != "rated" or record["rated"]:
            played[result.kind] += 1
    for fault in faults[:10]:
        print(fault)
    print(
        f"{len(seen)} honest results, {len(faults)} faults, {lost} lost; {len(stored)} matches stored"
    )
    print(f"of each kind, which must all have some: {dict(played)}")
    return all(played.values()) and not faults and not lost


def soak(server: subprocess.Popen[str], folder: Path, seconds: float, waves: int) -> bool:
    assert server.stdout
    ports = {}
    for line in server.stdout:
        if line == "ready\n":
            break
        if listening := re.match(r"listening (\S+) .*:(\d+)", line):
            ports[listening[1]] = int(listening[2])
    else:
        print(f"the server did not start: {(folder / 'server.log').read_text()}")
        return False
    hand_in_a_bot(folder)
    token = run_matchline("player", "token", "vandal").split()[-1].encode()
    if not is_accepted(
        ports["web"], UPGRADE + frame(TEXT, b"@login vandal " + token), b"@ok name=vandal"
    ):
        print("the hostile clients cannot log in over a WebSocket")
        return False
    usages = [measure_usage(server.pid)]
    seen: list[Result] = []
    for _ in range(waves):
        bots = start_honest_bots(ports, folder)
        try:
            asyncio.run(wave(ports, token, seconds / waves))
            for kind in KINDS:
                lines = (folder / f"{kind}.results").read_text().splitlines()
                seen += [Result(kind, line) for line in lines]
            survived = all(bot.poll() is None for bot in bots)
        finally:
            for bot in bots:
                bot.terminate()
                bot.wait()
        for kind in KINDS:
            (folder / f"{kind}.results").unlink()
        usages.append(measure_usage_at_rest(server.pid, usages[0].files))
        if not survived:
            print("an honest adapter gave up")
            return False
    results_are_good = check_results(seen)
    figures = [(usage.megabytes, usage.files) for usage in usages]
    print(f"(MB, descriptors) at the start and after each wave: {figures}")
    at_start, after_first_wave, at_end = usages[0], usages[1], usages[-1]
    files_are_level = at_end.files <= at_start.files + SPARE_FILES
    memory_is_level = at_end.megabytes <= after_first_wave.megabytes + SPARE_MEGABYTES
    return results_are_good and files_are_level and memory_is_level


def main() -> int:
    seconds = float(sys.argv[1]) if sys.argv[1:] else 60
    waves = int(sys.argv[2]) if sys.argv[2:] else 3
    if waves < 2:
        sys.exit("memory is compared between the first wave and the last: give at least 2 waves")
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(MATCHLINE_DATA=f"{folder}/data", MATCHLINE_CONFIG_DIR=f"{folder}/config")
        command = (
            f"prlimit --data={MEMORY_CAP} matchline serve --port 0 --slots 2 --game".split()
            + [str(CONNECT_FOUR)]
        )
        with Path(folder, "server.log").open("w") as log:
            server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
        try:
            passed = soak(server, Path(folder), seconds, waves)
        finally:
            server.kill()
            server.wait()
    print("soak: passed" if passed else "soak: FAILED")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
