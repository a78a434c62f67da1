"""The rules. For each line of JSON that it reads, a referee prints one: a step.

Matchline keeps the clocks, and ends the match when a seat times out or drops.
"""

import json
import random


def say(**step: object) -> None:
    print(json.dumps(step), flush=True)


def hear_move(seat: str, most: int) -> int:
    """Rejects replies until one is legal. A bot loses by its first, and a person tries again."""
    while True:
        reply = json.loads(input())["replies"][seat]["lines"][0]
        if reply in [str(count) for count in range(1, most + 1)]:
            return int(reply)
        say(reject={seat: f"take from 1 to {most} stones"})


def main() -> None:
    opening = json.loads(input())
    names = opening["players"]
    # All that is random comes from the seed, so that a match can be refereed again.
    stones = random.Random(opening["seed"]).randint(15, 30)
    mover = 0
    news = f"the pile has {stones} stones"
    while True:
        seat = str(mover)
        most = min(stones, opening["settings"]["most"])
        say(
            send={seat: [f"{stones} {most}"]},
            ask={seat: {}},
            hint={seat: [f"The pile has {stones}. How many do you take?"]},
            choices={seat: [str(count) for count in range(1, most + 1)]},
            log=[news],
            frames=[{"text": "o " * stones}],
        )
        taken = hear_move(seat, most)
        stones -= taken
        news = f"{names[mover]} takes {taken}"
        if stones == 0:
            break
        mover = 1 - mover
    say(
        log=[news],
        frames=[{"text": "(no stones)"}],
        end={
            "scores": [1, 0] if mover == 0 else [0, 1],
            "reason": "last-stone",
            "text": f"{names[mover]} took the last stone",
        },
    )


main()
