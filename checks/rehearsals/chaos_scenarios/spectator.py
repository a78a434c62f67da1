"""Watches the hosted scenario, and remembers what a crash or a later order could erase."""

from collections import defaultdict
from datetime import datetime
from typing import Any, NamedTuple

from .deployment import Deployment

FINAL = "final"


class MatchIdentity(NamedTuple):
    started: str
    players: tuple[str, ...]


class Spectator:
    def __init__(self, deployment: Deployment) -> None:
        self.deployment = deployment
        self.matches_by_number: defaultdict[int, set[MatchIdentity]] = defaultdict(set)
        self.forfeiters: set[str] = set()

    def final(self) -> dict[str, Any]:
        final: dict[str, Any] = self.deployment.api(f"tournaments/{FINAL}")
        self.forfeiters |= {row["name"] for row in final["standings"] if row["forfeits"]}
        return final

    def live_matches(self) -> list[dict[str, Any]]:
        matches: list[dict[str, Any]] = self.deployment.api("matches?live=true")["matches"]
        self.remember(matches)
        return matches

    def remember(self, matches: list[dict[str, Any]]) -> None:
        for match in matches:
            # A live match can give its start more precisely than its stored record does.
            started = datetime.fromisoformat(match["started"]).isoformat(timespec="milliseconds")
            identity = MatchIdentity(started, tuple(match["players"]))
            self.matches_by_number[match["match"]].add(identity)

    def look(self) -> None:
        if self.deployment.is_serving:
            self.live_matches()
            self.remember(self.deployment.api("matches")["matches"])
            self.final()
