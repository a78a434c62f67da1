"""A UCI engine that plays random legal moves."""

import os
import random
import sys

import chess


def main() -> None:
    random.seed(os.environ.get("MATCHLINE_SEED"))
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
            case ["go", *_]:
                print("bestmove", random.choice(list(board.legal_moves)), flush=True)


if __name__ == "__main__":
    main()
