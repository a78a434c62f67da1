"""A real server with every example game, and the clients that the checks use to reach it."""

import json
import os
import socket
import subprocess
import tempfile
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

GAMES = Path(__file__).resolve().parent
FOLDERS = sorted(manifest.parent for manifest in GAMES.glob("*/game.toml"))
# It only keeps a broken check from waiting for ever.
TIMEOUT_SECONDS = 300


def fields(line: str) -> dict[str, str]:
    """The KEY=VALUE fields of a control line, without its text."""
    return dict(word.split("=", 1) for word in line.partition(" text=")[0].split() if "=" in word)


@dataclass
class Server:
    lobby: str
    web: str
    scratch: Path

    def get(self, path: str) -> Any:
        without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with without_proxy.open(f"http://{self.web}{path}", timeout=TIMEOUT_SECONDS) as response:
            return json.load(response)

    def play_through_adapters(
        self, game: str, settings: list[str], command: list[str]
    ) -> tuple[Any, str]:
        """Plays a program against itself. Gives the stored match, and one side's transcript."""
        transcripts = [self.scratch / f"{game}-{side}.log" for side in (0, 1)]
        options = [
            "--server",
            self.lobby,
            "--room",
            game,
            *(f"--set={setting}" for setting in settings),
        ]
        environment = {**os.environ, "MATCHLINE_CONFIG_DIR": str(self.scratch)}
        with ExitStack() as stack:
            adapters = []
            for transcript in transcripts:
                words = [
                    "matchline-adapter",
                    game,
                    *options,
                    "--transcript",
                    str(transcript),
                    "--",
                    *command,
                ]
                adapter = subprocess.Popen(
                    words, stdout=subprocess.PIPE, text=True, env=environment
                )
                stack.enter_context(adapter)
                stack.callback(adapter.terminate)
                adapters.append(adapter)
            results = [adapter.communicate(timeout=TIMEOUT_SECONDS)[0] for adapter in adapters]
        assert [adapter.returncode for adapter in adapters] == [0, 0], results
        return self.get(f"/api/matches/{fields(results[0])['match']}"), transcripts[0].read_text()


@contextmanager
def running_server() -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as scratch:
        words = ["matchline", "serve", "--port", "0", "--data", f"{scratch}/data"]
        words += [f"--game={folder}" for folder in FOLDERS]
        with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout
            try:
                addresses = {}
                while (line := process.stdout.readline()) != "ready\n":
                    assert line, "the server ended before it was ready"
                    if line.startswith("listening "):
                        _, name, address = line.split()
                        addresses[name] = address
                yield Server(addresses["lobby"], addresses["web"], Path(scratch))
            finally:
                process.terminate()


class Client:
    """A connection to the lobby, which keeps all that it has heard."""

    def __init__(self, server: Server, command: str) -> None:
        host, _, port = server.lobby.rpartition(":")
        self.socket = socket.create_connection((host, int(port)), timeout=TIMEOUT_SECONDS)
        self.reader = self.socket.makefile(encoding="utf-8")
        self.heard: list[str] = []
        self.say(command)
        self.wait_for("@ok")

    def say(self, line: object) -> None:
        self.socket.sendall(f"{line}\n".encode())

    def wait_for(self, *beginnings: str) -> str:
        while True:
            line = self.reader.readline()
            assert line and not line.startswith("@error"), [*self.heard, line]
            self.heard.append(line.strip())
            if line.startswith(beginnings):
                return line

    def close(self) -> None:
        self.reader.close()
        self.socket.close()
