"""The worker processes, which are restarted after each blow as a scheduler would do."""

import signal
import time

from .deployment import Deployment, Failure
from .processes import descendants

WORKERS = 2
SLOTS_PER_WORKER = 2


class Worker:
    """One run of `matchline worker`."""

    def __init__(self, deployment: Deployment, name: str, token: str) -> None:
        self.name = name
        self.log_file = deployment.log_file(name)
        self.log_start = self.log_file.stat().st_size if self.log_file.exists() else 0
        command = ["matchline", "worker", "--server", deployment.address]
        command += ["--slots", str(SLOTS_PER_WORKER)]
        self.process = deployment.spawn(name, command, MATCHLINE_WORKER_TOKEN=token)
        self.allowed_exit_codes: set[int] = set()
        self.restart_at = 0.0
        self.is_frozen = False

    def is_running(self) -> bool:
        return self.process.poll() is None

    def is_healthy(self) -> bool:
        has_connected = b" connected" in self.log_file.read_bytes()[self.log_start :]
        return has_connected and not self.is_frozen and not self.allowed_exit_codes

    def is_busy(self) -> bool:
        return bool(descendants(self.process.pid))

    def runs(self, command: str) -> bool:
        return any(process.command == command for process in descendants(self.process.pid))

    def kill(self, outage_seconds: float) -> None:
        self.allowed_exit_codes.add(-signal.SIGKILL)
        self.restart_at = time.monotonic() + outage_seconds
        self.process.kill()
        self.process.wait()

    def terminate(self) -> None:
        self.allowed_exit_codes.add(0)
        self.process.terminate()

    def freeze(self) -> None:
        self.is_frozen = True
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self) -> None:
        self.is_frozen = False
        self.process.send_signal(signal.SIGCONT)

    def check_exit(self) -> None:
        if self.process.returncode not in self.allowed_exit_codes:
            raise Failure(f"{self.name} exited with {self.process.returncode}")


class Fleet:
    def __init__(self, deployment: Deployment) -> None:
        self.deployment = deployment
        self.token = ""
        self.workers: list[Worker] = []

    def start(self) -> None:
        self.token = self.deployment.run("worker-token").strip()
        self.workers = [
            Worker(self.deployment, f"worker-{number}", self.token) for number in range(WORKERS)
        ]

    def restart_exited(self) -> None:
        for index, worker in enumerate(self.workers):
            if not worker.is_running() and time.monotonic() >= worker.restart_at:
                worker.check_exit()
                self.workers[index] = Worker(self.deployment, worker.name, self.token)

    def healthy(self) -> list[Worker]:
        return [worker for worker in self.workers if worker.is_healthy()]

    def revoke_token(self) -> list[Worker]:
        """Returns the workers that had the old token, and so must exit."""
        for worker in self.workers:
            worker.allowed_exit_codes.add(1)
        self.token = self.deployment.run("worker-token --revoke-others").strip()
        return list(self.workers)

    def dismiss(self) -> list[Worker]:
        """Returns the workers, which are asked to exit and are not restarted."""
        dismissed, self.workers = self.workers, []
        for worker in dismissed:
            worker.terminate()
        return dismissed
