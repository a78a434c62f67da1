"""A GTP engine that plays random legal moves, but does not fill its own eyes."""

import os
import random
import sys

from board import BLACK, WHITE, Board

STONES = {"black": BLACK, "white": WHITE}


def play_at_random(board: Board, colour: str) -> str:
    for point in random.sample(range(len(board.cells)), len(board.cells)):
        if all(board.cells[neighbour] == colour for neighbour in board.neighbours(point)):
            continue
        try:
            board.play(colour, point)
        except ValueError:
            continue
        return board.vertex(point)
    return "pass"


def main() -> None:
    random.seed(os.environ.get("MATCHLINE_SEED"))
    board = Board(9)
    for line in sys.stdin:
        response = "="
        match line.split():
            case ["boardsize", size]:
                board = Board(int(size))
            case ["clear_board"]:
                board = Board(board.size)
            case ["komi", _] | ["play", _, "PASS"]:
                pass
            case ["play", colour, vertex]:
                board.play(STONES[colour], board.points[vertex])
            case ["genmove", colour]:
                response = "= " + play_at_random(board, STONES[colour])
            case ["final_status_list", "dead"]:
                pass  # It has captured all that it can before it passes.
            case _:
                response = "? unknown command"
        print(response, end="\n\n", flush=True)


if __name__ == "__main__":
    main()
