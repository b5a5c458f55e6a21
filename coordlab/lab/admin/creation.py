"""From a session config, as changed on oTree's "create session" page, to its checked designs."""

import random
from collections import Counter
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

from agents.language_model import LanguageModel
from coordlab.design import MAX_SEED, Design
from coordlab.design.checks import check_live
from coordlab.errors import InputError
from coordlab.lab.configs import form_value
from coordlab.lab.setup.own_keys import split_settings
from coordlab.loading.designs import from_stored, load_design
from coordlab.loading.learners import bot_of, is_class, kinds_in, resolve_learner
from coordlab.play.matching import draw_seed
from coordlab.policies.language_model import persona_of
from coordlab.policies.model_server import ModelServer
from coordlab.policies.own_class import checked_label

# What a further game always takes from the first, and what it takes unless it has its own.
_SHARED = ("participants", "agent_seats", "participation_fee", "completion_url", "declined_url")
_INHERITED = ("lobby_seconds", "reading_seconds", "decision_seconds", "cash_unit", "absent")


def config_design(config: Mapping[str, Any], first_game: str) -> Design:
    """A config that `session_config` did not make starts from its first game's own design."""
    settings = split_settings(config)[0]
    settings["participation_fee"] = Decimal(settings["participation_fee"])
    if "design" not in config:
        seats = {"participants": config["num_demo_participants"]}
        return load_design(config.get("preset", first_game), **settings | seats)
    base = from_stored(config["design"])
    return load_design(base, **_differences(base, settings))


def live_designs(
    config: Mapping[str, Any],
    changes: Mapping[str, Any],
    games: Mapping[str, str],
    sessions_run: Counter[str],
    currency_places: int = 2,
    meanwhile: Callable[[], object] = lambda: None,
) -> dict[str, Design]:
    """A new session's designs by app, the main one first, with seeds and learners in full.

    `games` says which of coordlab's apps each game in the sequence is. `changes` are the
    experimenter's, and `sessions_run` counts the config's earlier sessions by treatment.
    `meanwhile` is called again and again while a researcher's class is being tried.
    """
    if refused := {"preset", "design", "designs"} & changes.keys():
        raise InputError(f"{min(refused)} cannot be changed. Choose another session config.")
    further = dict(config.get("designs", {}))
    if stray := further.keys() - games.keys():
        raise InputError(f"designs names {min(stray)}, which is no coordlab app in app_sequence.")
    study = config_design(config, next(iter(games.values())))
    main = _arm(study, split_settings(changes)[0], sessions_run)
    main_app = next((app for app in games if games[app] == main.app and app not in further), None)
    if main_app is None:
        raise InputError(f"The design is played in the app {main.app}. Put that in app_sequence.")
    seed = draw_seed() if main.seed is None else main.seed
    designs = {main_app: load_design(main, seed=seed)}
    for app in (app for app in games if app != main_app):
        design = _further_design(further.get(app, games[app]), main, seed + len(designs))
        if design.app != games[app]:
            raise InputError(f"designs gives {app} a design for {design.app}. Give it its own.")
        designs[app] = design
    return {app: _playable(design, currency_places, meanwhile) for app, design in designs.items()}


def _differences(design: Design, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that are not simply the design's own, as the form shows them."""
    own = {key: form_value(getattr(design, key)) for key in design.setting_keys}
    return {key: value for key, value in settings.items() if own.get(key) != form_value(value)}


def _arm(study: Design, changes: dict[str, Any], sessions_run: Counter[str]) -> Design:
    """The treatment that was asked for, or one of those run least, with the other changes."""
    if "treatment" in changes:
        study = load_design(study, treatment=changes.pop("treatment"))
    fewest = min(sessions_run[name] for name in study.arms)
    arm = study.arms[random.choice([name for name in study.arms if sessions_run[name] == fewest])]
    # The form sends the study's own values too, which must not undo the treatment's.
    seats = {key: changes.pop(key) for key in changes.keys() & {"participants"}}
    return load_design(arm, **_differences(study, changes) | _differences(arm, seats))


def _further_design(source: str, main: Design, seed: int) -> Design:
    try:
        own = load_design(source)
        if len(own.arms) > 1 and not main.treatment:
            raise InputError(
                "a session's treatment comes from its first design. Name the treatments there "
                f"too, as in [treatments.{next(iter(own.arms))}]."
            )
        if own.treatments:
            own = load_design(own, treatment=main.treatment or own.treatment).arm()
        else:  # it is the same in every treatment, and its exports still say which
            own = own.with_changes({"treatment": main.treatment})
        defaults = type(own).model_fields
        inherited = [key for key in _INHERITED if getattr(own, key) == defaults[key].default]
        settings = {key: getattr(main, key) for key in (*_SHARED, *inherited)}
        return load_design(own, **settings, seed=seed % MAX_SEED if own.seed is None else own.seed)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _playable(design: Design, currency_places: int, meanwhile: Callable[[], object]) -> Design:
    check_live(design)
    for key in ("cash_unit", "participation_fee"):
        if (amount := getattr(design, key)) % Decimal(10) ** -currency_places:
            whole = round(amount) or 1
            raise InputError(f"{key} = {amount} is not money here. Try {key} = {whole}.")
    settings = {"agent": design.agent, "bot": bot_of(design)}
    specs = dict.fromkeys(spec for setting in settings.values() for spec in kinds_in(setting))
    labels = {spec: _label(spec, design, meanwhile) for spec in specs}
    in_full = {key: [labels[spec] for spec in kinds_in(settings[key])] for key in settings}
    return load_design(design, **in_full)


def _label(spec: str, design: Design, meanwhile: Callable[[], object]) -> str:
    """A learner's name with its parameters, if it can play."""
    if is_class(spec):
        return checked_label(spec, design, meanwhile)
    learner = resolve_learner(spec, design)
    if isinstance(learner, LanguageModel):
        ModelServer().require()
        persona_of(learner)
    return learner.label
