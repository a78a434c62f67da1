#!/usr/bin/env python3
"""A Tankode bot that turns until it sees an enemy, and then drives at it, firing.

matchline-adapter tankode --vs house-random -- python3 examples/tankode.py
"""

from __future__ import annotations

import sys
from fractions import Fraction


def reading(field: str) -> Fraction | None:
    return None if field == "-" else Fraction(field)


def choose(speed: Fraction, enemy: Fraction | None, ticks_unseen: int) -> str:
    """Returns accel, body, turret, radar and shoot. Make this smarter."""
    brake = -1 if speed > 0 else 0
    if enemy is not None:
        return f"{1 if enemy > 2 else brake} 0 0 0 1"
    if ticks_unseen % 600 > 480:  # two turns have shown nothing, so look from somewhere else
        return f"{1 if speed < 0.5 else 0} 0 0 0 0"
    return f"{brake} 1 0 0 0"


def main() -> None:
    print("example #ffb300 #6d4c00 #ffe082 #fff176 #ffffff #ffb300", flush=True)
    ticks_unseen = 0
    for line in sys.stdin:
        if not line.strip() or line.startswith("0/1"):  # the battle is over, or this tank is
            break
        _life, speed, enemy, _wall = line.split()
        ticks_unseen = ticks_unseen + 1 if enemy == "-" else 0
        print(choose(Fraction(speed), reading(enemy), ticks_unseen), flush=True)


if __name__ == "__main__":
    main()
