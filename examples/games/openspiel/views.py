"""Decides what each seat and the spectators may see of a state."""

from typing import Any

import pyspiel  # type: ignore[import-not-found]

# OpenSpiel cannot be asked which games have a public view, and asking for one that is missing can
# crash it.
GAMES_WITH_A_PUBLIC_VIEW = {"kuhn_poker", "leduc_poker"}
MOST_ACTIONS_IN_A_HINT = 40


class Views:
    def __init__(self, game: Any) -> None:
        self.game_type = game.get_type()
        self.has_secrets: bool = (
            self.game_type.information == pyspiel.GameType.Information.IMPERFECT_INFORMATION
        )
        self.public_observer = None
        if self.game_type.short_name in GAMES_WITH_A_PUBLIC_VIEW:
            public = pyspiel.IIGObservationType(
                perfect_recall=True, public_info=True, private_info=pyspiel.PrivateInfoType.NONE
            )
            self.public_observer = pyspiel._Observation(game, game.make_observer(public, {}))

    def turn(self, state: Any, seat: int) -> dict[str, Any]:
        turn: dict[str, Any] = {}
        if self.game_type.provides_observation_string:
            turn["observation"] = state.observation_string(seat)
        if not self.has_secrets:
            turn["history"] = state.history()
        elif self.game_type.provides_information_state_string:
            turn["information_state"] = state.information_state_string(seat)
        turn["legal"] = state.legal_actions(seat)
        turn["names"] = [state.action_to_string(seat, action) for action in turn["legal"]]
        return turn

    def frame(self, state: Any) -> dict[str, object]:
        everything: dict[str, object] = {"text": str(state)}
        if not self.has_secrets:
            return everything
        if self.public_observer is None:
            return {
                "text": "This game has hidden information, and is shown once it is over.",
                "after": everything,
            }
        return {"text": self.public_observer.string_from(state, 0), "after": everything}


def hint(turn: dict[str, Any]) -> list[str]:
    seen = turn.get("information_state") or turn.get("observation", "")
    actions = [
        f"{action}: {name}" for action, name in zip(turn["legal"], turn["names"], strict=True)
    ]
    lines = [*seen.splitlines(), "Type an action's number:", *actions[:MOST_ACTIONS_IN_A_HINT]]
    if len(actions) > MOST_ACTIONS_IN_A_HINT:
        lines.append(f"and {len(actions) - MOST_ACTIONS_IN_A_HINT} more")
    return lines
