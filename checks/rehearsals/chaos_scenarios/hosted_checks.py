"""What must hold once the hosted final is over. Each check yields the problems that it finds."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from .authors import Authors, HandIn
from .deployment import Deployment
from .spectator import Spectator

# The server rounds its times down to milliseconds.
ROUNDING_SECONDS = 0.001


@dataclass
class Checks:
    deployment: Deployment
    authors: Authors
    spectator: Spectator
    # For each entrant, as a Unix time.
    deadlines: dict[str, float]
    voided: list[int]

    def problems(self) -> dict[str, list[str]]:
        return {
            "verdicts": list(self.check_verdicts()),
            "versions played": list(self.check_versions_played()),
            "faults and forfeits": list(self.check_faults_and_forfeits()),
            "fixtures": list(self.check_fixtures()),
            "winners": list(self.check_winners()),
            "match numbers": list(self.check_match_numbers()),
        }

    def due_to_play(self, entrant: str) -> HandIn:
        """Goes by the rehearsal's own clock. No hand-in is under way at its deadline."""
        return [
            hand_in
            for hand_in in self.authors.hand_ins_of(entrant)
            if hand_in.is_good and hand_in.acknowledged_at <= self.deadlines[entrant]
        ][-1]

    def check_verdicts(self) -> Iterator[str]:
        rows = {(row["name"], row["version"]): row for row in self.deployment.versions()}
        broken_digests = set()
        for hand_in in self.authors.hand_ins:
            title = f"{hand_in.label}, acknowledged as version {hand_in.number},"
            row = rows.pop((hand_in.author, hand_in.number), None)
            if row is None:
                yield f"{title} is lost"
                continue
            if not hand_in.is_good:
                broken_digests.add(row["sha256"])
            expected = "ready" if hand_in.is_good else "failed"
            if row["status"] != expected:
                yield f"{title} is {row['status']}, and should be {expected}"
            told = re.search(r"sha256=(\w+) status=(\w+)", self.authors.output_of(hand_in))
            if told and told.groups() != (row["sha256"], row["status"]):
                yield f"{title} is stored otherwise than its author was told: {told[0]}"
            submitted = datetime.fromisoformat(row["submitted"]).timestamp()
            earliest = hand_in.first_tried_at - ROUNDING_SECONDS
            if not earliest <= submitted <= hand_in.acknowledged_at:
                yield f"{title} has the wrong time {row['submitted']}"
        # A broken upload whose acknowledgement was lost becomes a second version when repeated.
        for (name, number), row in rows.items():
            if row["sha256"] not in broken_digests or row["status"] != "failed":
                yield f"{name}@{number} is {row['status']}, and was never acknowledged"

    def check_versions_played(self) -> Iterator[str]:
        expected = {entrant: self.due_to_play(entrant).number for entrant in self.deadlines}
        if (pinned := self.spectator.final()["versions"]) != expected:
            yield f"the final has the versions {pinned}, and should have {expected}"
        for record in self.deployment.tournament_matches():
            for name, number in zip(record["players"], record["versions"], strict=True):
                if number != expected.get(name):
                    yield f"{name}@{number} played in match {record['match']}"
        for record in self.deployment.counted_matches():
            for name in self.deadlines.keys() & record["players"]:
                log = self.deployment.run(f"submission log {name} {record['match']}", ("no log",))
                # A worker that dies just after the last move takes the log with it.
                is_lost = "lost its worker" in log
                if not is_lost and self.due_to_play(name).label not in log.split():
                    yield f"the log of {name} in match {record['match']} is {log!r}"

    def check_faults_and_forfeits(self) -> Iterator[str]:
        for record in self.deployment.matches():
            seats = zip(record["players"], record["versions"], record["faults"], strict=True)
            for name, version, fault in seats:
                if version and fault:
                    yield f"{name} has the fault {fault} in match {record['match']}"
        for name in sorted(self.spectator.forfeiters):
            yield f"{name} has had a forfeit"

    def check_fixtures(self) -> Iterator[str]:
        """The final is a round robin of two games, so each order of two entrants is one fixture."""
        counted = self.deployment.counted_matches()
        counts = Counter(tuple(record["players"]) for record in counted)
        fixtures = set(itertools.permutations(self.deadlines, 2))
        for players in sorted(fixtures | counts.keys()):
            if counts[players] != int(players in fixtures):
                yield f"{' against '.join(players)} counts {counts[players]} times"
        final = self.spectator.final()
        numbers = Counter(record["match"] for record in counted)
        if Counter(fixture["match"] for fixture in final["fixtures"]) != numbers:
            yield "the final's fixtures do not name exactly the matches that count"
        for row in final["standings"]:
            if row["played"] != 2 * (len(self.deadlines) - 1):
                yield f"{row['name']} has played {row['played']} matches"
        for number in self.voided:
            if number in numbers:
                yield f"match {number} was voided, and still counts"

    def check_winners(self) -> Iterator[str]:
        ranking = sorted(self.deadlines, key=lambda entrant: self.due_to_play(entrant).detours)
        for record in self.deployment.counted_matches():
            better = next(name for name in ranking if name in record["players"])
            if record["results"][record["players"].index(better)] != "win":
                yield f"{better} is the better bot, and did not win match {record['match']}"
        final = self.spectator.final()
        expected = [(name, 2 * beaten) for beaten, name in enumerate(reversed(ranking))][::-1]
        if (standings := [(row["name"], row["points"]) for row in final["standings"]]) != expected:
            yield f"the standings are {standings}, and should be {expected}"
        if final["champion"] != ranking[0]:
            yield f"the champion is {final['champion']}, and should be {ranking[0]}"

    def check_match_numbers(self) -> Iterator[str]:
        self.spectator.remember(self.deployment.matches())
        for number, identities in self.spectator.matches_by_number.items():
            if len(identities) > 1:
                yield f"the number {number} has named {sorted(identities)}"
