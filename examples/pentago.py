#!/usr/bin/env python3
"""A Pentago bot that plays a random legal move.

matchline-adapter pentago --vs house-random -- python3 examples/pentago.py
"""

import random
import sys


def choose(rows: list[str]) -> tuple[int, int, int, int]:
    """Returns x, y, quadrant and direction. Make this smarter."""
    empty = [(x, y) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell == "-"]
    x, y = random.choice(empty)
    return x, y, random.randrange(4), random.randrange(2)


def main() -> None:
    _width, height, _seat = (int(input()) for _ in range(3))
    while _turn := sys.stdin.readline():
        _milliseconds_left = int(input())
        rows = [input() for _ in range(height)]
        print(*choose(rows), flush=True)  # without the flush, the referee never sees the move


if __name__ == "__main__":
    main()
