"""The referee of Go. To the engines it is a GTP controller."""

import json
from typing import Any

from board import BLACK, EMPTY, WHITE, Board
from picture import as_frame, as_lines

SEATS = (0, 1)
STONES = (BLACK, WHITE)
COLOURS = ("black", "white")
MOVES_PER_POINT = 4
ACKNOWLEDGE = ["Type = and then an empty line."]
NOT_GTP = "a GTP response starts with = or ?, and ends with an empty line"


def write_step(**step: object) -> None:
    print(json.dumps(step), flush=True)


def objection(required: list[str], responses: list[str]) -> str | None:
    """What is wrong with responses of one line each, of which the first are to `required`."""
    if not all(response.startswith(("=", "?")) for response in responses):
        return NOT_GTP
    for command, response in zip(required, responses, strict=False):
        if response.startswith("?"):
            return f"an engine has to accept `{command}`"
    return None


class Resignation(Exception):
    def __init__(self, seat: int) -> None:
        self.seat = seat


class Match:
    def __init__(self, opening: dict[str, Any]) -> None:
        self.players: list[str] = opening["players"]
        self.komi: str = opening["settings"]["komi"]
        self.board = Board(opening["settings"]["size"])
        self.banks: list[int] = [opening["time"], opening["time"]]
        self.moves = 0
        # What spectators have yet to be told. It goes out with the next step.
        self.log = [f"{self.players[0]} has Black (X), and {self.players[1]} has White (O)"]
        self.frames = [as_frame(self.board)]

    def ask(self, seat: int, commands: list[str], shape: object, hint: list[str]) -> None:
        write_step(
            send={seat: commands},
            ask={seat: shape},
            hint={seat: hint},
            log=self.log,
            frames=self.frames,
        )
        self.log = []
        self.frames = []

    def read_lines(self, seat: int) -> list[str]:
        reply = json.loads(input())["replies"][str(seat)]
        self.banks[seat] = reply["bank"]
        return list(reply["lines"])

    def command(self, seat: int, command: str, hint: list[str]) -> str | None:
        """Gives the engine's result, or None if it answers with a failure."""
        self.ask(seat, [command], {"until": ""}, hint)
        return self.read_response(seat)

    def read_response(self, seat: int) -> str | None:
        while True:
            response = " ".join(self.read_lines(seat))
            if response.startswith("="):
                return response[1:].strip().upper()
            if response.startswith("?"):
                return None
            write_step(reject={seat: NOT_GTP})

    def reject(self, seat: int, why: str) -> str | None:
        """Only a person gets to answer again: a bot has lost."""
        write_step(reject={seat: why})
        return self.read_response(seat)

    def require(self, seat: int, command: str) -> None:
        result = self.command(seat, command, ACKNOWLEDGE)
        while result is None:
            result = self.reject(seat, f"an engine has to accept `{command}`")

    def set_up(self, seat: int) -> None:
        """Asks for one reply to all four commands, since only a first reply gets `startup` time."""
        required = [f"boardsize {self.board.size}", "clear_board", f"komi {self.komi}"]
        commands = [*required, f"time_settings {max(self.banks[seat] // 1000, 1)} 0 0"]
        self.ask(seat, commands, {"lines": len(commands)}, ["Type = on each of four lines."])
        while why := objection(required, self.read_lines(seat)):
            write_step(reject={seat: why})
        # The empty line that ends the last response is still unread.
        self.ask(seat, [], {"until": ""}, ["Type an empty line."])
        self.read_lines(seat)

    def ask_for_move(self, seat: int, is_cleanup: bool) -> str | None:
        colour = COLOURS[seat]
        self.command(seat, f"time_left {colour} {max(self.banks[seat] // 1000, 1)} 0", ACKNOWLEDGE)
        advice = f"You are {STONES[seat]}. Type = C3, = pass or = resign, and then an empty line."
        hint = [*as_lines(self.board), advice]
        if is_cleanup:
            vertex = self.command(seat, f"kgs-genmove_cleanup {colour}", hint)
            if vertex is not None:
                return vertex
        return self.command(seat, f"genmove {colour}", hint)

    def make_move(self, seat: int, vertex: str | None) -> str:
        """Gives the vertex that was played in the end, or PASS."""
        while vertex != "PASS":
            if vertex == "RESIGN":
                raise Resignation(seat)
            if vertex is None or vertex not in self.board.points:
                last = self.board.vertex(self.board.size**2 - 1)
                vertex = self.reject(
                    seat, f"answer with = and then a point from A1 to {last}, pass or resign"
                )
                continue
            try:
                self.board.play(STONES[seat], self.board.points[vertex])
                return vertex
            except ValueError as mistake:
                vertex = self.reject(seat, str(mistake))
        return "PASS"

    def play_until_two_passes(self, is_cleanup: bool) -> bool:
        """Gives False if the limit on moves comes first."""
        passes = 0
        while passes < 2:
            if self.moves == MOVES_PER_POINT * self.board.size**2:
                self.log.append(
                    f"the limit of {self.moves} moves is reached, and every stone counts as alive"
                )
                return False
            seat = self.moves % 2
            vertex = self.make_move(seat, self.ask_for_move(seat, is_cleanup))
            self.moves += 1
            passes = passes + 1 if vertex == "PASS" else 0
            deed = "passes" if vertex == "PASS" else f"plays {vertex}"
            self.log.append(f"{self.moves}. {self.players[seat]} {deed}")
            self.frames.append(as_frame(self.board, self.board.points.get(vertex)))
            self.require(1 - seat, f"play {COLOURS[seat]} {vertex}")
        return True

    def ask_for_dead_stones(self, seat: int) -> set[int] | None:
        """Gives None if the engine cannot say, or names anything but stones."""
        advice = (
            "Type = and every dead stone of either colour, as in = C3 C4, and then an empty line."
        )
        result = self.command(seat, "final_status_list dead", [*as_lines(self.board), advice])
        if result is None:
            return None
        stones = {
            vertex: point
            for vertex, point in self.board.points.items()
            if self.board.cells[point] != EMPTY
        }
        if not all(vertex in stones for vertex in result.split()):
            return None
        return {stones[vertex] for vertex in result.split()}

    def settle_dead_stones(self) -> None:
        dead = self.ask_for_dead_stones(0)
        if dead != self.ask_for_dead_stones(1) or dead is None:
            self.log.append(
                "the players do not agree on the dead stones, so they play on to capture them"
            )
            self.play_until_two_passes(is_cleanup=True)
        elif dead:
            self.log.append(
                "both players call these stones dead: "
                + " ".join(map(self.board.vertex, sorted(dead)))
            )
            self.board.remove(dead)
            self.frames.append(as_frame(self.board))

    def play(self) -> dict[str, object]:
        for seat in SEATS:
            self.set_up(seat)
        try:
            if self.play_until_two_passes(is_cleanup=False):
                self.settle_dead_stones()
        except Resignation as resignation:
            loser = resignation.seat
            return {
                "scores": [loser, 1 - loser],
                "reason": "resignation",
                "text": f"{self.players[loser]} resigns",
            }
        black = self.board.area(BLACK)
        white = self.board.area(WHITE) + float(self.komi)
        text = (
            f"{self.players[0]} (Black) has {black} points, "
            f"and {self.players[1]} (White) has {white:g} with komi"
        )
        return {"scores": [black, white], "reason": "score", "text": text}


def main() -> None:
    match = Match(json.loads(input()))
    end = match.play()
    write_step(end={**end, "roles": COLOURS}, log=match.log, frames=match.frames)


if __name__ == "__main__":
    try:
        main()
    except EOFError:
        pass  # Matchline has ended the match, for example by a timeout.
