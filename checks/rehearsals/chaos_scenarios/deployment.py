"""A server on loopback, and the organiser's commands for it."""

import contextlib
import json
import os
import random
import signal
import socket
import sqlite3
import subprocess
from collections.abc import Iterator
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

WEB_PORT_OFFSET = 80
ANSWER_SECONDS = 60


class Failure(Exception):
    """A check of the rehearsal failed."""


def free_lobby_port() -> int:
    """Picks one below the ephemeral range, so that nothing takes it while the server is down."""
    while True:
        port = random.randrange(20_000, 30_000)
        with socket.socket() as lobby, socket.socket() as web, contextlib.suppress(OSError):
            lobby.bind(("127.0.0.1", port))
            web.bind(("127.0.0.1", port + WEB_PORT_OFFSET))
            return port


class Deployment:
    """Keeps the data, and the log of each process, in one folder."""

    def __init__(self, folder: Path, config: str) -> None:
        self.folder = folder
        self.port = free_lobby_port()
        self.address = f"127.0.0.1:{self.port}"
        self.environment = os.environ | {
            "MATCHLINE_DATA": f"{folder}/data",
            "MATCHLINE_CONFIG_DIR": f"{folder}/config",
        }
        self.is_serving = False
        self.config_file = folder / "matchline.toml"
        self.config_file.write_text(config)
        self.start_server()

    def start_server(self) -> None:
        command = ["matchline", "serve", "--port", str(self.port)]
        command += ["--config", str(self.config_file)]
        with self.log_file("server").open("a") as log:
            self.server = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, env=self.environment
            )
        assert self.server.stdout
        if b"ready\n" not in self.server.stdout:
            raise Failure("the server did not start")
        self.is_serving = True

    def kill_server(self) -> None:
        self.is_serving = False
        self.server.kill()
        self.server.communicate()

    def freeze_server(self) -> None:
        self.is_serving = False
        self.server.send_signal(signal.SIGSTOP)

    def thaw_server(self) -> None:
        self.server.send_signal(signal.SIGCONT)
        self.is_serving = True

    @contextlib.contextmanager
    def stalled_store(self) -> Iterator[None]:
        """Holds the database's write lock, which delays commits as a slow disk would."""
        path = self.folder / "data" / "matchline.db"
        with contextlib.closing(sqlite3.connect(path, timeout=ANSWER_SECONDS)) as database:
            database.execute("BEGIN IMMEDIATE")
            yield

    def log_file(self, name: str) -> Path:
        return self.folder / f"{name}.log"

    def spawn(self, log_name: str, command: list[str], **variables: str) -> subprocess.Popen[bytes]:
        with self.log_file(log_name).open("a") as log:
            return subprocess.Popen(
                command, stdout=log, stderr=log, env=self.environment | variables
            )

    def adapter_command(self, game: str, name: str) -> list[str]:
        return ["matchline-adapter", game, "--server", self.address, "--name", name]

    def run(self, arguments: str, may_be_refused_with: tuple[str, ...] = ()) -> str:
        command = ["matchline", *arguments.split()]
        done = subprocess.run(
            command, capture_output=True, text=True, env=self.environment, check=False
        )
        if done.returncode != 0 and not any(words in done.stderr for words in may_be_refused_with):
            raise Failure(f"`matchline {arguments}` failed: {done.stderr.strip()}")
        return done.stdout

    def api(self, route: str) -> Any:
        web = HTTPConnection("127.0.0.1", self.port + WEB_PORT_OFFSET, timeout=ANSWER_SECONDS)
        try:
            web.request("GET", f"/api/{route}")
            response = web.getresponse()
            if response.status != 200:
                raise Failure(f"/api/{route} answered {response.status}: {response.read()!r}")
            return json.load(response)
        except OSError as error:
            raise Failure(f"/api/{route} did not answer: {error}") from error
        finally:
            web.close()

    def matches(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.run("matches --json").splitlines()]

    def tournament_matches(self) -> list[dict[str, Any]]:
        return [record for record in self.matches() if record["tournament"]]

    def counted_matches(self) -> list[dict[str, Any]]:
        """The tournament matches that have a result, and are not void."""
        return [
            record
            for record in self.tournament_matches()
            if not record["void"] and "aborted" not in record["results"]
        ]

    def versions(self) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = json.loads(self.run("submission list --json"))
        return rows
