"""The referee of chess. To the engines it is a UCI interface, and python-chess knows the rules."""

import json
import random

import chess
from picture import as_frame, as_lines

SEATS = (0, 1)


def write_step(**step: object) -> None:
    print(json.dumps(step), flush=True)


def read_replies(banks: list[int]) -> dict[int, str]:
    """Gives each seat's last line, and notes its time in `banks`."""
    lines = {}
    for seat, reply in json.loads(input())["replies"].items():
        banks[int(seat)] = reply["bank"]
        lines[int(seat)] = reply["lines"][-1]
    return lines


def tell_both(commands: list[str], answer: str, banks: list[int]) -> None:
    write_step(
        send={seat: commands for seat in SEATS},
        ask={seat: {"until": answer, "last": True} for seat in SEATS},
        hint={seat: [f"Type {answer}"] for seat in SEATS},
    )
    read_replies(banks)


def parse_move(board: chess.Board, line: str) -> chess.Move:
    words = line.lower().split()
    try:
        move = board.parse_uci(words[1])
    except (IndexError, chess.InvalidMoveError):
        raise ValueError(
            "write a move as in: bestmove e2e4, or bestmove e7e8q to promote"
        ) from None
    except chess.IllegalMoveError:
        raise ValueError(f"{words[1]} is not legal in {board.fen()}") from None
    if move == chess.Move.null():
        raise ValueError("a player may not pass")
    return move


def read_move(board: chess.Board, seat: int, banks: list[int]) -> chess.Move:
    while True:
        line = read_replies(banks)[seat]
        try:
            return parse_move(board, line)
        except ValueError as mistake:
            write_step(reject={seat: str(mistake)})


def search_commands(board: chess.Board, banks: list[int]) -> list[str]:
    position = "position startpos"
    if board.move_stack:
        position += " moves " + " ".join(move.uci() for move in board.move_stack)
    # Some engines take a time of 0 to mean that there is no clock.
    return [position, f"go wtime {max(banks[0], 1)} btime {max(banks[1], 1)}"]


def play(board: chess.Board, move: chess.Move) -> str:
    """Makes the move, and gives it as a score sheet has it."""
    dots = "." if board.turn == chess.WHITE else "..."
    written = f"{board.fullmove_number}{dots} {board.san(move)}"
    board.push(move)
    return written


def ending(board: chess.Board, players: list[str]) -> dict[str, object] | None:
    if board.is_checkmate():
        winner = 1 if board.turn == chess.WHITE else 0
        return {
            "scores": [1 - winner, winner],
            "reason": "checkmate",
            "text": f"{players[winner]} gives checkmate",
        }
    # UCI has no way to claim a draw, so the referee claims it.
    draws = [
        (board.is_stalemate(), "stalemate", "the side to move has no legal move"),
        (
            board.is_insufficient_material(),
            "insufficient-material",
            "neither side can give checkmate",
        ),
        (board.is_repetition(3), "repetition", "the same position has come up three times"),
        (
            board.is_fifty_moves(),
            "fifty-moves",
            "fifty moves have gone by without a capture or a pawn's move",
        ),
    ]
    for applies, reason, text in draws:
        if applies:
            return {"scores": [0.5, 0.5], "reason": reason, "text": text}
    return None


def random_opening(half_moves: int, seed: str) -> list[chess.Move]:
    chance = random.Random(seed)
    board = chess.Board()
    while len(board.move_stack) < half_moves:
        board.push(chance.choice(sorted(board.legal_moves, key=chess.Move.uci)))
        if board.is_game_over():
            board.reset()
    return board.move_stack


def main() -> None:
    opening = json.loads(input())
    players = opening["players"]
    banks = [opening["time"], opening["time"]]
    tell_both(["uci"], "uciok", banks)
    tell_both(["ucinewgame", "isready"], "readyok", banks)

    board = chess.Board()
    log = [f"{players[0]} has White, and {players[1]} has Black"]
    for move in random_opening(opening["settings"]["opening"], opening["seed"]):
        log.append(f"{play(board, move)} (random opening)")
    while (end := ending(board, players)) is None:
        seat = 0 if board.turn == chess.WHITE else 1
        advice = f"You have {chess.COLOR_NAMES[board.turn]}. Type a move as in: bestmove {next(iter(board.legal_moves))}"
        write_step(
            send={seat: search_commands(board, banks)},
            ask={seat: {"until": "bestmove", "last": True}},
            hint={seat: [*as_lines(board), advice]},
            log=log,
            frames=[as_frame(board)],
        )
        log = [play(board, read_move(board, seat, banks))]
    write_step(end={**end, "roles": ["white", "black"]}, log=log, frames=[as_frame(board)])


if __name__ == "__main__":
    try:
        main()
    except EOFError:
        pass  # Matchline has ended the match, for example by a timeout.
