"""Finds the processes that descend from this one, through Linux's /proc."""

import contextlib
import ctypes
import os
import textwrap
from dataclasses import dataclass
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36


@dataclass
class Process:
    id: int
    command: str

    def describe(self) -> str:
        try:
            waits_in = Path(f"/proc/{self.id}/wchan").read_text()
        except OSError:
            waits_in = "?"
        return f"`{textwrap.shorten(self.command, 60)}` (process {self.id}, waiting in {waits_in})"


def adopt_orphans() -> None:
    """Keeps a sandbox among our descendants if it outlives its worker."""
    arguments = [ctypes.c_ulong(value) for value in (1, 0, 0, 0)]
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, *arguments) != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def descendants(ancestor: int) -> list[Process]:
    """Leaves out zombies."""
    children: dict[int, list[Process]] = {}
    for folder in Path("/proc").glob("[0-9]*"):
        # A process can end while it is being read.
        with contextlib.suppress(OSError):
            state, parent = (folder / "stat").read_bytes().rpartition(b")")[2].split()[:2]
            if state != b"Z":
                children.setdefault(int(parent), []).append(Process(int(folder.name), ""))
    found = children.pop(ancestor, [])
    for process in found:
        found += children.pop(process.id, [])
        with contextlib.suppress(OSError):
            command = Path(f"/proc/{process.id}/cmdline").read_text(errors="replace")
            process.command = command.replace("\0", " ").strip()
    return found
