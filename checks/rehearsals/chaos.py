#!/usr/bin/env python3
"""Disrupts tournaments at random, and checks that nobody pays for a failure of someone else.

The connected scenario has a tournament of each format, whose bots connect through adapters. The
hosted scenario has hand-ins, builds, workers, and a final with a deadline and an extension.
Both need matchline and matchline-adapter on the PATH. The first needs Unix, and the second Linux
and bubblewrap.
"""

import argparse
import contextlib
import shutil
import sys
import tempfile
from pathlib import Path

from chaos_scenarios.connected import ConnectedScenario
from chaos_scenarios.deployment import Failure
from chaos_scenarios.hosted import HostedScenario

SCENARIOS: dict[str, type[ConnectedScenario | HostedScenario]] = {
    "connected": ConnectedScenario,
    "hosted": HostedScenario,
}


def rehearse(name: str, seed: int, rounds: int, sabotage: bool) -> bool:
    """Returns whether the scenario passed."""
    folder = Path(tempfile.mkdtemp(prefix=f"matchline-chaos-{name}-"))
    try:
        with contextlib.closing(SCENARIOS[name](folder, seed)) as scenario:
            scenario.play(rounds, sabotage)
    except Failure as failure:
        print(failure)
        print(f"chaos: {name} FAILED with seed {seed}; the data and the logs are in {folder}")
        return False
    shutil.rmtree(folder)
    print(f"chaos: {name} passed with seed {seed}")
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "seed",
        type=int,
        nargs="?",
        default=1,
        help="draws the victims and blows, but not the timing",
    )
    parser.add_argument("--only", choices=SCENARIOS, help="run this scenario, and not both")
    parser.add_argument(
        "--rounds", type=int, default=3, help="of random blows, with every kind in each round"
    )
    parser.add_argument(
        "--sabotage",
        action="store_true",
        help="also do harm that the checks forbid, so that each scenario must fail",
    )
    arguments = parser.parse_args()
    names = [arguments.only] if arguments.only else list(SCENARIOS)
    passed = [
        rehearse(name, arguments.seed, arguments.rounds, arguments.sabotage) for name in names
    ]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
