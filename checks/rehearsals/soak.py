#!/usr/bin/env python3
"""Honest bots play on loopback beside hostile clients, on a server under a memory cap.

They play in rooms on short clocks, over TCP and WebSockets and in a game from a folder; for ratings; and against a
hosted bot. The hostile clients try each of those ways in too.

usage: checks/rehearsals/soak.py [SECONDS [WAVES]], on Linux, with matchline and matchline-adapter on the PATH.
It needs bubblewrap and cc.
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
from pathlib import Path

MEMORY_CAP = 512 << 20
SPARE_FILES = 2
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


# What a hostile client sends first, what it then repeats, its pause between repeats, and where it does so.
HABITS = [
    (b"", b"who\n" * 1000, 0.0, "lobby"),
    (b"@play pentago vs=house-random time=900\n", b"\n" * 4000, 0.0, "lobby"),
    (
        b"@play tankode vs=house-random\nt red red red red red red\n",
        b"0 0 0 0 0\n" * 400,
        0.0,
        "lobby",
    ),
    (b"@play mafia vs=house-random\n", b"@help mafia\n", 0.01, "lobby"),
    (b"", b"x" * 8000, 0.0, "lobby"),
    (b"", os.urandom(8000), 0.0, "lobby"),
    (b"", os.urandom(8000), 0.0, "pentago"),
    (b"", os.urandom(8000), 0.05, "tls"),
    (b"", b"h", 0.2, "lobby"),
    (b"GET / HTTP/1.1\r\n", b"x", 0.2, "web"),
    (b"", b"GET /api/matches?limit=1000 HTTP/1.1\r\n\r\n", 0.01, "web"),
    (b"", b"@play connect-four vs=house-random\nnonsense\n", 1.0, "lobby"),
    (b"", b"@play pentago vs=hosted\nnonsense\n", 1.0, "lobby"),
    (b"@login vandal TOKEN\n", b"@play pentago\n@resign\n@leave\n", 0.2, "lobby"),
    (b"@login vandal TOKEN\n@submit pentago 1000000\n", b"AAAA" * 250 + b"\n", 0.01, "lobby"),
    (UPGRADE, frame(TEXT, b"who\n" * 1000), 0.0, "web"),
    (
        UPGRADE + frame(TEXT, b"@play pentago vs=house-random time=900"),
        frame(TEXT, b"\n" * 4000),
        0.0,
        "web",
    ),
    (UPGRADE, frame(PING, b"x" * 100) * 80, 0.0, "web"),
    (UPGRADE + frame(UNFINISHED_TEXT, b"x"), frame(MORE_TEXT, b"") * 1000, 0.0, "web"),
    (UPGRADE + frame_head(TEXT, 1 << 40), b"x" * 8000, 0.0, "web"),
    (UPGRADE + frame_head(TEXT, 256 << 10), b"x", 0.2, "web"),
    (UPGRADE, os.urandom(8000), 0.0, "web"),
]
SHORT_CLOCK = "--set time=1000 --set startup=1000"
# Each honest bot's kind of play, its game, the port that it dials, and where it plays.
HONEST = [
    *[("rooms", "pentago", "lobby", f"--room r0 {SHORT_CLOCK}")] * 2,
    *[("rooms", "tankode", "lobby", f"--room r1 {SHORT_CLOCK}")] * 2,
    *[("websocket", "pentago", "web", f"--room r2 {SHORT_CLOCK}")] * 2,
    *[("folder", "connect-four", "lobby", "--room r3 --set time=1000")] * 2,
    ("rated", "pentago", "lobby", "--name ann"),
    ("rated", "pentago", "web", "--name bob"),
    ("hosted", "pentago", "lobby", "--vs hosted"),
]
KINDS = sorted({kind for kind, *_ in HONEST})


async def pester(port: int, opening: bytes, repeated: bytes, pause: float) -> None:
    """Never reads, and comes back whenever it is thrown out."""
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


async def storm(ports: dict[str, int]) -> None:
    while True:
        crowd = await asyncio.gather(
            *(asyncio.open_connection("127.0.0.1", p) for p in [*ports.values()] * 40)
        )
        for _, writer in crowd:
            writer.write(b"play pentago room=storm\n")
            writer.transport.abort()
        await asyncio.sleep(0.3)


async def wave(ports: dict[str, int], token: bytes, seconds: float) -> None:
    hostile = [
        pester(ports[port], opening.replace(b"TOKEN", token), repeated, pause)
        for opening, repeated, pause, port in HABITS * 3
    ]
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(asyncio.gather(storm(ports), *hostile), seconds)


def level(pid: int) -> tuple[int, int]:
    """Resident megabytes, and open descriptors."""
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * resource.getpagesize() >> 20, len(os.listdir(f"/proc/{pid}/fd"))


def level_at_rest(pid: int, first_files: int) -> tuple[int, int]:
    """The server gets a while to notice who has gone, and to end their matches."""
    deadline = time.monotonic() + 40
    time.sleep(4)
    while level(pid)[1] > first_files + SPARE_FILES and time.monotonic() < deadline:
        time.sleep(1)
    return level(pid)


def order(*arguments: str) -> str:
    done = subprocess.run(["matchline", *arguments], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"`matchline {' '.join(arguments)}` failed: {done.stdout}{done.stderr}")
    return done.stdout


def hand_in_a_bot(folder: Path) -> None:
    (folder / "bot").mkdir()
    shutil.copy(EXAMPLES / "pentago.c", folder / "bot")
    order(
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


def is_understood(port: int, opening: bytes, answer: bytes) -> bool:
    """A hostile client never reads, and so would not notice that it is turned away at the door."""
    with socket.create_connection(("127.0.0.1", port), timeout=10) as connection:
        connection.sendall(opening)
        return any(answer in line for line in connection.makefile("rb"))


def honest_bots(ports: dict[str, int], folder: Path) -> list[subprocess.Popen[bytes]]:
    bots = []
    for kind, game, port, place in HONEST:
        server = f"{'ws://' if port == 'web' else ''}127.0.0.1:{ports[port]}"
        command = f"matchline-adapter {game} --server {server} {place} --forever --".split()
        if kind == "folder":
            command += [sys.executable, f"{CONNECT_FOUR}/house.py", "--random"]
        else:
            command += ["matchline", "bot", game, "--level", "random"]
        with (folder / f"{kind}.results").open("a") as results:
            bots.append(subprocess.Popen(command, stdout=results, stderr=subprocess.DEVNULL))
    return bots


def check_results(seen: list[tuple[str, str]]) -> bool:
    """`seen` has each line that an honest adapter printed, after its kind of play."""
    stored = {
        record["match"]: record
        for record in map(json.loads, order("matches", "--json").splitlines())
    }
    faults = [result for _, result in seen if "fault=" in result or "result=aborted" in result]
    for number, record in stored.items():
        if any(
            version and fault
            for version, fault in zip(record["versions"], record["faults"], strict=False)
        ):
            faults.append(f"the hosted bot has a fault in match {number}: {record['text']}")
    lost = 0
    played = Counter(dict.fromkeys(KINDS, 0))
    for kind, result in seen:
        if number_field := re.match(r"match=(\d+)", result):
            record = stored.get(int(number_field[1]))
            lost += record is None
            # The public queue also pairs honest players with hostile guests, and those matches are not rated.
            played[kind] += record is not None and (kind != "rated" or record["rated"])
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
    token = order("player", "token", "vandal").split()[-1].encode()
    if not is_understood(
        ports["web"], UPGRADE + frame(TEXT, b"@login vandal " + token), b"@ok name=vandal"
    ):
        print("the hostile clients cannot log in over a WebSocket")
        return False
    levels = [level(server.pid)]
    seen: list[tuple[str, str]] = []
    for _ in range(waves):
        bots = honest_bots(ports, folder)
        try:
            asyncio.run(wave(ports, token, seconds / waves))
            for kind in KINDS:
                seen += [
                    (kind, result)
                    for result in (folder / f"{kind}.results").read_text().splitlines()
                ]
            survived = all(bot.poll() is None for bot in bots)
        finally:
            for bot in bots:
                bot.terminate()
                bot.wait()
        for kind in KINDS:
            (folder / f"{kind}.results").unlink()
        levels.append(level_at_rest(server.pid, levels[0][1]))
        if not survived:
            print("an honest adapter gave up")
            return False
    results_are_good = check_results(seen)
    print(f"(MB, descriptors) at the start and after each wave: {levels}")
    (_, first_files), (warm_memory, _), (last_memory, last_files) = levels[0], levels[1], levels[-1]
    return (
        results_are_good
        and last_files <= first_files + SPARE_FILES
        and last_memory <= warm_memory + 16
    )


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
