"""Plays a Kaggle agent as a bot: python3 agent.py main.py. It needs only Python itself."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any


class Fields(dict):  # type: ignore[type-arg]
    """Agents read both observation.board and observation["board"]."""

    def __init__(self, entries: dict[str, Any]) -> None:
        super().__init__(entries)
        self.__dict__.update((key, value) for key, value in entries.items() if key != "items")


def load(path: Path) -> Any:
    """As on Kaggle, the agent is the last thing in its file that can be called."""
    sys.path.insert(0, str(path.parent))
    names: dict[str, Any] = {}
    exec(compile(path.read_bytes(), path, "exec"), names)  # noqa: S102
    callables = [value for value in names.values() if callable(value)]
    if not callables:
        sys.exit(f"{path} has no function; end it with def agent(observation, configuration)")
    return callables[-1]


def play(find_agent: Callable[[str], Any]) -> None:
    """`find_agent` is given the game's name with its first turn."""
    # What an agent prints is its log, and must not be taken for its action.
    actions = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    agent = None
    for line in sys.stdin:
        turn = json.loads(line, object_hook=Fields)
        agent = agent or find_agent(turn.env)
        count = agent.__code__.co_argcount if hasattr(agent, "__code__") else 2
        action = agent(*[turn.observation, turn.configuration][:count])
        print(json.dumps(action, default=lambda array: array.tolist()), file=actions, flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_file():
        sys.exit("give the agent's file, which in a hand-in must be main.py, at its top")
    play(lambda _env: load(Path(sys.argv[1]).resolve()))
