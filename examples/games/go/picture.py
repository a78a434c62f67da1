"""Draws a position."""

from board import BLACK, COLUMNS, WHITE, Board


def as_lines(board: Board) -> list[str]:
    size = board.size
    rows = [
        f"{row + 1:>2} " + " ".join(board.cells[row * size : (row + 1) * size])
        for row in reversed(range(size))
    ]
    return [*rows, "   " + " ".join(COLUMNS[:size])]


def centre(board: Board, point: int) -> str:
    row, column = divmod(point, board.size)
    return f"{column + 1} {board.size - row}"


def as_svg(board: Board, last_move: int | None) -> str:
    size = board.size
    grid = "".join(f"M1 {line}H{size}M{line} 1V{size}" for line in range(1, size + 1))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {size + 1} {size + 1}" stroke-linecap="round">',
        f'<rect width="{size + 1}" height="{size + 1}" fill="#dcb35c"/>',
        f'<path d="{grid}" stroke="black" stroke-width="0.03"/>',
    ]
    # A line of no length with round ends is a disc, in a fifth of the bytes of a <circle>.
    for colour, paint in [(BLACK, "black"), (WHITE, "white")]:
        stones = "".join(
            f"M{centre(board, point)}h0" for point, cell in enumerate(board.cells) if cell == colour
        )
        parts.append(f'<path d="{stones}" stroke="{paint}" stroke-width="0.94"/>')
    if last_move is not None:
        parts.append(
            f'<path d="M{centre(board, last_move)}h0" stroke="#e4452f" stroke-width="0.3"/>'
        )
    return "".join(parts) + "</svg>"


def as_frame(board: Board, last_move: int | None = None) -> dict[str, str]:
    return {"text": "\n".join(as_lines(board)), "svg": as_svg(board, last_move)}
