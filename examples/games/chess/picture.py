"""Draws a position. chess.svg takes 30 kB for one, which is too much to record after every move."""

import chess

GLYPHS = {"k": "♚", "q": "♛", "r": "♜", "b": "♝", "n": "♞", "p": "♟"}
# Without it, some systems draw the pawn as an emoji, which is always black.
AS_TEXT = "\ufe0e"


def as_lines(board: chess.Board) -> list[str]:
    ranks = [f"{8 - index}  {rank}" for index, rank in enumerate(str(board).splitlines())]
    return [*ranks, "   a b c d e f g h"]


def corner(square: chess.Square) -> tuple[int, int]:
    return 10 * chess.square_file(square), 70 - 10 * chess.square_rank(square)


def as_svg(board: chess.Board) -> str:
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 80 80" font-size="9" text-anchor="middle">',
        '<pattern id="squares" width="20" height="20" patternUnits="userSpaceOnUse">',
        '<path d="M0 0h20v20H0z" fill="#e3c9a0"/><path d="M10 0h10v10H0v10h10z" fill="#a97c55"/></pattern>',
        '<rect width="80" height="80" fill="url(#squares)"/>',
    ]
    if board.move_stack:
        for square in (board.peek().from_square, board.peek().to_square):
            x, y = corner(square)
            parts.append(
                f'<rect x="{x}" y="{y}" width="10" height="10" fill="#9bc700" opacity="0.5"/>'
            )
    for colour, fill in [(chess.WHITE, "white"), (chess.BLACK, "black")]:
        parts.append(f'<g fill="{fill}" stroke="black" stroke-width="0.4" paint-order="stroke">')
        for square, piece in board.piece_map().items():
            if piece.color == colour:
                x, y = corner(square)
                parts.append(
                    f'<text x="{x + 5}" y="{y + 8}">{GLYPHS[piece.symbol().lower()]}{AS_TEXT}</text>'
                )
        parts.append("</g>")
    return "".join(parts) + "</svg>"


def as_frame(board: chess.Board) -> dict[str, str]:
    return {"text": "\n".join(as_lines(board)), "svg": as_svg(board)}
