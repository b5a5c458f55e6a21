"""Checks a session config against its apps, and creates the session."""

import sys
from collections.abc import Callable, Mapping
from decimal import Decimal
from itertools import product
from typing import Annotated

import otree.session
from otree import settings
from otree.api import Page, WaitPage
from otree.common import get_builtin_constant, get_constants, get_models_module
from otree.currency import RealWorldCurrency
from otree.database import db
from otree.models import Session
from otree.room import ROOM_DICT
from otree.session import SessionConfig
from pydantic import BaseModel, ConfigDict, Field, PositiveInt, TypeAdapter, ValidationError
from starlette.datastructures import URL
from starlette.requests import Request

from coordlab.design import Design
from coordlab.engine.session import Games
from coordlab.errors import InputError
from coordlab.inputs.spelling import PARAMETER_PREFIX
from coordlab.lab.admin.creation import SessionDesigns, chosen_designs, live_designs
from coordlab.lab.admin.treatments import EarlierSessions
from coordlab.lab.configs import Config, form_value
from coordlab.lab.otree_compat.patching import Original, wrap
from coordlab.lab.otree_compat.rows import SESSION_VARS
from coordlab.lab.otree_compat.table import Patch
from coordlab.lab.setup import sockets
from coordlab.lab.storage import formats, session_rows, turns, wording_rows
from coordlab.lab.storage.layout import App, Layout
from coordlab.lab.storage.state import lab
from coordlab.lab.storage.stored import Stored
from coordlab.loading.designs import load_design
from coordlab.pages.arriving import check_one_consent_form
from coordlab.play.dealing import as_played
from coordlab.texts.wording import Wording
from coordlab.texts.wording_checks import checked_wording

FEE, RATE = "participation_fee", "real_world_currency_per_point"
_RATE = TypeAdapter[float](Annotated[float, Field(ge=0, allow_inf_nan=False)])

_OWN_WAIT_PAGE = "Put it on a WaitPage of your own, after this page."
_NOT_ON_A_GAMES_PAGE = {
    "after_all_players_arrive": _OWN_WAIT_PAGE,
    "wait_for_all_groups": _OWN_WAIT_PAGE,
    "group_by_arrival_time": "The design draws the groups.",
    "timeout_seconds": "Set decision_seconds or reading_seconds in the design.",
    "get_timeout_seconds": "Set decision_seconds or reading_seconds in the design.",
    "live_method": "Put it on a page of your own.",
    "js_vars": "Use vars_for_template, and {{ name|json }} in the template.",
}


def install() -> None:
    wrap(Patch.CREATE_SESSION, _create_session)
    wrap(Patch.START_LINKS, _links_for_people_only)


def has_game(config: Config) -> bool:
    return "design" in config or any(App.named(name).is_game for name in config["app_sequence"])


def checked_designs(config: Config, changes: Mapping[str, object]) -> dict[str, Design]:
    """Return the designs that a session of this config would play, by app."""
    return _designs(config, changes, EarlierSessions())[0].by_app if has_game(config) else {}


def planned_designs(config: Config, changes: Mapping[str, object]) -> list[SessionDesigns]:
    """Each treatment's designs for a description or a preview, which must not run any learner."""
    return chosen_designs(config, changes, _games(config), EarlierSessions())


def _games(config: Config) -> dict[str, str]:
    """Return each game in the app sequence, with the coordlab app that it is or is a copy of."""
    names = [name for name in config["app_sequence"] if App.named(name).is_game]
    if not names:
        raise InputError("app_sequence has no coordlab app to play the design. Add its game.")
    return {name: get_constants(name).APP for name in names}


def _designs(
    config: Config, changes: Mapping[str, object], earlier: EarlierSessions
) -> list[SessionDesigns]:
    apps, games = Layout(config["app_sequence"]).apps, _games(config)
    places = settings.REAL_WORLD_CURRENCY_DECIMAL_PLACES
    designs = live_designs(config, changes, games, earlier, places, turns.offer)
    rate = (dict(config) | dict(changes)).get(RATE, 1)
    if not settings.USE_POINTS and rate != 1 and len(apps) == len(games):
        raise InputError("real_world_currency_per_point is not used. Set points_per_unit instead.")
    for app in apps:
        if app.is_game:
            _check_game_app(app)
        else:
            _check_other_app(app, next(iter(designs[0].by_app.values())))
    return designs


def _check_game_app(app: App) -> None:
    """Refuse the oTree features that a game's own pages would silently ignore."""
    if get_builtin_constant(app.name, "players_per_group"):
        raise InputError(f"{app.name}: leave PLAYERS_PER_GROUP at None, and set group_size.")
    for page, (name, cure) in product(app.pages, _NOT_ON_A_GAMES_PAGE.items()):
        if hasattr(page, "_phase") and getattr(page, name, None) != getattr(Page, name, None):
            raise InputError(f"{app.name}: {page.__name__} does not take {name}. {cure}")


def _check_other_app(app: App, design: Design) -> None:
    size = get_builtin_constant(app.name, "players_per_group") or 1
    if design.participants % size:
        raise InputError(
            f"{app.name} has groups of {size}, and {design.participants} seats cannot be split "
            "into them. Give a number of participants that suits every app."
        )
    settles = any(
        page.after_all_players_arrive is not WaitPage.after_all_players_arrive
        for page in app.wait_pages
    )
    if design.agent_seats and (settles or (size > 1 and app.wait_pages)):
        raise InputError(
            f"agent_seats = {design.agent_seats}, but {app.name} is played in groups, and agents "
            "can play only coordlab's games. Try agent_seats = 0, or leave that app out."
        )


def checked_money(changes: Mapping[str, object]) -> dict[str, Decimal | float]:
    """Return the fee and the exchange rate among the changes as numbers, or refuse them."""
    checked: dict[str, Decimal | float] = {}
    if FEE in changes:
        fee = load_design("min_effort", participation_fee=changes[FEE]).participation_fee
        if fee != RealWorldCurrency(fee):
            raise InputError(
                f"{FEE} = {fee} has more decimal places than this currency. "
                f"Try {FEE} = {round(fee)}."
            )
        checked[FEE] = fee
    if RATE in changes:
        try:
            checked[RATE] = _RATE.validate_python(changes[RATE])
        except ValidationError:
            problem = f"{RATE} = {changes[RATE]!r} is not a number of at least 0, such as 0.05."
            raise InputError(problem) from None
    return checked


class _Order(BaseModel):
    """The arguments of oTree's `create_session`, which its REST API passes on unchecked."""

    model_config = ConfigDict(extra="forbid")

    session_config_name: str
    num_participants: PositiveInt | None = None
    modified_session_config_fields: dict[str, object] | None = None
    room_name: str | None = None
    label: str | None = ""
    is_demo: bool = False
    is_mturk: bool = False
    progress_message_fxn: Callable[[str], None] = lambda message: None


def _create_session(original: Original, session_config_name: str, **options: object) -> Session:
    """Replaces oTree's function, which leaves half a session in the database after an error."""
    try:
        order = _read_order(session_config_name=session_config_name, **options)
        config, seats, arms = _checked(order)
        wordings = _wordings(config, arms)
    except InputError as error:
        if sys.argv[1:2] in (["test"], ["bots"], ["create_session"]):
            sys.exit(str(error))
        raise otree.session.CreateSessionInvalidArgs(str(error)) from None
    columns = order.model_dump(include={"label", "is_demo", "is_mturk"})
    columns |= {"config": config, "num_participants": seats}
    with session_rows.creating(order.progress_message_fxn, **columns) as session:
        if arms:
            wording_rows.write(session.id, wordings)
            Stored.create(session, arms, lab.clock).save()
        if order.room_name:
            ROOM_DICT[order.room_name].set_session(session)
    if arms and arms[0][0][1].agent_seats == seats:
        _play_out(session.code)
    return session


def _wordings(config: Config, arms: list[Games]) -> dict[tuple[int, int], Wording]:
    """Return the checked words by treatment and part."""
    if not arms:
        return {}
    firsts, wordings = [games[0][1] for games in arms], {}
    has_bots = sys.argv[1:2] in (["test"], ["bots"])
    for_people = firsts[0].agent_seats < firsts[0].participants and not has_bots
    cohorts = as_played(firsts, firsts[0].seed or 0)
    for arm, (games, cohort) in enumerate(zip(arms, cohorts, strict=True)):
        for part, design in games:
            texts = get_models_module(config["app_sequence"][part]).Texts
            played = design.for_seats(cohort.participants)
            wordings[arm, part] = checked_wording(texts, played, for_people)
    check_one_consent_form(cohorts, [wordings[arm, games[0][0]] for arm, games in enumerate(arms)])
    return wordings


def _links_for_people_only(original: Original, session: Session, request: Request) -> list[URL]:
    links = original(session, request)
    if not (stored := lab.store.find(session.code)):
        return links
    return links[: len(links) - stored.live.design.agent_seats]


def _play_out(code: str) -> None:
    """Play a session that has only agents. The ticker finishes it if some of them are slow."""
    while not lab.advance(lab.store.opened(code)):
        turns.offer()
    db.commit()


def _read_order(**arguments: object) -> _Order:
    try:
        order = _Order.model_validate(arguments)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{first['loc'][0]} = {first['input']!r}: {first['msg']}.") from None
    if order.session_config_name not in otree.session.SESSION_CONFIGS_DICT:
        raise InputError(f"settings.py has no session config {order.session_config_name!r}.")
    if order.room_name and order.room_name not in ROOM_DICT:
        raise InputError(f"settings.py has no room {order.room_name!r}.")
    return order


def _checked(order: _Order) -> tuple[SessionConfig, int, list[Games]]:
    """Return the new session's config, its number of seats, and each treatment's games."""
    config = otree.session.SESSION_CONFIGS_DICT[order.session_config_name]
    changes, seats = dict(order.modified_session_config_fields or {}), order.num_participants
    if fixed := changes.keys() & otree.session.NON_EDITABLE_FIELDS:
        raise InputError(f"{min(fixed)} cannot be changed. Choose another session config.")
    arms: list[Games] = []
    if has_game(config):
        changes |= checked_money(changes)
        seats_asked = {"participants": _seats(config, changes, seats)}
        designs = _designs(config, changes | seats_asked, _earlier_sessions(config["name"]))
        place = config["app_sequence"].index
        arms = [[(place(app), arm.by_app[app]) for app in _games(config)] for arm in designs]
        changes |= _as_played(config | changes, designs)
        first = next(iter(designs[0].by_app.values()))
        seats = first.participants
        if sys.argv[1:2] not in (["test"], ["bots"]):  # whose bots need no connections
            sockets.make_space_for(seats - first.agent_seats)
    seats = seats or max(config.get_lcm(), 2)
    if seats % config.get_lcm():
        raise InputError(f"The number of participants must be a multiple of {config.get_lcm()}.")
    changed = SessionConfig(config | changes)
    changed.clean()
    return changed, seats, arms


def _as_played(config: Config, arms: list[SessionDesigns]) -> dict[str, object]:
    """Return what `session.config` must hold so that oTree's exports and other apps are right.

    A setting in which the session's treatments differ is left empty.
    """
    played = [_of_one_arm(config, designs) for designs in arms]
    values = {
        key: {own.get(key, config.get(key)) for own in played} for own in played for key in own
    }
    return {key: own.pop() if len(own) == 1 else "" for key, own in values.items()}


def _of_one_arm(config: Config, designs: SessionDesigns) -> dict[str, object]:
    main = next(iter(designs.by_app.values()))
    tables = config.get("design", {}).get("treatments", {})
    parameters = (key for key in main.setting_keys if key.startswith(PARAMETER_PREFIX))
    keys = config.keys() & {*tables.get(designs.treatment, {}), *main.game_keys, *parameters}
    played: dict[str, object] = {key: form_value(getattr(main, key)) for key in keys}
    if designs.treatment:
        played |= {"treatment": designs.treatment, "treatment_changes": designs.treatment_changes}
    return played | {"seed": str(main.seed), FEE: main.participation_fee}


def _seats(config: Config, changes: Mapping[str, object], given: int | None) -> object:
    asked = changes.get("participants")
    if given and asked is not None and str(asked) != str(given):
        raise InputError(
            f"participants = {asked}, but the session is to have {given}. "
            "Leave participants out, and give only the number of participants."
        )
    return given or (config["num_demo_participants"] if asked is None else asked)


def _earlier_sessions(config_name: str) -> EarlierSessions:
    """Count the config's real sessions. One that was ended before it started is left out."""
    earlier = EarlierSessions()
    for config, variables in db.query(Session.config, SESSION_VARS).filter_by(is_demo=False):
        if config["name"] == config_name and formats.KEY in variables:
            stored = variables[formats.KEY]
            first_games = [plays[0] for plays in stored["cohorts"].values()]
            started = any(game["line_up"] is not None for game in first_games)
            if started or not first_games[0]["ended"]:
                opened = started or any(seat["came"] for seat in stored["seats"])
                counts = earlier.run if opened else earlier.unopened
                counts.update(games[0][1].get("treatment", "") for games in stored["arms"])
    return earlier
