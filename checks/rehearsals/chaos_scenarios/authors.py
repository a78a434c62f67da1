"""Authors, who hand in versions of racer.sh through the adapter."""

import re
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from .deployment import Deployment

RACER = Path(__file__).with_name("racer.sh")
RETRY_SECONDS = 1

Flaw = Literal["none", "does-not-build", "babbles", "quits"]


@dataclass
class HandIn:
    author: str
    # Unique among all hand-ins. The bot writes it to stderr, so a match's log shows what played.
    label: str
    detours: int
    build_seconds: int
    flaw: Flaw
    is_good: bool
    adapter: subprocess.Popen[bytes] | None = None
    # Unix times, between which the server must have taken it in.
    first_tried_at: float = 0
    acknowledged_at: float = 0
    last_tried_at: float = 0
    # The version's number, once the server has acknowledged it.
    number: int | None = None

    def adapter_exit_code(self) -> int | None:
        """None until the adapter whose upload was acknowledged has exited."""
        return self.adapter.poll() if self.adapter and self.number else None

    def build_command(self) -> str:
        return f"sh build.sh {self.label}"


class Authors:
    """Each author hands in one version at a time, and tries again until it is acknowledged."""

    def __init__(self, deployment: Deployment) -> None:
        self.deployment = deployment
        self.hand_ins: list[HandIn] = []

    def hand_in(
        self, author: str, detours: int, build_seconds: int = 2, flaw: Flaw = "none"
    ) -> HandIn:
        label = f"{author}-{len(self.hand_ins_of(author)) + 1}"
        is_good = flaw not in ("does-not-build", "babbles")
        hand_in = HandIn(author, label, detours, build_seconds, flaw, is_good)
        self.hand_ins.append(hand_in)
        folder = self.folder_of(hand_in)
        folder.mkdir(parents=True)
        shutil.copy(RACER, folder)
        source = "missing.sh" if flaw == "does-not-build" else RACER.name
        (folder / "build.sh").write_text(f"sleep {build_seconds}\ncp {source} built.sh || exit 1\n")
        return hand_in

    def hand_ins_of(self, author: str) -> list[HandIn]:
        return [hand_in for hand_in in self.hand_ins if hand_in.author == author]

    def folder_of(self, hand_in: HandIn) -> Path:
        return self.deployment.folder / "bots" / hand_in.label

    def output_of(self, hand_in: HandIn) -> str:
        return self.deployment.log_file(hand_in.label).read_text()

    def are_all_acknowledged(self) -> bool:
        return all(hand_in.number for hand_in in self.hand_ins)

    def advance(self) -> None:
        busy_authors = set()
        for hand_in in self.hand_ins:
            if hand_in.number is None and hand_in.author not in busy_authors:
                busy_authors.add(hand_in.author)
                self.advance_hand_in(hand_in)

    def advance_hand_in(self, hand_in: HandIn) -> None:
        if hand_in.adapter is None:
            hand_in.first_tried_at = time.time()
            self.upload(hand_in)
            return
        # This comes before the output is read, so that an adapter's last words are not missed.
        has_exited = hand_in.adapter.poll() is not None
        if stored := re.search(r"Version (\d+) is stored", self.output_of(hand_in)):
            hand_in.number = int(stored[1])
            hand_in.acknowledged_at = time.time()
        elif has_exited and time.time() > hand_in.last_tried_at + RETRY_SECONDS:
            self.upload(hand_in)

    def upload(self, hand_in: HandIn) -> None:
        command = self.deployment.adapter_command("pentago", hand_in.author)
        command += ["--submit", str(self.folder_of(hand_in)), "--build", hand_in.build_command()]
        command += ["--", "sh", "built.sh", hand_in.label, str(hand_in.detours), hand_in.flaw]
        hand_in.last_tried_at = time.time()
        hand_in.adapter = self.deployment.spawn(hand_in.label, command)
