"""Checks the example games. README.md says what it needs."""

import importlib
import json
import re
import subprocess
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import combinations, count
from pathlib import Path
from typing import Any

from check_rules import TO_A_LONE_BLACK_KING
from check_server import FOLDERS, GAMES, TIMEOUT_SECONDS, Client, Server, fields, running_server

HOLD_EM = (
    "universal_poker(betting=limit,numRounds=4,blind=2+1,raiseSize=2+2+4+4,firstPlayer=2+1+1+1,"
    "maxRaises=3+4+4+4,numSuits=4,numRanks=13,numHoleCards=2,numBoardCards=0+3+1+1)"
)
CARD = re.compile("[2-9TJQKA][cdhs]")
CALL = 1
SHORT_CLOCK = "time=500 delay=0"
FINISHED_TINY_BRIDGE = "start_at(game=tiny_bridge_4p(),history=0;5;14;27;1;0;0;0)"
TURN = ('{"observation"', '{"information_state"')


@dataclass
class PokerHand:
    seat_lines: list[list[str]]
    watched_lines: list[str]
    live_frames: list[Any]
    final_text: str


def run_game_check(folder: Path) -> subprocess.CompletedProcess[str]:
    words = ["matchline", "game", "check", str(folder)]
    return subprocess.run(
        words, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False
    )


def play_at_random(folder: Path, setting: str, seats: int) -> Any:
    words = ["matchline", "play", str(folder), "--json", "--seed=1", f"--set={setting}"]
    for seat in range(seats):
        words += [f"random-{seat}", "house-random"]
    run = subprocess.run(
        words, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False
    )
    assert run.stdout, run.stderr
    return json.loads(run.stdout)


class Folders(unittest.TestCase):
    def test_each_passes_game_check(self) -> None:
        self.assertEqual(
            [folder.name for folder in FOLDERS],
            ["chess", "connect-four", "go", "kaggle", "openspiel"],
        )
        with ThreadPoolExecutor() as pool:
            runs = list(pool.map(run_game_check, FOLDERS))
        for folder, run in zip(FOLDERS, runs, strict=True):
            with self.subTest(folder.name):
                self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
                self.assertNotIn("warning", (run.stdout + run.stderr).lower())

    def test_a_sound_engine_passes_the_check_of_a_bot(self) -> None:
        for game in ("chess", "go"):
            with self.subTest(game):
                folder = GAMES / game
                words = ["matchline", "check", str(folder), "--", "python3", f"{folder}/house.py"]
                run = subprocess.run(
                    words, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False
                )
                self.assertEqual(run.returncode, 0, run.stdout + run.stderr)


class OnAServer(unittest.TestCase):
    server: Server

    @classmethod
    def setUpClass(cls) -> None:
        cls.server = cls.enterClassContext(running_server())

    def connect(self, command: str) -> Client:
        return self.enterContext(closing(Client(self.server, command)))

    def test_stockfish_plays_itself(self) -> None:
        # The engine plans by the small bank. The long delay keeps a busy machine from costing it
        # the game.
        match, transcript = self.server.play_through_adapters(
            "chess", ["time=500", "delay=20000"], ["/usr/games/stockfish"]
        )
        self.assertEqual(match["faults"], [None, None], match)
        self.assertIn(
            match["reason"],
            ["checkmate", "stalemate", "insufficient-material", "repetition", "fifty-moves"],
        )
        self.assertIn("go wtime 500 btime 500", transcript)

    def test_gnugo_plays_itself(self) -> None:
        gnugo = ["/usr/games/gnugo", "--mode", "gtp", "--chinese-rules", "--positional-superko"]
        match, transcript = self.server.play_through_adapters(
            "go", ["size=7", "time=10000", "delay=20000"], gnugo
        )
        self.assertEqual(match["faults"], [None, None], match)
        self.assertIn(match["reason"], ["score", "resignation"])
        self.assertIn("time_settings 10 0 0", transcript)
        self.assertRegex(transcript, "time_left (black|white) 10 0")

    def test_a_kaggle_agent_gets_what_kaggle_would_give_it(self) -> None:
        agent = ["python3", f"{GAMES}/kaggle/agent.py", f"{GAMES}/kaggle/main.py"]
        match, _ = self.server.play_through_adapters("kaggle", [], agent)
        kaggle = importlib.import_module("kaggle_environments")
        env = kaggle.make("connectx")
        env.run([agent[-1]] * 2)
        self.assertEqual(match["scores"], [state.reward for state in env.state])
        seat = self.server.get(f"/api/matches/{match['match']}/seats/1")
        lines = [line for it in seat["exchanges"] if it["kind"] == "read" for line in it["lines"]]
        self.assertEqual(
            [json.loads(line)["observation"]["board"] for line in lines],
            [step[0].observation.board for step in env.steps if step[1].status == "ACTIVE"],
        )

    def test_kaggle_hides_hidden_fields_and_an_illegal_action_loses(self) -> None:
        seats, match = self.start_match("kaggle", "env=mab")
        observations = [json.loads(seat.wait_for("{"))["observation"] for seat in seats]
        self.assertEqual([it["agentIndex"] for it in observations], [0, 1])
        self.assertNotIn("thresholds", json.dumps(observations))
        seats[0].say("-1")
        seats[1].say("\n".join(["0"] * 3))
        stored = self.stored_match(seats, match)
        self.assertEqual(stored["faults"], ["illegal-move", None])
        self.assertEqual(stored["results"], ["loss", "win"])

    def start_match(self, game: str, settings: str, total: int = 2) -> tuple[list[Client], str]:
        seats = []
        for _ in range(total):
            seats.append(self.connect(f"@play {game} room=table seats={total} {settings}"))
            seats[-1].wait_for("@queued")
        starts = [fields(seat.wait_for("@start")) for seat in seats]
        self.assertEqual([int(start["seat"]) for start in starts], list(range(total)))
        return seats, starts[0]["match"]

    def stored_match(self, seats: list[Client], match: str) -> Any:
        for seat in seats:
            seat.wait_for("@end")
            seat.close()
        return self.server.get(f"/api/matches/{match}")

    def outlast_a_short_clock(self) -> None:
        """Waits until a clock twice as long as `SHORT_CLOCK` has run out, in another match."""
        silent = self.connect("@play connect-four vs=house seat=0 time=1000 delay=0 startup=0")
        self.assertEqual(fields(silent.wait_for("@end"))["fault"], "timeout")

    def test_a_chess_engine_may_load_at_isready(self) -> None:
        seats, match = self.start_match("chess", f"{SHORT_CLOCK} startup=300000")
        for seat in seats:
            seat.say("uciok")
        for seat in seats:
            seat.wait_for("isready")
        self.outlast_a_short_clock()
        seats[0].say("readyok\nbestmove f2f3\nbestmove g2g4")
        seats[1].say("readyok\nbestmove e7e5\nbestmove d8h4")
        self.assertEqual(self.stored_match(seats, match)["reason"], "checkmate")

    def test_a_go_engine_may_load_at_any_command_of_the_set_up(self) -> None:
        for answered, slow_command in enumerate(["boardsize", "clear_board", "komi", "time_set"]):
            with self.subTest(slow_command):
                seats, match = self.start_match("go", f"{SHORT_CLOCK} startup=300000")
                seats[1].say("\n".join(["=\n"] * 4))
                for _ in range(answered):
                    seats[0].say("=\n")
                seats[0].wait_for(slow_command)
                self.outlast_a_short_clock()
                # The rest of the set-up, then `time_left`, and then `genmove`.
                seats[0].say("=\n\n" * (4 - answered) + "=\n\n= resign\n")
                stored = self.stored_match(seats, match)
                self.assertEqual((stored["reason"], stored["faults"]), ("resignation", [None] * 2))

    def test_a_timeout_against_a_lone_king_is_stored_as_a_draw(self) -> None:
        for moves, faults, results in [
            (TO_A_LONE_BLACK_KING, ["timeout", None], ["draw", "draw"]),
            (f"{TO_A_LONE_BLACK_KING} a2a3", [None, "timeout"], ["win", "loss"]),
            (f"{TO_A_LONE_BLACK_KING} e2e5", ["illegal-move", None], ["loss", "win"]),
        ]:
            seats, match = self.start_match("chess", f"{SHORT_CLOCK} startup=300000")
            for number, seat in enumerate(seats):
                replies = [f"bestmove {move}" for move in moves.split()[number::2]]
                seat.say("\n".join(["uciok", "readyok", *replies]))
            stored = self.stored_match(seats, match)
            self.assertEqual((stored["faults"], stored["results"]), (faults, results))

    def test_resigning_out_of_turn_loses_at_chess(self) -> None:
        seats, match = self.start_match("chess", "")
        for seat in seats:
            seat.say("uciok\nreadyok")
        seats[0].wait_for("go ")
        seats[1].say("@resign")
        seats[1].wait_for("@out")
        seats[0].say("bestmove e2e4")
        stored = self.stored_match(seats, match)
        self.assertEqual((stored["reason"], stored["results"]), ("resign", ["win", "loss"]))

    def test_a_team_is_stored_as_winning_together(self) -> None:
        for spiel, seats, side_sizes in [
            ("cribbage", 4, {2}),
            ("misere(game=euchre())", 4, {2}),
            ("social_deduction(imposters=2)", 5, {2, 3}),
            ("tarok", 4, {3}),  # Random bots bid too high, so the three defenders win.
            (FINISHED_TINY_BRIDGE, 4, {2}),
        ]:
            with self.subTest(spiel):
                results = play_at_random(GAMES / "openspiel", f"spiel={spiel}", seats)["results"]
                self.assertEqual(set(results), {"win", "loss"})
                self.assertIn(results.count("win"), side_sizes)

    def test_a_fault_loses_for_the_team_and_wins_for_the_rest(self) -> None:
        for spiel, results in [
            ("cribbage", ["loss", "win", "loss", "win"]),
            ("hearts", ["loss", "win", "win", "win"]),
        ]:
            with self.subTest(spiel):
                seats, match = self.start_match("openspiel", f"spiel={spiel}", total=4)
                seats[0].wait_for('{"spiel"')
                seats[0].say("@resign")
                self.assertEqual(self.stored_match(seats, match)["results"], results)

    def start_openspiel(self, spiel: str, seed: int) -> tuple[list[Client], str]:
        return self.start_match("openspiel", f"spiel={spiel} seed={seed}")

    def live_frames(self, match: str, total: int) -> list[Any]:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while (answer := self.server.get(f"/api/matches/{match}/frames"))["total"] < total:
            self.assertLess(time.monotonic(), deadline, answer)
        self.assertTrue(answer["live"])
        return list(answer["frames"])

    def call_to_the_showdown(self, spiel: str, seed: int, order: list[int]) -> PokerHand:
        seats, match = self.start_openspiel(spiel, seed)
        spectator = self.connect(f"watch {match}")
        for turns, seat in enumerate(order, start=1):
            seats[seat].wait_for(*TURN)
            # The match cannot end while this seat has yet to answer. Each answer has all the frames
            # so far.
            live_frames = self.live_frames(match, turns)
            seats[seat].say(CALL)
        for client in seats:
            self.assertEqual(fields(client.wait_for("@end"))["reason"], "game-over")
        spectator.wait_for("@watched")
        for client in [*seats, spectator]:
            client.close()
        final_text = self.server.get(f"/api/matches/{match}/frames")["frames"][-1]["text"]
        return PokerHand([seat.heard for seat in seats], spectator.heard, live_frames, final_text)

    def test_hole_cards_are_seen_only_by_their_owner_until_the_end(self) -> None:
        hand = self.call_to_the_showdown(HOLD_EM, seed=1, order=[1, 0] + [0, 1] * 3)
        holes = [
            set(CARD.findall(cards)) for cards in re.findall(r"P\d Cards: (\w+)", hand.final_text)
        ]
        self.assertEqual([len(cards) for cards in holes], [2, 2])
        for seat in (0, 1):
            seen = set(CARD.findall("\n".join(hand.seat_lines[seat])))
            self.assertEqual(seen & (holes[0] | holes[1]), holes[seat])
        public = "\n".join(hand.watched_lines) + json.dumps(hand.live_frames)
        self.assertIn("hidden information", public)
        self.assertEqual(set(CARD.findall(public)) & (holes[0] | holes[1]), set())

    def test_in_leduc_poker_a_hidden_card_changes_nothing_that_is_seen(self) -> None:
        """Compares deals, because the cards are small numbers that cannot be searched for."""
        deals = []
        compared: set[int | str] = set()
        for seed in count(1):
            hand = self.call_to_the_showdown("leduc_poker", seed, order=[0, 1, 0, 1])
            board, *holes = re.findall(r"Cards \(.*\): (\d) (\d) (\d)", hand.final_text)[0]
            deals.append((board, holes, hand))
            for (board, holes, hand), (other_board, other_holes, other) in combinations(deals, 2):
                if board != other_board or holes == other_holes:
                    continue
                self.assertEqual(hand.live_frames, other.live_frames)
                self.assertEqual(table_lines(hand), table_lines(other))
                self.assertIn(f"[Public: {board}]", table_lines(hand)[-1])
                if holes[0] != other_holes[0] and holes[1] != other_holes[1]:
                    compared.add("spectator")
                for seat in (0, 1):
                    is_same = game_lines(hand, seat) == game_lines(other, seat)
                    self.assertEqual(is_same, holes[seat] == other_holes[seat])
                    if is_same:
                        compared.add(seat)
            if compared == {0, 1, "spectator"}:
                break
            self.assertLess(seed, 60, "the seeds do not give different deals")

    def test_simultaneous_moves_are_asked_for_at_once(self) -> None:
        seats, _ = self.start_openspiel("goofspiel(num_cards=4,points_order=descending)", seed=1)
        # The prizes are 4, 3, 2 and 1. Seat 1 gives up the first, and takes the rest. The last
        # cards play themselves.
        for bids in [(3, 0), (2, 3), (1, 2)]:
            for seat, bid in zip(seats, bids, strict=True):
                self.assertIn(bid, json.loads(seat.wait_for(*TURN))["legal"])
            for seat, bid in zip(seats, bids, strict=True):
                seat.say(bid)
        self.assertEqual(
            [fields(seat.wait_for("@end"))["result"] for seat in seats], ["loss", "win"]
        )


def game_lines(hand: PokerHand, seat: int) -> list[str]:
    return [line for line in hand.seat_lines[seat] if not line.startswith("@")]


def table_lines(hand: PokerHand) -> list[str]:
    """What `watch` showed before the showdown, without lines that name the match or players."""
    lines = [
        line for line in hand.watched_lines if line.startswith("@info") and "guest-" not in line
    ]
    return lines[:-1]


def load_tests(
    loader: unittest.TestLoader, tests: unittest.TestSuite, _pattern: None
) -> unittest.TestSuite:
    tests.addTests(loader.loadTestsFromName("check_rules"))
    return tests


if __name__ == "__main__":
    unittest.main()
