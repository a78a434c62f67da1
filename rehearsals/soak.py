#!/usr/bin/env python3
"""Honest bots play short-clock matches on loopback beside hostile clients, on a server under a memory cap.

usage: rehearsals/soak.py [SECONDS [WAVES]], on Linux, with matchline and matchline-adapter on the PATH
"""

import asyncio
import contextlib
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MEMORY_CAP = 512 << 20
# What a hostile client sends first, what it then repeats, its pause between repeats, and where it does so.
HABITS = [
    (b"", b"who\n" * 1000, 0.0, "lobby"),
    (b"@play pentago vs=house-random time=900\n", b"\n" * 4000, 0.0, "lobby"),
    (b"@play tankode vs=house-random\nt red red red red red red\n", b"0 0 0 0 0\n" * 400, 0.0, "lobby"),
    (b"@play mafia vs=house-random\n", b"@help mafia\n", 0.01, "lobby"),
    (b"", b"x" * 8000, 0.0, "lobby"),
    (b"", os.urandom(8000), 0.0, "lobby"),
    (b"", os.urandom(8000), 0.0, "pentago"),
    (b"", os.urandom(8000), 0.05, "tls"),
    (b"", b"h", 0.2, "lobby"),
    (b"GET / HTTP/1.1\r\n", b"x", 0.2, "web"),
    (b"", b"GET /api/matches?limit=1000 HTTP/1.1\r\n\r\n", 0.01, "web"),
]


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
        crowd = await asyncio.gather(*(asyncio.open_connection("127.0.0.1", p) for p in [*ports.values()] * 40))
        for _, writer in crowd:
            writer.write(b"play pentago room=storm\n")
            writer.transport.abort()
        await asyncio.sleep(0.3)


async def wave(ports: dict[str, int], seconds: float) -> None:
    hostile = [pester(ports[port], opening, repeated, pause) for opening, repeated, pause, port in HABITS * 3]
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(asyncio.gather(storm(ports), *hostile), seconds)


def level(pid: int) -> tuple[int, int]:
    """Resident megabytes, and open descriptors."""
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * resource.getpagesize() >> 20, len(os.listdir(f"/proc/{pid}/fd"))


def honest_bots(port: int, folder: Path) -> list[subprocess.Popen[bytes]]:
    bots = []
    for number, game in enumerate(["pentago"] * 4 + ["tankode"] * 2):
        place = f"--server 127.0.0.1:{port} --room r{number // 2} --set time=1000 --set startup=1000"
        command = f"matchline-adapter {game} {place} --forever -- matchline bot {game} --level random"
        with (folder / "results").open("a") as results:
            bots.append(subprocess.Popen(command.split(), stdout=results, stderr=subprocess.DEVNULL))
    return bots


def soak(server: subprocess.Popen[str], folder: Path, seconds: float, waves: int) -> bool:
    assert server.stdout
    lines = [line.split() for line in iter(server.stdout.readline, "ready\n")]
    ports = {line[1]: int(line[2].split(":")[1]) for line in lines if line[0] == "listening"}
    levels, seen = [level(server.pid)], []
    for _ in range(waves):
        bots = honest_bots(ports["lobby"], folder)
        try:
            asyncio.run(wave(ports, seconds / waves))
            seen += (folder / "results").read_text().splitlines()
            survived = all(bot.poll() is None for bot in bots)
        finally:
            for bot in bots:
                bot.terminate()
                bot.wait()
        (folder / "results").unlink()
        time.sleep(4)
        levels.append(level(server.pid))
        if not survived:
            print("an honest adapter gave up")
            return False
    listed = subprocess.check_output(["matchline", "matches", "--json", "--data", str(folder / "data")], text=True)
    stored = {json.loads(line)["match"] for line in listed.splitlines()}
    lost = [match for match in re.findall(r"^match=(\d+)", "\n".join(seen), re.MULTILINE) if int(match) not in stored]
    faults = [result for result in seen if "fault=" in result]
    for fault in faults[:10]:
        print(fault)
    print(f"{len(seen)} honest results, {len(faults)} faults, {len(lost)} lost; {len(stored)} matches stored")
    print(f"(MB, descriptors) at the start and after each wave: {levels}")
    (_, first_files), (warm_memory, _), (last_memory, last_files) = levels[0], levels[1], levels[-1]
    return bool(seen) and not faults and not lost and last_files <= first_files + 2 and last_memory <= warm_memory + 16


def main() -> int:
    seconds = float(sys.argv[1]) if sys.argv[1:] else 60
    waves = int(sys.argv[2]) if sys.argv[2:] else 3
    if waves < 2:
        sys.exit("memory is compared between the first wave and the last: give at least 2 waves")
    with tempfile.TemporaryDirectory() as folder:
        command = ["prlimit", f"--data={MEMORY_CAP}", "matchline", "serve", "--port", "0", "--data", f"{folder}/data"]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        try:
            passed = soak(server, Path(folder), seconds, waves)
        finally:
            server.kill()
            server.wait()
    print("soak: passed" if passed else "soak: FAILED")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
