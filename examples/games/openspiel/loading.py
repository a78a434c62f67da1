"""Loads the OpenSpiel game named by the setting `spiel`, which any player may choose."""

import random
from typing import Any

import pyspiel  # type: ignore[import-not-found]

COUNT_PARAMETERS = ("players", "num_players", "numPlayers")
SEED_PARAMETERS = ("seed", "rng_seed")


class BadSetting(Exception):
    pass


def complete(parameters: dict[str, Any], seats: int, chance: random.Random) -> None:
    """Checks the parameters of a game and of any game inside it, and adds the seats and a seed."""
    game_types = {game_type.short_name: game_type for game_type in pyspiel.registered_games()}
    name = parameters["name"] = parameters.get("name", "").lower()
    if name not in game_types:
        raise BadSetting(
            f"OpenSpiel has no game {name!r}; choose one of pyspiel.registered_names()"
        )
    game_type = game_types[name]
    for key, value in parameters.items():
        if "file" in key or "path" in key:
            raise BadSetting(f"the parameter {key} would read a file on the server; leave it out")
        if isinstance(value, dict):
            complete(value, seats, chance)
    if not game_type.min_num_players <= seats <= game_type.max_num_players:
        least = game_type.min_num_players
        most = game_type.max_num_players
        counts = str(least) if least == most else f"{least} to {most}"
        raise BadSetting(
            f"{name} is for {counts} players, and this match has {seats}; change seats or spiel"
        )
    for key in game_type.parameter_specification:
        if key in COUNT_PARAMETERS:
            parameters.setdefault(key, seats)
        elif key in SEED_PARAMETERS:
            # Such a game rolls its own dice. The setting is public, so it does not get to choose
            # them.
            parameters[key] = chance.randrange(2**31)


def parse(spiel: str) -> dict[str, Any]:
    # A setting cannot hold a space, but lists such as the blinds of poker need one.
    return dict(pyspiel.game_parameters_from_string(spiel.replace("+", " ")))


def innermost_name(spiel: str) -> str:
    """The game that is left of a valid setting once wrappers such as `misere` are taken off."""
    parameters = parse(spiel)
    while "game" in parameters:
        parameters = parameters["game"]
    return str(parameters["name"]).lower()


def load_game(spiel: str, seats: int, chance: random.Random) -> Any:
    try:
        parameters = parse(spiel)
        complete(parameters, seats, chance)
        game = pyspiel.load_game(parameters.pop("name"), parameters)
    except (pyspiel.SpielError, IndexError) as error:
        raise BadSetting(f"OpenSpiel cannot load {spiel}: {error}") from None
    if game.num_players() != seats:
        raise BadSetting(
            f"{spiel} needs seats={game.num_players()}; change seats, or the game's parameters"
        )
    return game
