"""A ConnectX agent that takes the free column nearest to the middle."""

from typing import Any


def agent(observation: Any, configuration: Any) -> int:
    free = [column for column in range(configuration.columns) if observation.board[column] == 0]
    return min(free, key=lambda column: abs(column - configuration.columns // 2))
