"""A UCI engine that plays random legal moves."""

import json
import os
import random
import sys

import chess


def seed_randomness() -> None:
    """In local play, one process plays many matches, and each has its seed in the match file."""
    seed = os.environ.get("MATCHLINE_SEED")
    if path := os.environ.get("MATCHLINE_MATCH"):
        with open(path) as file:
            seed = json.load(file).get("house_seed", seed)
    random.seed(seed)


def main() -> None:
    board = chess.Board()
    for line in sys.stdin:
        match line.split():
            case ["uci"]:
                print("id name Random\nuciok", flush=True)
            case ["isready"]:
                print("readyok", flush=True)
            case ["position", "startpos", "moves", *moves]:
                for move in moves[len(board.move_stack) :]:
                    board.push_uci(move)
            case ["ucinewgame"]:
                board.reset()
                seed_randomness()
            case ["go", *_]:
                print("bestmove", random.choice(list(board.legal_moves)), flush=True)


if __name__ == "__main__":
    main()
