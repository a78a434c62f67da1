"""A bot for Connect Four that looks one move ahead for each side.

With --random it plays any open column.
"""

import os
import random
import sys

Stones = set[tuple[int, int]]


def makes_four(stones: Stones, x: int, y: int) -> bool:
    for dx, dy in [(1, 0), (0, 1), (1, 1), (1, -1)]:
        line = "".join(
            "#" if n == 0 or (x + n * dx, y + n * dy) in stones else "." for n in range(-3, 4)
        )
        if "####" in line:
            return True
    return False


def move_score(mine: Stones, theirs: Stones, x: int, y: int, width: int, height: int) -> float:
    if makes_four(mine, x, y):
        return 1000
    if makes_four(theirs, x, y):
        return 100
    if y + 1 < height and makes_four(theirs, x, y + 1):
        return -100
    return random.uniform(0, 2) - abs(x - (width - 1) / 2)


def main() -> None:
    random.seed(os.environ.get("MATCHLINE_SEED"))
    width, height, seat = map(int, input().split())
    filled = [0] * width
    mine: Stones = set()
    theirs: Stones = set()

    def drop(stones: Stones, x: int) -> None:
        stones.add((x, filled[x]))
        filled[x] += 1

    if seat == 1:
        drop(theirs, int(input()) - 1)
    while True:
        open_columns = [x for x in range(width) if filled[x] < height]
        if "--random" in sys.argv:
            choice = random.choice(open_columns)
        else:
            choice = max(
                open_columns, key=lambda x: move_score(mine, theirs, x, filled[x], width, height)
            )
        drop(mine, choice)
        print(choice + 1, flush=True)
        drop(theirs, int(input()) - 1)


if __name__ == "__main__":
    try:
        main()
    except EOFError:
        pass  # The match is over.
