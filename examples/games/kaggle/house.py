"""Plays one of the agents that come with the game: python3 house.py strong, or random."""

import importlib
import os
import random
import sys
from typing import Any

from agent import play

STRONG = ["negamax", "greedy", "statistical", "balanced"]
RANDOM = ["random", "reactionary"]


def built_in(env: str) -> Any:
    agents = importlib.import_module("kaggle_environments").environments[env]["agents"]
    random.seed(os.environ.get("MATCHLINE_SEED"))
    wanted = STRONG + RANDOM if sys.argv[1] == "strong" else RANDOM
    return agents[next(name for name in [*wanted, *agents] if name in agents)]


play(built_in)
