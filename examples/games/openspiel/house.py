"""A bot that plays any OpenSpiel game, by choosing among the legal actions at random."""

import json
import os
import random
import sys


def main() -> None:
    random.seed(os.environ.get("MATCHLINE_SEED"))
    for line in sys.stdin:
        message = json.loads(line)
        if "legal" in message:
            print(random.choice(message["legal"]), flush=True)


if __name__ == "__main__":
    main()
