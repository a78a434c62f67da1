"""Plays every OpenSpiel game for two or more players with random bots, through `matchline play`."""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

import pyspiel  # type: ignore[import-not-found]

FOLDER = Path(__file__).resolve().parent
# These have no default for two players. Most of them wrap another game.
WITH_PARAMETERS = {
    "add_noise": "add_noise(game=tic_tac_toe(),epsilon=0.1)",
    "cached_tree": "cached_tree(game=tic_tac_toe())",
    "misere": "misere(game=tic_tac_toe())",
    "normal_form_extensive_game": "normal_form_extensive_game(game=kuhn_poker())",
    "pathfinding": "pathfinding(grid=aA..Bb)",
    "repeated_game": "repeated_game(stage_game=matrix_rps(),num_repetitions=10)",
    "repeated_poker": (
        "repeated_poker(universal_poker_game_string=universal_poker(),max_num_hands=3,reset_stacks=True,"
        "rotate_dealer=True)"
    ),
    "restricted_nash_response": "restricted_nash_response(game=kuhn_poker())",
    "start_at": "start_at(game=tic_tac_toe(),history=4;0)",
    "turn_based_simultaneous_game": "turn_based_simultaneous_game(game=goofspiel())",
    "zerosum": "zerosum(game=matrix_pd())",
}


def usual_seats(game_type: Any) -> int:
    specification = game_type.parameter_specification
    return max(int(specification.get("players", 0)), int(game_type.min_num_players), 2)


def failure(spiel: str, seats: int, seed: int) -> str | None:
    """Says why a match did not finish, if it did not."""
    words = ["matchline", "play", str(FOLDER), "--json", f"--seed={seed}", f"--set=spiel={spiel}"]
    for seat in range(seats):
        words += [f"random-{seat}", "house-random"]
    run = subprocess.run(words, capture_output=True, text=True, check=False)
    if run.stdout and json.loads(run.stdout)["reason"] == "game-over":
        return None
    text = json.loads(run.stdout)["text"] if run.stdout else ""
    return " ".join(f"{text} {run.stderr}".split())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--seeds", type=int, default=1, help="how many matches to play of each game"
    )
    seeds = parser.parse_args().seeds
    game_types = [
        game_type for game_type in pyspiel.registered_games() if game_type.max_num_players >= 2
    ]
    finished = 0
    for game_type in game_types:
        spiel = WITH_PARAMETERS.get(game_type.short_name, game_type.short_name)
        failures = (failure(spiel, usual_seats(game_type), seed) for seed in range(1, seeds + 1))
        why = next(filter(None, failures), None)
        print(f"{spiel}: {why or 'finished'}", flush=True)
        if why is None:
            finished += 1
    print(f"{finished} of {len(game_types)} games finished every match")


if __name__ == "__main__":
    main()
