"""A referee for every OpenSpiel game.

It plays the chance moves, asks the seats that are to act, and keeps hidden information private.
"""

import json
import os
import random
import resource
import sys
from typing import Any

from loading import BadSetting, innermost_name, load_game
from teams import team_numbers, team_scores
from views import Views, hint

# A player chooses the parameters, and so could ask for a board that fills the server's memory.
MOST_MEMORY = 2**30

# OpenSpiel prints to stdout now and then. Steps keep the real one, and all else goes to stderr.
STEPS = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)


def write_step(**step: object) -> None:
    print(json.dumps(step), file=STEPS, flush=True)


def read_actions(turns: dict[int, dict[str, Any]]) -> dict[int, int]:
    while True:
        replies = json.loads(input())["replies"]
        lines = {seat: replies[str(seat)]["lines"][0] for seat in turns}
        # Everyone may be told why a match ended, so the reason does not list the legal actions.
        mistakes = {
            seat: "that is not the number of a legal action"
            for seat, line in lines.items()
            if line not in map(str, turns[seat]["legal"])
        }
        if not mistakes:
            return {seat: int(line) for seat, line in lines.items()}
        write_step(reject=mistakes)


def roll_dice(state: Any, chance: random.Random) -> list[str]:
    story = []
    while state.is_chance_node():
        actions, weights = zip(*state.chance_outcomes(), strict=True)
        action = chance.choices(actions, weights)[0]
        story.append(f"chance: {state.action_to_string(state.current_player(), action)}")
        state.apply_action(action)
    return story


def seats_to_act(state: Any) -> list[int]:
    if state.is_simultaneous_node():
        return [seat for seat in range(state.num_players()) if state.legal_actions(seat)]
    return [state.current_player()]


def apply(state: Any, actions: dict[int, int]) -> None:
    if state.is_simultaneous_node():
        # OpenSpiel takes 0 for a player who has no action.
        state.apply_actions([actions.get(seat, 0) for seat in range(state.num_players())])
    else:
        state.apply_action(actions[state.current_player()])


def ending(state: Any, players: list[str], teams: list[int]) -> dict[str, object]:
    returns = state.returns()
    text = ", ".join(
        f"{player} scores {score:g}" for player, score in zip(players, returns, strict=True)
    )
    scores = team_scores(returns, teams)
    return {"scores": scores, "reason": "game-over", "text": text, "teams": teams}


def main() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    opening = json.loads(input())
    players = opening["players"]
    spiel = opening["settings"]["spiel"]
    chance = random.Random(opening["seed"])
    game = load_game(spiel, len(players), chance)
    name = innermost_name(spiel)
    views = Views(game)
    story_key = "secret" if views.has_secrets else "log"

    state = game.new_initial_state()
    send = {
        seat: [json.dumps({"spiel": spiel, "seat": seat, "seats": len(players)})]
        for seat in range(len(players))
    }
    story = roll_dice(state, chance)
    if state.is_terminal():
        # `start_at` can begin at the end, and the teams must be named before that step.
        write_step(ask={}, teams=team_numbers(name, state))
        input()
    while not state.is_terminal():
        turns = {seat: views.turn(state, seat) for seat in seats_to_act(state)}
        for seat, turn in turns.items():
            send.setdefault(seat, []).append(json.dumps(turn))
        write_step(
            send=send,
            ask={seat: {} for seat in turns},
            hint={seat: hint(turn) for seat, turn in turns.items()},
            frames=[views.frame(state)],
            teams=team_numbers(name, state),
            **{story_key: story},
        )
        send = {}
        actions = read_actions(turns)
        story = [
            f"{players[seat]}: {state.action_to_string(seat, action)}"
            for seat, action in actions.items()
        ]
        apply(state, actions)
        story += roll_dice(state, chance)
    end = ending(state, players, team_numbers(name, state))
    write_step(end=end, frames=[views.frame(state)], **{story_key: story})


if __name__ == "__main__":
    try:
        main()
    except BadSetting as mistake:
        sys.exit(str(mistake))
    except EOFError:
        pass  # Matchline has ended the match, for example by a timeout.
