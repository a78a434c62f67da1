"""The referee of Connect Four.

It reads one line of JSON from Matchline, and answers with one step.
"""

import json

MARKS = "xo"
COLOURS = {"x": "#e4452f", "o": "#f6c930", ".": "#ffffff"}

# board[column][row], with row 0 at the bottom. A cell is "x", "o" or ".".
Board = list[list[str]]


def write_step(**step: object) -> None:
    print(json.dumps(step), flush=True)


def is_in_four(board: Board, x: int, y: int) -> bool:
    """Whether the stone in this cell is one of four in a row."""

    def run_length(dx: int, dy: int) -> int:
        n = 1
        while 0 <= x + n * dx < len(board) and 0 <= y + n * dy < len(board[0]):
            if board[x + n * dx][y + n * dy] != board[x][y]:
                break
            n += 1
        return n

    directions = [(1, 0), (0, 1), (1, 1), (1, -1)]
    return any(run_length(dx, dy) + run_length(-dx, -dy) > 4 for dx, dy in directions)


def as_lines(board: Board) -> list[str]:
    rows = ["".join(f"{column[y]:>3}" for column in board) for y in reversed(range(len(board[0])))]
    numbers = "".join(f"{x + 1:>3}" for x in range(len(board)))
    return [*rows, numbers]


def as_frame(board: Board) -> dict[str, str]:
    width = len(board)
    height = len(board[0])
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">'
    svg += f'<rect width="{width}" height="{height}" rx="0.2" fill="#2456b3"/>'
    for x, column in enumerate(board):
        for y, cell in enumerate(column):
            svg += (
                f'<circle cx="{x + 0.5}" cy="{height - y - 0.5}" r="0.4" fill="{COLOURS[cell]}"/>'
            )
        # On the site, a click on this area chooses the column.
        svg += f'<rect data-choice="{x + 1}" x="{x}" width="1" height="{height}" fill="none"/>'
    return {"text": "\n".join(as_lines(board)), "svg": svg + "</svg>"}


def read_column(board: Board, seat: int) -> int:
    """Rejects replies until one is legal. Only a person gets to try again: a bot has lost."""
    columns = {str(x + 1): x for x in range(len(board))}
    while True:
        reply = json.loads(input())["replies"][str(seat)]["lines"][0]
        if reply not in columns:
            write_step(reject={seat: f"a move is the number of a column, from 1 to {len(board)}"})
        elif "." not in board[columns[reply]]:
            write_step(reject={seat: f"column {reply} is full"})
        else:
            return columns[reply]


def referee_match() -> None:
    opening = json.loads(input())
    # In a long local series nobody watches, and drawing would take most of the time.
    is_watched = opening.get("frames", True)
    players = opening["players"]
    width = opening["settings"]["width"]
    height = opening["settings"]["height"]
    board = [["."] * height for _ in range(width)]
    send = {seat: [f"{width} {height} {seat}"] for seat in (0, 1)}
    log = [f"{players[0]} is red, and {players[1]} is yellow"]

    for turn in range(width * height):
        seat = turn % 2
        if is_watched:
            write_step(
                send=send,
                ask={seat: {}},
                hint={seat: [*as_lines(board), f"You are {MARKS[seat]}. Choose a column."]},
                choices={seat: [str(x + 1) for x in range(width) if "." in board[x]]},
                log=log,
                frames=[as_frame(board)],
            )
        else:
            write_step(send=send, ask={seat: {}})

        x = read_column(board, seat)
        y = board[x].index(".")
        board[x][y] = MARKS[seat]
        send = {1 - seat: [str(x + 1)]}
        log = [f"{players[seat]} drops a stone in column {x + 1}"]
        if is_in_four(board, x, y):
            end = {
                "scores": [1 - seat, seat],
                "reason": "four-in-a-row",
                "text": f"{players[seat]} has four in a row",
            }
            break
    else:
        end = {"scores": [0, 0], "reason": "board-full", "text": "the board is full"}
    write_step(
        end=end, hint={0: as_lines(board), 1: as_lines(board)}, log=log, frames=[as_frame(board)]
    )


if __name__ == "__main__":
    try:
        while True:
            referee_match()
    except EOFError:
        pass  # Matchline has no more matches for this process.
