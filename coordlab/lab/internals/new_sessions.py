"""Checks a session config against its apps, and creates the session."""

import sys
from collections.abc import Mapping
from typing import Any

import otree.session
from otree import settings
from otree.api import WaitPage
from otree.common import get_builtin_constant, get_constants
from otree.database import db
from otree.models import Session

from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.lab.creation import live_designs
from coordlab.lab.internals.layout import App, Layout
from coordlab.lab.internals.reach import Original, wrap
from coordlab.lab.internals.state import lab
from coordlab.lab.internals.stored import Stored


def install() -> None:
    wrap(otree.session, "create_session", _create_session)


def checked_designs(config: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[int, Design]:
    """The designs of a config's games by place in its sequence. Empty if it has no game."""
    apps = Layout(config["app_sequence"]).apps
    games = {app.name: get_constants(app.name).GAME for app in apps if app.is_game}
    if not games:
        if "preset" in config:
            raise InputError("app_sequence has no coordlab app to play the design. Add its game.")
        return {}
    designs = live_designs(config, changes, games, settings.REAL_WORLD_CURRENCY_DECIMAL_PLACES)
    rate = (dict(config) | dict(changes)).get("real_world_currency_per_point", 1)
    if not settings.USE_POINTS and rate != 1 and len(apps) == len(games):
        raise InputError("real_world_currency_per_point is not used. Set points_per_unit instead.")
    for app in apps:
        if not app.is_game:
            _check_other_app(app, next(iter(designs.values())))
    return {config["app_sequence"].index(app): design for app, design in designs.items()}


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
            "play coordlab's games alone. Try agent_seats = 0, or leave that app out."
        )


def _create_session(original: Original, session_config_name: str, **options: Any) -> Session:
    """Check the designs first, so that a refusal leaves nothing behind."""
    config = otree.session.SESSION_CONFIGS_DICT.get(session_config_name)
    if config is None or not ("preset" in config or _has_game(config)):
        return original(session_config_name, **options)
    changes = dict(options.get("modified_session_config_fields") or {})
    asked = changes.get("participants")
    seats = options.get("num_participants") or asked or config["num_demo_participants"]
    try:
        if asked is not None and str(asked) != str(seats):
            raise InputError(
                f"participants = {asked}, but the session is to have {seats}. "
                "Leave participants out, and give the number of participants alone."
            )
        designs = checked_designs(config, changes | {"participants": seats})
    except InputError as error:
        if sys.argv[1:2] in (["test"], ["bots"], ["create_session"]):
            sys.exit(str(error))
        raise otree.session.CreateSessionInvalidArgs(str(error)) from None
    main = next(iter(designs.values()))
    changes |= {"seed": str(main.seed), "participation_fee": main.participation_fee}
    options |= {"num_participants": main.participants, "modified_session_config_fields": changes}
    session = original(session_config_name, **options)
    stored = Stored.create(session, designs, lab.clock)
    stored.live.advance()
    stored.save()
    db.commit()
    return session


def _has_game(config: Mapping[str, Any]) -> bool:
    return any(App.named(name).is_game for name in config["app_sequence"])
