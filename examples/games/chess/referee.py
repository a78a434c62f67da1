"""The referee of chess. To the engines it is a UCI interface, and python-chess knows the rules."""

import json
import random
from collections import Counter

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


class Game:
    """A board, with what would take long to work out from it again after every move."""

    def __init__(self, players: list[str], is_watched: bool) -> None:
        self.board = chess.Board()
        self.is_watched = is_watched
        # The UCI command that sets up the board.
        self.position = "position startpos"
        # How often each set of squares has been occupied. Only these can be repetitions.
        self.occupations = Counter([self.board.occupied])
        self.log = [f"{players[0]} has White, and {players[1]} has Black"]

    def play(self, move: chess.Move, remark: str = "") -> None:
        board = self.board
        if self.is_watched:
            dots = "." if board.turn == chess.WHITE else "..."
            self.log.append(f"{board.fullmove_number}{dots} {board.san(move)}{remark}")
        self.position += f" {move}" if board.move_stack else f" moves {move}"
        board.push(move)
        self.occupations[board.occupied] += 1

    def is_repeated(self) -> bool:
        return self.occupations[self.board.occupied] >= 3 and self.board.is_repetition(3)

    def show(self) -> dict[str, object]:
        """The part of a step that is for spectators."""
        if not self.is_watched:
            return {}
        log, self.log = self.log, []
        return {"log": log, "frames": [as_frame(self.board)]}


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
    if not move:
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


def draw(reason: str, text: str) -> dict[str, object]:
    return {"scores": [0.5, 0.5], "reason": reason, "text": text}


def ending(game: Game, players: list[str]) -> dict[str, object] | None:
    board = game.board
    if not any(board.generate_legal_moves()):
        if not board.is_check():
            return draw("stalemate", "the side to move has no legal move")
        winner = 1 if board.turn == chess.WHITE else 0
        return {
            "scores": [1 - winner, winner],
            "reason": "checkmate",
            "text": f"{players[winner]} gives checkmate",
        }
    # UCI has no way to claim a draw, so the referee claims it.
    if board.is_insufficient_material():
        return draw("insufficient-material", "neither side can give checkmate")
    if game.is_repeated():
        return draw("repetition", "the same position has come up three times")
    if board.is_fifty_moves():
        return draw("fifty-moves", "fifty moves have gone by without a capture or a pawn's move")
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
        text += f", but {players[opponent]} has too little material to give checkmate"
        return {**draw(reason, text), "pardon": losers}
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


def ask_for_move(game: Game, banks: list[int]) -> chess.Move:
    board = game.board
    seat = COLOURS.index(board.turn)
    # Some engines take a time of 0 to mean that there is no clock.
    search = f"go wtime {max(banks[0], 1)} btime {max(banks[1], 1)}"
    shown = game.show()
    if game.is_watched:
        example = next(iter(board.legal_moves))
        advice = f"You have {chess.COLOR_NAMES[board.turn]}. Type a move as in: bestmove {example}"
        shown["hint"] = {seat: [*as_lines(board), advice]}
    write_step(
        send={seat: [game.position, search]},
        ask={seat: {"until": "bestmove", "last": True}},
        **shown,
    )
    return read_move(board, seat, banks)


def referee_match() -> None:
    opening = json.loads(input())
    players = opening["players"]
    banks = [opening["time"], opening["time"]]
    game = Game(players, is_watched=opening.get("frames", True))
    try:
        shake_hands(banks)
        for move in random_opening(opening["settings"]["opening"], opening["seed"]):
            game.play(move, " (random opening)")
        while (end := ending(game, players)) is None:
            game.play(ask_for_move(game, banks))
    except Forfeit as forfeit:
        end = ending_by_fault(game.board, players, forfeit)
    write_step(end={**end, "roles": ["white", "black"]}, **game.show())


if __name__ == "__main__":
    try:
        while True:
            referee_match()
    except EOFError:
        pass  # Matchline has no more matches for this process.
