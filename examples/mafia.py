#!/usr/bin/env python3
"""A Mafia bot that votes for, and by night names, a random player who is not on its side as far as it knows.

matchline-adapter mafia --vs house -- python3 examples/mafia.py
"""

import random
import re
import sys
from collections.abc import Iterator


def blocks() -> Iterator[list[str]]:
    """A block is any number of lines, and then a blank one."""
    block: list[str] = []
    for line in sys.stdin:
        if line.strip():
            block.append(line.strip())
        else:
            yield block
            block = []


def main() -> None:
    wake_ups = blocks()
    own, *players = next(wake_ups)  # this first block gets no answer
    targets = set(players) - {own}
    for block in wake_ups:
        text = "\n".join(block)
        if "Your allies are:" in block:
            targets -= set(block)
        targets -= set(
            re.findall(r"^(?:The town has killed|Last night,) ([\w.-]+)", text, re.MULTILINE)
        )
        target = random.choice(sorted(targets) or ["no one"])
        if text.startswith("Dawn"):
            print("vote", target, flush=True)
        else:
            print(target if text.startswith("It is night") else "", flush=True)


if __name__ == "__main__":
    main()
