"""A server and its workers on loopback, and what they have used."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from chaos_scenarios.deployment import Failure

CONFIG = "[hosting]\nslots = 0\nladder = false\n"
ANSWER_SECONDS = 300


@dataclass
class Usage:
    wall_seconds: float
    server_seconds: float
    worker_seconds: float

    def since(self, earlier: "Usage") -> "Usage":
        return Usage(
            self.wall_seconds - earlier.wall_seconds,
            self.server_seconds - earlier.server_seconds,
            self.worker_seconds - earlier.worker_seconds,
        )


def processor_seconds(process: subprocess.Popen[bytes]) -> float:
    """Its user and system time, with that of the children that it has waited for."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(process: subprocess.Popen[bytes]) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


class Cluster:
    """Keeps the data, and the log of each process, in one folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.environment = os.environ | {
            "MATCHLINE_DATA": f"{folder}/data",
            "MATCHLINE_CONFIG_DIR": f"{folder}/config",
        }
        self.workers: list[subprocess.Popen[bytes]] = []
        self.addresses: dict[str, str] = {}
        (folder / "matchline.toml").write_text(CONFIG)
        self.start_server()

    def start_server(self) -> None:
        command = ["matchline", "serve", "--port", "0", "--config", f"{self.folder}/matchline.toml"]
        with (self.folder / "server.log").open("a") as log:
            self.server = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, env=self.environment
            )
        assert self.server.stdout
        for line in self.server.stdout:
            match line.decode().split():
                case ["listening", listener, address]:
                    self.addresses[listener] = address
                case ["ready"]:
                    return
        raise Failure("the server did not start")

    def start_workers(self, count: int, slots_each: int) -> None:
        token = {"MATCHLINE_WORKER_TOKEN": self.run("worker-token").strip()}
        command = ["matchline", "worker", "--server", self.addresses["lobby"]]
        command += ["--slots", str(slots_each)]
        for number in range(count):
            with (self.folder / f"worker-{number}.log").open("a") as log:
                worker = subprocess.Popen(command, stderr=log, env=self.environment | token)
            self.workers.append(worker)

    def ensure_running(self) -> None:
        for process in [self.server, *self.workers]:
            if process.poll() is not None:
                raise Failure(f"{process.args!r} exited with {process.returncode}")

    def stop(self) -> None:
        for process in [*self.workers, self.server]:
            process.terminate()
            try:
                process.communicate(timeout=ANSWER_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                process.communicate()
        self.workers = []

    def close(self) -> None:
        for process in [*self.workers, self.server]:
            process.kill()
            process.wait()

    def run(self, arguments: str) -> str:
        command = ["matchline", *arguments.split()]
        done = subprocess.run(
            command, capture_output=True, text=True, env=self.environment, check=False
        )
        if done.returncode != 0:
            raise Failure(f"`matchline {arguments}` failed: {done.stderr.strip()}")
        return done.stdout

    def request(self, route: str, token: str = "", body: bytes | None = None) -> bytes:
        """Posts the body, if there is one, as a zip file or as JSON."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        if body is not None:
            is_zip = body.startswith(b"PK")
            headers["Content-Type"] = "application/zip" if is_zip else "application/json"
        web = HTTPConnection(self.addresses["web"], timeout=ANSWER_SECONDS)
        try:
            web.request("GET" if body is None else "POST", f"/api/{route}", body, headers)
            response = web.getresponse()
            answer = response.read()
        except OSError as error:
            raise Failure(f"/api/{route} did not answer: {error}") from error
        finally:
            web.close()
        if response.status >= 300:
            raise Failure(f"/api/{route} answered {response.status}: {answer!r}")
        return answer

    def api(self, route: str, token: str = "") -> Any:
        return json.loads(self.request(route, token))

    def usage(self) -> Usage:
        return Usage(
            time.monotonic(),
            processor_seconds(self.server),
            sum(map(processor_seconds, self.workers)),
        )
