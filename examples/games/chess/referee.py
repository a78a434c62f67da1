"""The referee of chess. To the engines it is a UCI interface, and python-chess knows the rules."""

import json
import random

import chess
from picture import as_frame, as_lines

SEATS = (0, 1)
COLOURS = (chess.WHITE, chess.BLACK)
FAULT_PHRASES = {
    "timeout": "ran out of time",
    "disconnect": "disconnected",
    "resign": "resigned",
    "bad-reply": "sent a reply that is too long or is not text",
    "illegal-move": "made an illegal move",
}


class Forfeit(Exception):
    """Play stops, because one seat or both are at fault."""

    def __init__(self, faults: dict[int, str]) -> None:
        self.faults = faults
        # Why the referee rejected the move, if that was the fault.
        self.mistake = ""


def write_step(**step: object) -> None:
    print(json.dumps(step), flush=True)


def read_replies(banks: list[int]) -> dict[int, str]:
    """Gives each seat's last line, and notes its time in `banks`. Any fault raises `Forfeit`."""
    replies = {int(seat): reply for seat, reply in json.loads(input())["replies"].items()}
    if faults := {seat: reply["fault"] for seat, reply in replies.items() if "fault" in reply}:
        raise Forfeit(faults)
    for seat, reply in replies.items():
        banks[seat] = reply["bank"]
    return {seat: reply["lines"][-1] for seat, reply in replies.items()}


def shake_hands(banks: list[int]) -> None:
    """Asks for one reply to all three commands, since only a first reply gets `startup` time."""
    write_step(
        send={seat: ["uci", "ucinewgame", "isready"] for seat in SEATS},
        ask={seat: {"until": "readyok", "last": True} for seat in SEATS},
        hint={seat: ["Type readyok"] for seat in SEATS},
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
    why = ""
    while True:
        try:
            return parse_move(board, read_replies(banks)[seat])
        except ValueError as mistake:
            why = str(mistake)
            write_step(reject={seat: why})
        except Forfeit as forfeit:
            forfeit.mistake = why
            raise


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


def ending_by_fault(board: chess.Board, players: list[str], forfeit: Forfeit) -> dict[str, object]:
    faults = forfeit.faults
    # Matchline reports a fault, such as resigning out of turn, only once the round is over. A
    # timeout ends the round, so the other seat's fault came first and has already lost the game.
    has_other_fault = any(fault != "timeout" for fault in faults.values())
    pardoned = [seat for seat, fault in faults.items() if fault == "timeout" and has_other_fault]
    losers = [seat for seat in faults if seat not in pardoned]
    reason = faults[losers[0]]
    text = ", and ".join(f"{players[seat]} {FAULT_PHRASES[faults[seat]]}" for seat in losers)
    opponent = 1 - losers[0]
    if reason == "timeout" and board.has_insufficient_material(COLOURS[opponent]):
        return {
            "scores": [0.5, 0.5],
            "reason": reason,
            "text": f"{text}, but {players[opponent]} has too little material to give checkmate",
            "pardon": losers,
        }
    if reason == "illegal-move":
        text += f": {forfeit.mistake}"
    scores = [0 if seat in losers else 1 for seat in SEATS]
    return {"scores": scores, "reason": reason, "text": text, "pardon": pardoned}


def random_opening(half_moves: int, seed: str) -> list[chess.Move]:
    chance = random.Random(seed)
    board = chess.Board()
    while len(board.move_stack) < half_moves:
        board.push(chance.choice(sorted(board.legal_moves, key=chess.Move.uci)))
        if board.is_game_over():
            board.reset()
    return board.move_stack


def ask_for_move(board: chess.Board, banks: list[int], log: list[str]) -> chess.Move:
    seat = COLOURS.index(board.turn)
    example = next(iter(board.legal_moves))
    advice = f"You have {chess.COLOR_NAMES[board.turn]}. Type a move as in: bestmove {example}"
    write_step(
        send={seat: search_commands(board, banks)},
        ask={seat: {"until": "bestmove", "last": True}},
        hint={seat: [*as_lines(board), advice]},
        log=log,
        frames=[as_frame(board)],
    )
    return read_move(board, seat, banks)


def main() -> None:
    opening = json.loads(input())
    players = opening["players"]
    banks = [opening["time"], opening["time"]]
    board = chess.Board()
    log = [f"{players[0]} has White, and {players[1]} has Black"]
    try:
        shake_hands(banks)
        for move in random_opening(opening["settings"]["opening"], opening["seed"]):
            log.append(f"{play(board, move)} (random opening)")
        while (end := ending(board, players)) is None:
            log = [play(board, ask_for_move(board, banks, log))]
    except Forfeit as forfeit:
        end = ending_by_fault(board, players, forfeit)
        log = []
    write_step(end={**end, "roles": ["white", "black"]}, log=log, frames=[as_frame(board)])


if __name__ == "__main__":
    try:
        main()
    except EOFError:
        pass  # Matchline has ended the match, for example because the server is stopping.
