"""Checks of the referees alone, with this script in the place of Matchline."""

import json
import random
import subprocess
import unittest
from typing import Any

from check_server import GAMES

REFEREE = ["python3", "referee.py"]
Step = dict[str, Any]
# After these moves Black has only its king, and White is to move.
TO_A_LONE_BLACK_KING = (
    "d2d3 g7g5 c1g5 g8h6 g5e7 h6f5 e7f8 f5g3 h2g3 d8f6 h1h7 c7c5 h7f7 f6g5 f8c5 g5h4 "
    "c5a7 h8h7 g3h4 b7b5 f7d7 c8a6 d7h7 e8d8 a7b8 a8a7 b8a7 a6b7 h7b7 b5b4 b7b4 d8e7"
)


class RefereeCase(unittest.TestCase):
    step: Step

    def start(self, game: str, seats: int = 2, seed: int = 1, **settings: object) -> None:
        self.referee = subprocess.Popen(
            REFEREE, cwd=GAMES / game, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.enterContext(self.referee)
        self.tell(
            {
                "players": ["ann", "bob", "cy", "di", "ed"][:seats],
                "seed": str(seed),
                "settings": settings,
                "time": 60000,
                "delay": 0,
            }
        )

    def tell(self, request: object) -> None:
        assert self.referee.stdin and self.referee.stdout
        print(json.dumps(request), file=self.referee.stdin, flush=True)
        self.step = json.loads(self.referee.stdout.readline())

    def reply(self, line: str, bank: int = 60000) -> None:
        """Answers for every seat that is asked, or was rejected."""
        seats = self.step.get("ask") or self.step["reject"]
        self.tell({"replies": {seat: {"lines": [line], "bank": bank} for seat in seats}})

    def rejection(self) -> str:
        return " ".join(self.step["reject"].values())

    def assert_ends(self, reason: str, scores: list[float]) -> None:
        self.assertEqual((self.step["end"]["reason"], self.step["end"]["scores"]), (reason, scores))


class ConnectFour(RefereeCase):
    def play(self, columns: str, size: int = 7) -> None:
        self.start("connect-four", width=size, height=size)
        for column in columns:
            self.reply(column)

    def test_four_in_any_direction_wins(self) -> None:
        for columns in ["1212121", "1122334", "12233434464", "76655454424"]:
            self.play(columns)
            self.assert_ends("four-in-a-row", [1, 0])

    def test_a_full_board_is_a_draw(self) -> None:
        self.play("1212212134344343", size=4)
        self.assert_ends("board-full", [0, 0])

    def test_mistakes_are_rejected_and_change_nothing(self) -> None:
        self.play("11111", size=4)
        self.assertEqual(self.step, {"reject": {"0": "column 1 is full"}})
        for rubbish in ["0", "5", "²", "two"]:
            self.reply(rubbish)
            self.assertIn("from 1 to 4", self.rejection())
        self.reply("2")
        self.assertEqual(self.step["send"], {"1": ["2"]})


class Chess(RefereeCase):
    def play(self, moves: str) -> None:
        self.start("chess", opening=0)
        self.reply("readyok")
        for move in moves.split():
            self.reply(f"bestmove {move}")

    def test_checkmate_wins(self) -> None:
        self.play("f2f3 e7e5 g2g4 d8h4")
        self.assert_ends("checkmate", [0, 1])

    def test_the_third_repetition_draws(self) -> None:
        self.play("g1f3 g8f6 f3g1 f6g8 " * 2)
        self.assert_ends("repetition", [0.5, 0.5])

    def report_faults(self, faults: dict[int, str]) -> None:
        self.tell({"replies": {seat: {"fault": fault} for seat, fault in faults.items()}})

    def test_only_a_timeout_against_a_lone_king_is_pardoned(self) -> None:
        cases: list[tuple[str, int, str, list[float], list[int]]] = [
            (TO_A_LONE_BLACK_KING, 0, "timeout", [0.5, 0.5], [0]),
            (TO_A_LONE_BLACK_KING, 0, "resign", [0, 1], []),
            (TO_A_LONE_BLACK_KING, 0, "disconnect", [0, 1], []),
            (TO_A_LONE_BLACK_KING, 0, "bad-reply", [0, 1], []),
            (f"{TO_A_LONE_BLACK_KING} a2a3", 1, "timeout", [1, 0], []),
            ("", 0, "timeout", [0, 1], []),
        ]
        for moves, seat, fault, scores, pardon in cases:
            with self.subTest(seat=seat, fault=fault, moves=len(moves.split())):
                self.play(moves)
                self.report_faults({seat: fault})
                self.assert_ends(fault, scores)
                self.assertEqual(self.step["end"]["pardon"], pardon)

    def test_an_illegal_move_loses_against_a_lone_king_and_is_explained(self) -> None:
        self.play(f"{TO_A_LONE_BLACK_KING} e2e5")
        self.report_faults({0: "illegal-move"})
        self.assert_ends("illegal-move", [0, 1])
        self.assertIn("e2e5 is not legal", self.step["end"]["text"])

    def test_a_timeout_after_the_opponent_has_resigned_still_wins(self) -> None:
        self.play("")
        self.report_faults({0: "timeout", 1: "resign"})
        self.assert_ends("resign", [1, 0])
        self.assertEqual(self.step["end"]["pardon"], [0])

    def test_two_engines_that_never_start_both_lose(self) -> None:
        self.start("chess", opening=0)
        self.report_faults({0: "timeout", 1: "timeout"})
        self.assert_ends("timeout", [0, 0])
        self.assertEqual(self.step["end"]["pardon"], [])

    def test_both_banks_are_passed_on(self) -> None:
        self.play("")
        self.reply("bestmove e2e4 ponder e7e5", bank=41000)
        self.reply("bestmove c7c5", bank=52000)
        self.assertEqual(
            self.step["send"],
            {"0": ["position startpos moves e2e4 c7c5", "go wtime 41000 btime 52000"]},
        )

    def test_mistakes_are_rejected(self) -> None:
        self.play("")
        for move, why in [
            ("e2e5", "not legal"),
            ("0000", "not pass"),
            ("(none)", "write a"),
            ("", "write a"),
        ]:
            self.reply(f"bestmove {move}")
            self.assertIn(why, self.rejection())


class Go(RefereeCase):
    WALLS = "B1 C1 B2 C2 B3 C3 B4 C4 B5 C5"

    def command(self) -> str:
        return "".join(line for lines in self.step.get("send", {}).values() for line in lines)

    def acknowledge(self) -> None:
        while self.command().startswith(("time_left", "play")):
            self.reply("=")

    def go_on(self, results: str) -> None:
        for result in results.split():
            self.reply(f"= {result}")
            self.acknowledge()

    def respond(self, seat: int, lines: list[str]) -> None:
        self.tell({"replies": {seat: {"lines": lines, "bank": 60000}}})

    def play(self, moves: str) -> None:
        self.start("go", size=5, komi="0.5")
        for seat in (0, 1):
            self.respond(seat, ["=", "=", "=", "? unknown command"])
            self.respond(seat, [])
        self.acknowledge()
        self.go_on(moves)

    def test_of_the_set_up_only_the_time_settings_may_be_refused(self) -> None:
        self.start("go", size=5, komi="0.5")
        for responses, why in [
            (["? unacceptable size", "=", "=", "="], "accept `boardsize 5`"),
            (["=", "=", "?", "="], "accept `komi 0.5`"),
            (["=", "=", "=", "ready"], "starts with ="),
        ]:
            self.respond(0, responses)
            self.assertIn(why, self.rejection())

    def test_a_ko_is_retaken_only_after_other_moves(self) -> None:
        self.play("B3 C3 A2 D2 B1 C1 C2 B2 C2")
        self.assertIn("repeats an earlier position", self.rejection())
        self.go_on("E5 A5 C2")
        self.assertEqual(self.command(), "genmove white")

    def test_mistakes_are_rejected(self) -> None:
        self.play("A2 E5 B1")
        for response, why in [
            ("= a1", "suicide"),
            ("= E5", "taken"),
            ("= F1", "A1 to E5"),
            ("C3", "starts with ="),
        ]:
            self.reply(response)
            self.assertIn(why, self.rejection())

    def test_stones_that_both_call_dead_are_removed(self) -> None:
        self.play(f"{self.WALLS} E3 pass pass")
        self.go_on("E3 e3")
        self.assert_ends("score", [10, 15.5])

    def test_after_a_dispute_every_stone_left_is_alive(self) -> None:
        self.play(f"{self.WALLS} E3 pass pass")
        self.reply("=")
        self.go_on("E3")
        self.assertEqual(self.command(), "kgs-genmove_cleanup white")
        self.reply("? unknown command")
        self.assertEqual(self.command(), "genmove white")
        self.go_on("pass pass")
        self.assert_ends("score", [11, 5.5])

    def test_resigning_loses(self) -> None:
        self.play("C3 resign")
        self.assert_ends("resignation", [1, 0])

    def test_the_bank_is_passed_on(self) -> None:
        self.play("C3")
        self.reply("= D3")
        self.reply("=", bank=41900)
        self.assertEqual(self.command(), "time_left black 41 0")


class OpenSpiel(RefereeCase):
    def test_only_the_seat_at_fault_in_a_simultaneous_round_is_rejected(self) -> None:
        self.start("openspiel", spiel="matrix_rps")
        self.tell({"replies": {"0": {"lines": ["1"], "bank": 1}, "1": {"lines": ["3"], "bank": 1}}})
        self.assertEqual(list(self.step["reject"]), ["1"])
        self.tell({"replies": {"0": {"lines": ["1"], "bank": 1}, "1": {"lines": ["2"], "bank": 1}}})
        self.assert_ends("game-over", [-1, 1])

    def choose(self, *names: str) -> None:
        """Takes the actions that have these names, one after another."""
        for name in names:
            turn = self.turn()
            self.reply(str(turn["legal"][turn["names"].index(name)]))

    def turn(self) -> Any:
        (seat,) = self.step["ask"]
        return json.loads(self.step["send"][seat][-1])

    def play_out(self) -> None:
        chance = random.Random(1)
        while "end" not in self.step:
            self.reply(str(chance.choice(self.turn()["legal"])))

    def test_partners_are_named_in_the_first_step(self) -> None:
        for spiel in [
            "bridge",
            "cribbage",
            "euchre",
            "spades",
            "tiny_bridge_4p",
            "zerosum(game=misere(game=Euchre()))",
        ]:
            with self.subTest(spiel):
                self.start("openspiel", seats=4, spiel=spiel)
                self.assertEqual(self.step["teams"], [0, 1, 0, 1])

    def test_without_sides_each_seat_is_a_team(self) -> None:
        for spiel, seats in [("cribbage", 3), ("hearts", 4), ("hanabi", 3)]:
            with self.subTest(spiel):
                self.start("openspiel", seats=seats, spiel=spiel)
                self.assertEqual(self.step["teams"], list(range(seats)))

    def test_imposters_are_a_team(self) -> None:
        self.start("openspiel", seats=5, spiel="social_deduction(imposters=2)")
        teams = self.step["teams"]
        self.assertEqual(sorted(teams), [0, 0, 1, 1, 1])
        for team in teams:
            self.assertEqual("Role: Imposter" in self.turn()["observation"], team == 0)
            self.choose("SKIP")

    def test_sides_are_named_as_soon_as_the_bidding_settles_them(self) -> None:
        for spiel, seats, actions, declarer_turn in [
            ("skat", 3, ["unknown/pass", "grand"], 1),
            ("dou_dizhu", 3, ["Bid 1", "Bid 2", "Pass", "Pass"], 1),
            ("dou_dizhu", 3, ["Pass", "Bid 3"], 1),
            ("tarok", 3, ["Two", "Pass", "Pass", "Two"], 0),
            ("tarok", 4, ["Pass", "Beggar", "Pass", "Pass", "Beggar"], 1),
        ]:
            with self.subTest(spiel, actions=actions):
                self.start("openspiel", seats=seats, spiel=spiel)
                bidders: list[int] = []
                for action in actions:
                    self.assertEqual(self.step["teams"], list(range(seats)))
                    bidders += map(int, self.step["ask"])
                    self.choose(action)
                teams = [0 if seat == bidders[declarer_turn] else 1 for seat in range(seats)]
                self.assertEqual(self.step["teams"], teams)
                self.play_out()
                self.assertEqual(self.step["end"]["teams"], teams)

    def test_klop_in_tarok_has_no_sides(self) -> None:
        self.start("openspiel", seats=4, spiel="tarok")
        self.choose("Pass", "Pass", "Pass", "Klop")
        self.play_out()
        self.assertEqual(self.step["end"]["teams"], [0, 1, 2, 3])

    def test_in_tarok_the_called_king_is_a_partner_and_the_mond_splits_no_team(self) -> None:
        self.start("openspiel", seats=4, seed=0, spiel="tarok")
        self.choose("Pass", "Pass", "Pass", "Three", "King of Hearts")
        self.play_out()
        end = self.step["end"]
        self.assertEqual((end["teams"], end["scores"]), ([0, 0, 1, 1], [16, 16, 0, 0]))
        self.assertIn("ann scores -4", end["text"])

    def test_a_bad_setting_is_explained(self) -> None:
        for spiel, why in [
            ("snap", "has no game 'snap'"),
            ("hearts", "for 4 players"),
            ("kuhn_poker(players=3)", "needs seats=3"),
            ("kuhn_poker(jokers=1)", "jokers"),
            ("nfg_game", "cannot load"),
            ("misere(game=efg_game(filename=game.toml))", "would read a file"),
        ]:
            opening = json.dumps(
                {"players": ["ann", "bob"], "seed": "1", "settings": {"spiel": spiel}}
            )
            run = subprocess.run(
                REFEREE,
                cwd=GAMES / "openspiel",
                input=opening,
                capture_output=True,
                text=True,
                check=False,
            )
            self.assertEqual((run.returncode, run.stdout), (1, ""))
            self.assertIn(why, run.stderr)
            self.assertNotIn("Traceback", run.stderr)
