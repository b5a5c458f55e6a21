"""From a session config, as changed on oTree's "create session" page, to its checked designs."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from coordlab.design import DEFAULT_AGENT, MAX_SEED, Design
from coordlab.design_files import load_design
from coordlab.errors import InputError
from coordlab.lab.own_keys import split_settings
from coordlab.learners import resolve_learner
from coordlab.matching import draw_seed

# oTree fixes an app's rounds when it starts, so each app has this many and skips the unused ones.
MAX_ROUNDS = 100

# What a further game always takes from the first, and what it takes unless it has its own.
_SHARED = ("participants", "agent_seats", "participation_fee", "completion_url", "declined_url")
_INHERITED = ("lobby_seconds", "reading_seconds", "decision_seconds", "cash_unit")


def live_designs(
    config: Mapping[str, Any],
    changes: Mapping[str, Any],
    games: Mapping[str, str],
    currency_places: int = 2,
) -> dict[str, Design]:
    """A new session's designs by app, the first game's first, with seeds and learners in full.

    `games` says which game each coordlab app in the sequence plays. `changes` are the
    experimenter's, and hold the number of `participants`.
    """
    if refused := {"preset", "designs"} & changes.keys():
        raise InputError(f"{min(refused)} cannot be changed. Choose another session config.")
    further = dict(config.get("designs", {}))
    if stray := further.keys() - games.keys():
        raise InputError(f"designs names {min(stray)}, which is no coordlab app in app_sequence.")
    main = _main_design(config, changes, next(iter(games.values())))
    main_app = next((app for app in games if games[app] == main.game and app not in further), None)
    if main_app is None:
        raise InputError(f"The design is for {main.game}. Put that app in app_sequence.")
    seed = draw_seed() if main.seed is None else main.seed
    designs = {main_app: load_design(main, seed=seed)}
    for app in (app for app in games if app != main_app):
        design = _further_design(further.get(app, games[app]), main, seed + len(designs))
        if design.game != games[app]:
            raise InputError(f"designs gives {app} a design for {design.game}. Give it its own.")
        designs[app] = design
    return {app: _playable(design, currency_places) for app, design in designs.items()}


def _main_design(config: Mapping[str, Any], changes: Mapping[str, Any], game: str) -> Design:
    """A config that was not made by `session_config` starts from its first game's own preset."""
    preset = config.get("preset", game)
    source = preset if isinstance(preset, str) else preset[0]
    settings, changed = split_settings(config)[0], split_settings(changes)[0]
    settings["participation_fee"] = Decimal(settings["participation_fee"])
    seats = {"participants": config["num_demo_participants"]}
    # In two steps, so that a refusal suggests the config's own values.
    return load_design(load_design(source, **settings | seats), **changed)


def _further_design(source: str, main: Design, seed: int) -> Design:
    own, defaults = load_design(source), Design()
    inherited = [key for key in _INHERITED if getattr(own, key) == getattr(defaults, key)]
    settings = {key: getattr(main, key) for key in (*_SHARED, *inherited)}
    try:
        return load_design(own, **settings, seed=seed % MAX_SEED if own.seed is None else own.seed)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _playable(design: Design, currency_places: int) -> Design:
    if design.periods > MAX_ROUNDS:
        blocks = min(design.blocks, MAX_ROUNDS)
        raise InputError(
            f"blocks = {design.blocks} of rounds = {design.rounds} make {design.periods} rounds, "
            f"and a live session has at most {MAX_ROUNDS}. "
            f"Try blocks = {blocks} and rounds = {MAX_ROUNDS // blocks}."
        )
    for key in ("cash_unit", "participation_fee"):
        if (amount := getattr(design, key)) % Decimal(10) ** -currency_places:
            raise InputError(
                f"{key} = {amount} is not money here. Try {key} = {round(amount) or 1}."
            )
    agent = resolve_learner(design.agent, design).label
    bot = resolve_learner(design.bot or _usual_bot(design, agent), design).label
    return load_design(design, agent=agent, bot=bot)


def _usual_bot(design: Design, agent: str) -> str:
    """The agent, if one was chosen, or else the learner of the game's own paper."""
    if agent != DEFAULT_AGENT:
        return agent
    return "hmm_em_max" if design.game == "battle_of_sexes" and not design.continuous else "pattern"
