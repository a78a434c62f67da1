"""Referees a game of kaggle-environments, on Matchline's clock. README.md has the bots' lines."""

import base64
import importlib
import json
import os
import random
import sys
import zlib
from typing import Any

# The package prints as it loads, so the steps get a stream of their own.
STEPS = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
kaggle = importlib.import_module("kaggle_environments")


def say(**step: Any) -> None:
    print(json.dumps(step), file=STEPS, flush=True)


def observation_of(env: Any, seat: int) -> Any:
    """Only the first seat's state has the shared fields, and it has the hidden ones too."""

    def visible(own: Any, first: Any, schemas: Any) -> dict[str, Any]:
        fields = dict(own)
        for key, schema in schemas.items():
            if schema.get("hidden"):
                fields.pop(key, None)
            elif schema.get("shared"):
                fields[key] = first[key]
            elif "properties" in schema and key in own:
                fields[key] = visible(own[key], first[key], schema["properties"])
        return fields

    states = env.state
    return visible(states[seat].observation, states[0].observation, env.specification.observation)


def read_action(line: str) -> Any:
    action = json.loads(line)
    json.dumps(action, allow_nan=False)
    return action


def try_step(env: Any, replies: dict[int, Any], at_fault: set[int]) -> dict[int, str]:
    """Plays the replies, or else changes nothing and says which are illegal."""
    actions: list[Any] = [None] * len(env.state)
    illegal = {}
    for seat, reply in replies.items():
        if "fault" in reply:
            at_fault.add(seat)
            actions[seat] = RuntimeError(reply["fault"])
            continue
        try:
            actions[seat] = read_action(reply["lines"][0])
            env.state[seat].observation.remainingOverageTime = reply["bank"] / 1000
        except (ValueError, RecursionError):
            illegal[seat] = 'send the action as JSON, such as 3 or "NORTH"'
    if illegal:
        return illegal
    states = env.step(actions)
    for seat in replies.keys() - at_fault:
        if states[seat].status in ("INVALID", "ERROR"):
            illegal[seat] = "the game does not allow this action"
    if illegal:
        env.steps.pop()
        env.state = env.steps[-1]
    return illegal


def last_frame(env: Any) -> dict[str, Any]:
    """The episode, packed together with Kaggle's viewer for it."""
    renderer = env.html_renderer
    viewer = renderer(*[env, "html"][: renderer.__code__.co_argcount])
    packed = zlib.compress(json.dumps({"viewer": viewer, "environment": env.toJSON()}).encode())
    return {"data": base64.b64encode(packed).decode()}


def main() -> None:
    opening = json.loads(input())
    name, players = opening["settings"]["env"], opening["players"]
    if name not in kaggle.environments:
        sys.exit(f"kaggle-environments could not load {name}; install what it lacks")
    random.seed(opening["seed"])
    env = kaggle.make(name, {"actTimeout": opening["delay"] / 1000}, {"TeamNames": players})
    if len(players) not in env.specification.agents:
        sys.exit(f"{name} is for {env.specification.agents} players; change seats in game.toml")
    env.id = opening["seed"]
    for state in env.reset(len(players)):
        state.observation.remainingOverageTime = opening["time"] / 1000
    at_fault: set[int] = set()
    while not env.done:
        asked = [seat for seat, state in enumerate(env.state) if state.status == "ACTIVE"]
        turn = {"env": name, "configuration": env.configuration}
        lines = {it: [json.dumps({**turn, "observation": observation_of(env, it)})] for it in asked}
        say(send=lines, ask={seat: {} for seat in asked})
        while True:
            replies = {int(seat): it for seat, it in json.loads(input())["replies"].items()}
            if not (illegal := try_step(env, replies, at_fault)):
                break
            say(reject=illegal)
    rewards = [state.reward for state in env.state]
    lowest = min((reward for reward in rewards if reward is not None), default=0) - 1
    scores = [lowest if reward is None else reward for reward in rewards]
    say(frames=[last_frame(env)], end={"scores": scores, "reason": "rewards"})


main()
