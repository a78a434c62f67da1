"""A bot for Connect Four that looks one move ahead for each side.

With --random it plays any open column.
"""

import json
import os
import random
import sys

Stones = set[tuple[int, int]]


def makes_four(stones: Stones, x: int, y: int) -> bool:
    for dx, dy in [(1, 0), (0, 1), (1, 1), (1, -1)]:
        ahead = behind = 1
        while (x + ahead * dx, y + ahead * dy) in stones:
            ahead += 1
        while (x - behind * dx, y - behind * dy) in stones:
            behind += 1
        if ahead + behind > 4:
            return True
    return False


class Match:
    def __init__(self, width: int, height: int) -> None:
        self.width = width
        self.height = height
        self.filled = [0] * width
        self.mine: Stones = set()
        self.theirs: Stones = set()

    def drop(self, stones: Stones, x: int) -> None:
        stones.add((x, self.filled[x]))
        self.filled[x] += 1

    def score(self, x: int) -> float:
        y = self.filled[x]
        if makes_four(self.mine, x, y):
            return 1000
        if makes_four(self.theirs, x, y):
            return 100
        if y + 1 < self.height and makes_four(self.theirs, x, y + 1):
            return -100
        return random.uniform(0, 2) - abs(x - (self.width - 1) / 2)

    def move(self) -> None:
        open_columns = [x for x in range(self.width) if self.filled[x] < self.height]
        if "--random" in sys.argv:
            choice = random.choice(open_columns)
        else:
            choice = max(open_columns, key=self.score)
        self.drop(self.mine, choice)
        print(choice + 1, flush=True)


def seed_randomness() -> None:
    """In local play, a house bot plays many matches, and each has its seed in the match file."""
    seed = os.environ.get("MATCHLINE_SEED")
    if path := os.environ.get("MATCHLINE_MATCH"):
        with open(path) as file:
            seed = json.load(file).get("house_seed", seed)
    random.seed(seed)


def main() -> None:
    for line in sys.stdin:
        numbers = [int(word) for word in line.split()]
        if len(numbers) == 3:
            width, height, seat = numbers
            seed_randomness()
            current = Match(width, height)
            if seat == 1:
                continue
        else:
            current.drop(current.theirs, numbers[0] - 1)
        current.move()


if __name__ == "__main__":
    main()
