"""The log of blows, and what must go on while a scenario waits."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from .deployment import Failure

TICK_SECONDS = 0.05
TIMEOUT_SECONDS = 600


@dataclass
class ScheduledAction:
    due: float
    run: Callable[[], None]


class Timeline:
    def __init__(self, describe_state: Callable[[], str]) -> None:
        """`describe_state` explains a wait that timed out."""
        self.describe_state = describe_state
        self.began = time.monotonic()
        self.scheduled: list[ScheduledAction] = []
        self.disruption_counts: Counter[str] = Counter()

    def log(self, text: str) -> None:
        print(f"{time.monotonic() - self.began:6.1f} s  {text}", flush=True)

    def log_disruption(self, kind: str, detail: str) -> None:
        self.disruption_counts[kind] += 1
        self.log(f"{kind}: {detail}")

    def schedule(self, delay: float, run: Callable[[], None]) -> None:
        self.scheduled.append(ScheduledAction(time.monotonic() + delay, run))

    def repeat(self, interval: float, run: Callable[[], None]) -> None:
        def run_and_schedule() -> None:
            run()
            self.schedule(interval, run_and_schedule)

        self.schedule(0, run_and_schedule)

    def pass_time(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (now := time.monotonic()) < end:
            due = [action for action in self.scheduled if action.due <= now]
            self.scheduled = [action for action in self.scheduled if action.due > now]
            for action in due:
                action.run()
            time.sleep(TICK_SECONDS)

    def happens_within(
        self, seconds: float, is_done: Callable[[], bool], interval: float = 0.25
    ) -> bool:
        deadline = time.monotonic() + seconds
        while not is_done():
            if time.monotonic() > deadline:
                return False
            self.pass_time(interval)
        return True

    def wait_until(self, is_done: Callable[[], bool], what: str, interval: float = 0.25) -> None:
        if not self.happens_within(TIMEOUT_SECONDS, is_done, interval):
            raise Failure(f"waited in vain for {what}:\n{self.describe_state()}")
