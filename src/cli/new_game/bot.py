"""A bot. It plays as well as can be, or with --random, any legal move."""

import os
import random
import sys

# Matchline gives a house bot a seed, so that it can play the same match again.
random.seed(os.environ.get("MATCHLINE_SEED"))

for line in sys.stdin:
    stones, most = map(int, line.split())
    winning_move = stones % (most + 1)
    if winning_move == 0 or "--random" in sys.argv:
        print(random.randint(1, most), flush=True)
    else:
        print(winning_move, flush=True)
