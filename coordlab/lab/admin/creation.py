"""Turns a session config and the experimenter's changes into the session's checked designs."""

from collections.abc import Callable, Collection, Mapping
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from agents.language_model import LanguageModel
from coordlab.design import MAX_SEED, Design
from coordlab.design.checks import check_live
from coordlab.errors import InputError
from coordlab.inputs.spelling import inline_toml
from coordlab.inputs.toml_files import read_toml
from coordlab.lab.admin import treatments
from coordlab.lab.configs import Config, form_value
from coordlab.lab.setup.own_keys import split_settings
from coordlab.loading.changes import plain_keys
from coordlab.loading.designs import PRESETS, from_stored, load_design
from coordlab.loading.learners import bot_of, is_class, kinds_in, resolve_learner
from coordlab.play.dealing import as_played
from coordlab.play.matching import draw_seed
from coordlab.policies.language_model import persona_of
from coordlab.policies.model_server import ModelServer
from coordlab.policies.own_class import checked_label

_FIXED_BY_THE_CONFIG = {"preset", "design", "designs", "treatments"}
# A session has one value of each of these, which comes from its first design.
_OF_THE_SESSION = ("agent_seats", "participation_fee", "completion_url", "declined_url")
# These belong to the first game's lobby. A further game is played by the cohorts that it formed.
_OF_THE_FIRST_GAME = ("start", "assign", "waiting_pay")
# A further game takes these from the first design, unless it has its own.
_INHERITED = (
    "lobby_seconds", "reading_seconds", "decision_seconds", "block_seconds", "agent_seconds",
    "cash_unit", "absent",
)  # fmt: skip


class SessionDesigns(NamedTuple):
    """Those of one treatment. A session has several under `assign = "matching_group"`."""

    by_app: dict[str, Design]  # the config's own design comes first
    treatment: str  # as the design file names it
    treatment_changes: str  # how the session differs from that treatment; empty if it does not


def config_design(config: Config, first_game: str) -> Design:
    """Return the config's design. A config written by hand starts from its first game's preset."""
    settings = split_settings(config, config.get("design", {}).get("game", first_game))[0]
    settings["participation_fee"] = Decimal(config["participation_fee"])
    if "design" not in config:
        seats = {"participants": config["num_demo_participants"]}
        return load_design(config.get("preset", first_game), **settings | seats)
    base = from_stored(config["design"])
    return load_design(base, **_differences(base, settings))


def live_designs(
    config: Config,
    changes: Mapping[str, object],
    games: Mapping[str, str],
    earlier: treatments.EarlierSessions,
    currency_places: int = 2,
    meanwhile: Callable[[], object] = lambda: None,
) -> list[SessionDesigns]:
    """Return a new session's designs, with their seeds drawn and their learners named in full.

    `meanwhile` is called repeatedly while a researcher's own learner is being tested, so that the
    server can answer other requests.
    """
    arms = chosen_designs(config, changes, games, earlier)
    for arm in arms:
        for app, design in arm.by_app.items():
            arm.by_app[app] = _playable(design, currency_places, meanwhile)
    return arms


def chosen_designs(
    config: Config,
    changes: Mapping[str, object],
    games: Mapping[str, str],
    earlier: treatments.EarlierSessions,
) -> list[SessionDesigns]:
    """Return the designs that the settings ask for, without testing their learners.

    `games` maps each game in the app sequence to the coordlab app that it is, or is a copy of.
    Every value in `changes` is used or refused.
    """
    _refuse_fixed_keys(changes, games)
    further = dict(config.get("designs", {}))
    if stray := further.keys() - games.keys():
        raise InputError(f"designs names {min(stray)}, which is no coordlab app in app_sequence.")
    study = config_design(config, next(iter(games.values())))
    given = split_settings(changes, study.game)[0]
    if "treatment" in given:
        study = load_design(study, treatment=given.pop("treatment"))
    arms = treatments.choose(study, given, earlier)
    if len(arms) > 1:  # they must fit into one session
        load_design(study, **_differences(arms[0], given))
    mains = [load_design(arm, **_differences(arm, given)) for arm in arms]
    seed = draw_seed() if mains[0].seed is None else mains[0].seed
    found = []
    for arm, main, played in zip(arms, mains, as_played(mains, seed), strict=True):
        designs = _games_of(load_design(main, seed=seed), played, games, further, given)
        differences = treatments.differences(study, arm, main, given)
        name = {"treatment": treatments.recorded_name(arm.treatment, differences)}
        named = {app: design.with_changes(name) for app, design in designs.items()}
        found.append(SessionDesigns(named, arm.treatment, differences))
    return found


def _games_of(
    main: Design,
    cohort: Design,
    games: Mapping[str, str],
    further: Mapping[str, str],
    given: Collection[str],
) -> dict[str, Design]:
    """Return one treatment's designs by app. `cohort` is `main` with the seats of one cohort."""
    main_app = next((app for app in games if games[app] == main.app and app not in further), None)
    if main_app is None:
        raise InputError(f"The design is played in the app {main.app}. Put that in app_sequence.")
    designs = {main_app: main}
    for app in (app for app in games if app != main_app):
        source, seed = further.get(app, games[app]), (main.seed or 0) + len(designs)
        design = _further_design(source, cohort, given, seed)
        if design.app != games[app]:
            raise InputError(
                f"designs gives {app} a design that is played in the app {design.app}. "
                f"Give it a design for {games[app]}."
            )
        if main.is_dealt:
            seats = {"participants": main.participants, "agent_seats": main.agent_seats}
            design = design.with_changes(seats, assign="matching_group")
        designs[app] = design
    if main_app != next(iter(games)) and (main.is_dealt or main.waiting_pay):
        raise InputError(
            f"start, assign and waiting_pay apply to the first game, but the design is played in "
            f"{main_app}, after {next(iter(games))}. Make the first game's design the config's own."
        )
    return designs


def _refuse_fixed_keys(changes: Mapping[str, object], games: Collection[str]) -> None:
    for key in changes:
        if key in _FIXED_BY_THE_CONFIG:
            raise InputError(f"{key} cannot be changed. Choose another session config.")
        if key.partition(".")[0] in games:
            raise InputError(
                f"{key} cannot be given here. Settings without an app's name change the first "
                "design. To change a further game, edit its design file."
            )


def _differences(design: Design, settings: Mapping[str, object]) -> dict[str, object]:
    """Leave out the settings that the design already has."""
    own = {key: form_value(getattr(design, key)) for key in design.setting_keys}
    return {key: value for key, value in settings.items() if own.get(key) != form_value(value)}


def _further_design(source: str, main: Design, given: Collection[str], seed: int) -> Design:
    """Return the design of a further game. `given` are the settings changed for this session."""
    try:
        own, written = _own_treatment(source, main.treatment)
        for key in written.intersection(_OF_THE_SESSION).difference(given):
            if getattr(own, key) != getattr(main, key):
                raise InputError(
                    f"{key} = {inline_toml(getattr(own, key))}, but the first design has "
                    f"{inline_toml(getattr(main, key))}, and a session has only one {key}. "
                    "Remove the line, or give both designs the same value."
                )
        defaults = type(own).model_fields
        for key in written.intersection(_OF_THE_FIRST_GAME):
            if getattr(own, key) != defaults[key].default:
                raise InputError(f"{key} belongs in the first design. Remove the line here.")
        unset = [key for key in _INHERITED if getattr(own, key) == defaults[key].default]
        taken = {"participants", *_OF_THE_SESSION} | set(unset) - written
        settings = {key: getattr(main, key) for key in sorted(taken)}
        return load_design(own, **settings, seed=seed % MAX_SEED if own.seed is None else own.seed)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _own_treatment(source: str, treatment: str) -> tuple[Design, set[str]]:
    """Return a further game's design in this treatment, and the settings written in its file."""
    own, path = load_design(source), Path(source)
    written = set(plain_keys(read_toml(path)) if source not in PRESETS and path.is_file() else ())
    if len(own.arms) > 1 and not treatment:
        raise InputError(
            "a session's treatment comes from its first design. Name the treatments there "
            f"too, as in [treatments.{next(iter(own.arms))}]."
        )
    if not own.treatments:
        return own, written
    arm = load_design(own, treatment=treatment or own.treatment).arm()
    return arm, written | own.treatments[arm.treatment].keys()


def _playable(design: Design, currency_places: int, meanwhile: Callable[[], object]) -> Design:
    check_live(design)
    for key in ("cash_unit", "participation_fee"):
        if (amount := getattr(design, key)) % Decimal(10) ** -currency_places:
            whole = round(amount) or 1
            raise InputError(
                f"{key} = {amount} has more decimal places than this currency. Try {key} = {whole}."
            )
    settings = {"agent": design.agent, "bot": bot_of(design)}
    specs = dict.fromkeys(spec for setting in settings.values() for spec in kinds_in(setting))
    labels = {spec: _label(spec, design, meanwhile) for spec in specs}
    in_full = {key: [labels[spec] for spec in kinds_in(settings[key])] for key in settings}
    return load_design(design, **in_full)


def _label(spec: str, design: Design, meanwhile: Callable[[], object]) -> str:
    """Return a learner's name with all its parameters. Refuse a learner that cannot play."""
    if is_class(spec):
        return checked_label(spec, design, meanwhile)
    learner = resolve_learner(spec, design)
    if isinstance(learner, LanguageModel):
        ModelServer().require()
        persona_of(learner)
    return learner.label
