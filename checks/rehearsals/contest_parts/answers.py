"""Times what the site's pages and the organiser's commands ask of a large tournament."""

import json
import statistics
import time
from collections.abc import Callable
from functools import partial

from .cluster import Cluster

CUP = "cup"
REPORT = f"tournaments/{CUP}"
TOURNAMENT_PAGE = f"{REPORT}?limit=1&standings_limit=50"
TURNS = 3
# Longer than the site keeps a response for others who ask the same.
PAUSE_SECONDS = 0.3


def time_answer(title: str, ask: Callable[[], bytes | str]) -> None:
    milliseconds = []
    for _ in range(TURNS):
        time.sleep(PAUSE_SECONDS)
        start = time.monotonic()
        size = len(ask())
        milliseconds.append(1000 * (time.monotonic() - start))
    first, median = milliseconds[0], statistics.median(milliseconds)
    print(f"  {title}: {median:.0f} ms (first {first:.0f} ms), {size / 1000:.1f} kB", flush=True)


def time_pages(cluster: Cluster, entrant: str, own_token: str, staff_token: str) -> None:
    last_match = cluster.api(f"matches?tournament={CUP}&limit=1")["matches"][0]["match"]
    entrants = cluster.api(TOURNAMENT_PAGE)["entrants"]
    for_visitors = {
        "the first standings": TOURNAMENT_PAGE,
        "the last standings": f"{TOURNAMENT_PAGE}&standings_from={entrants - 50}",
        "a page of pairings": f"{REPORT}?first_round=1&last_round=1&limit=120&standings_limit=0",
        "an entrant's figures": f"{REPORT}?player={entrant}&standings_limit=0",
        "the projector": f"{REPORT}?before={last_match // 2}&limit=1&standings_limit=10",
        "the whole report, which no page asks for": REPORT,
        "the overview": "overview",
        "its matches": f"matches?tournament={CUP}",
        "a player": f"players/{entrant}",
        "the ladder": "ratings/pentago",
    }
    for title, route in for_visitors.items():
        time_answer(title, partial(cluster.request, route))
    time_answer("an author's page", partial(cluster.request, "bots/pentago", own_token))
    status = json.dumps({"Tournament": [CUP, "Status"]}).encode()
    time_answer("console: status", partial(cluster.request, "console/orders", staff_token, status))
    for_staff = {
        "console: players": "console/players",
        "console: bots": "console/bots",
        "console: marks": f"{REPORT}/marks?format=json",
        "the marks for Excel": f"{REPORT}/marks?format=xlsx",
    }
    for title, route in for_staff.items():
        time_answer(title, partial(cluster.request, route, staff_token))


def time_commands(cluster: Cluster) -> None:
    for command in [
        "tournament list",
        f"tournament status {CUP}",
        f"tournament standings {CUP}",
        "submission list",
    ]:
        time_answer(f"matchline {command}", partial(cluster.run, command))
