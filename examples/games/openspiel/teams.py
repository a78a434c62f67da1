"""Works out who plays on whose side. OpenSpiel has no call for that.

Sides that are dealt or bid for are read from a state's strings. A wrapper such as `misere` passes
those on, but not the methods of the game inside it.
"""

import re
from collections import deque
from typing import Any

# In these, with four players, seats 0 and 2 play against seats 1 and 3.
PARTNERSHIP_GAMES = {"bridge", "cribbage", "euchre", "spades", "tiny_bridge_4p"}
# The auction ends with a bid of 3, or with two passes after a bid.
DOU_DIZHU_LANDLORD = re.compile(r"Player (\d) played Bid (?:3|\d(?:\nPlayer \d played Pass){2})")
SKAT_SOLO_PLAYER = re.compile(r"SoloPl:(\d)")
SOCIAL_DEDUCTION_IMPOSTER = re.compile(r"(\d)=Imposter")
# An information state of tarok begins with the hand as dealt, the bids, and any king that was
# called. Each part gets its semicolon once it is complete.
TAROK_OPENING = re.compile(r"(?P<hand>[\d,]+);(?:(?P<bids>[\d,]+);(?:(?P<king>\d+);)?)?")
TAROK_PASS = "0"
TAROK_KLOP = "1"
TAROK_BIDS_THAT_CALL_A_KING = {"2", "3", "4"}


def tarok_declarer(bids: list[str], seats: int) -> int:
    bidders = deque([*range(1, seats), 0])
    for bid in bids:
        bidder = bidders.popleft()
        if bid != TAROK_PASS:
            bidders.append(bidder)
    return bidders[0]


def tarok_declaring_side(state: Any) -> set[int]:
    seats = state.num_players()
    openings = []
    for seat in range(seats):
        opening = TAROK_OPENING.search(state.information_state_string(seat))
        if opening is None or opening["bids"] is None:
            return set()
        openings.append(opening)
    bids = openings[0]["bids"].split(",")
    if bids[-1] == TAROK_KLOP:
        return set()
    declarer = tarok_declarer(bids, seats)
    if seats == 3 or bids[-1] not in TAROK_BIDS_THAT_CALL_A_KING:
        return {declarer}
    king = openings[0]["king"]
    if king is None:
        return set()
    return {declarer} | {seat for seat in range(seats) if king in openings[seat]["hand"].split(",")}


def one_side(name: str, state: Any) -> set[int]:
    """The seats that play against all the rest. It is empty if there are no sides, or none yet."""
    if name in PARTNERSHIP_GAMES and state.num_players() == 4:
        return {0, 2}
    match name:
        case "dou_dizhu":
            return set(map(int, DOU_DIZHU_LANDLORD.findall(str(state))))
        case "skat":
            return set(map(int, SKAT_SOLO_PLAYER.findall(state.observation_string(0))))
        case "social_deduction":
            return set(map(int, SOCIAL_DEDUCTION_IMPOSTER.findall(str(state))))
        case "tarok":
            return tarok_declaring_side(state)
    return set()


def team_numbers(name: str, state: Any) -> list[int]:
    """A step's `teams`. While there are no sides, each seat is a team of its own."""
    seats = range(state.num_players())
    side = one_side(name, state)
    return [0 if seat in side else 1 for seat in seats] if side else list(seats)


def team_scores(returns: list[float], teams: list[int]) -> list[float]:
    """Gives each seat the best return in its team, since Matchline scores team-mates alike.

    Their returns can differ: tarok fines only the player who loses the mond.
    """
    return [
        max(score for score, other in zip(returns, teams, strict=True) if other == team)
        for team in teams
    ]
