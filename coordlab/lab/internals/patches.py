"""Changes to oTree's behaviour, made once as the apps are imported."""

import sys
from functools import cache
from html import escape
from typing import Any

import otree.cli.prodserver1of2
import otree.database
import otree.export
import otree.session
from otree import settings
from otree.channels.utils import channel_layer, session_monitor_group_name
from otree.currency import RealWorldCurrency
from otree.models import Participant, Session

from coordlab.errors import InputError
from coordlab.lab import ledger
from coordlab.lab.creation import live_design
from coordlab.lab.internals import lookups, store, templates, ticker
from coordlab.lab.internals.reach import Original, replace, wrap
from coordlab.output.files import as_text


@cache
def install() -> None:
    templates.install()
    wrap(otree.session, "create_session", _create_session)
    wrap(otree.session.SessionConfig, "custom_editable_fields", _no_second_exchange_rate)
    wrap(otree.export, "_export_csv", _export_text_as_text)
    wrap(otree.export, "get_rows_for_monitor", _monitor_labels_as_text)
    wrap(otree.database.db, "get_or_404", _get_or_404)
    wrap(Participant, "_update_monitor_table", _only_if_watched)
    wrap(Participant, "payoff_plus_participation_fee", _fee_only_for_those_who_came)
    wrap(Session, "advance_last_place_participants", _advance_slowest)
    wrap(Session, "advance_selected_participants", _advance_selected)
    wrap(otree.cli.prodserver1of2, "run_uvicorn", _serve)
    # `otree test` would start from the real database's rows, and export them with its own.
    wrap(otree.database, "load_in_memory_db", lambda original: None)
    if "timeoutsubprocess" in sys.argv:
        # The worker would hold SQLite's write lock while it calls the server.
        replace(otree.database.sqlite_disk_conn, "isolation_level", None)
    # A field loses this attribute when it is inherited from a shared model.
    replace(otree.database.OTreeColumn, "form_props", {})


def _create_session(original: Original, session_config_name: str, **options: Any) -> Session:
    """Check the design first: an error in `creating_session` would leave half a session behind."""
    config = otree.session.SESSION_CONFIGS_DICT.get(session_config_name, {})
    if "preset" not in config:
        return original(session_config_name, **options)
    changes = dict(options.get("modified_session_config_fields") or {})
    seats = options["num_participants"] = options.get("num_participants") or changes.get(
        "participants", config["num_demo_participants"]
    )
    try:
        if "preset" in changes:
            raise InputError("preset cannot be changed. Choose another session config.")
        design = live_design(config | changes, seats, settings.REAL_WORLD_CURRENCY_DECIMAL_PLACES)
    except InputError as error:
        if sys.argv[1:2] in (["test"], ["bots"], ["create_session"]):
            sys.exit(str(error))
        raise otree.session.CreateSessionInvalidArgs(str(error)) from None
    options["modified_session_config_fields"] = changes | {"seed": str(design.seed)}
    session = original(session_config_name, **options)
    store.create(session, design)
    otree.database.db.commit()
    return session


def _no_second_exchange_rate(original: Original, config: dict[str, Any]) -> list[str]:
    unused = "real_world_currency_per_point" if "preset" in config else None
    return [key for key in original(config) if key != unused]


def _export_text_as_text(original: Original, file: Any, rows: Any) -> None:
    original(file, ([as_text(cell) for cell in row] for row in rows))


def _monitor_labels_as_text(original: Original, participants: Any) -> list[dict[str, Any]]:
    return [row | {"label": escape(row["label"] or "")} for row in original(participants)]


def _only_if_watched(original: Original, participant: Participant) -> None:
    """oTree would start an event loop for each page, to tell a monitor that nobody has open."""
    if channel_layer._subs.get(session_monitor_group_name(participant._session_code)):
        original(participant)


def _get_or_404(original: Original, model: Any, msg: str = "Not found", **keys: Any) -> Any:
    return lookups.find(model, **keys) or original(model, msg, **keys)


def _fee_only_for_those_who_came(original: Original, participant: Participant) -> Any:
    if not store.is_ours(participant.session):
        return original(participant)
    play = store.opened(participant._session_code).play
    return RealWorldCurrency(ledger.account(play, play.seats[participant.id_in_session]).amount)


def _advance_slowest(original: Original, session: Session, **options: Any) -> None:
    """oTree would submit a default for a person. Here it starts the session, or is a takeover."""
    if not store.is_ours(session):
        return original(session, **options)
    return _take_over(session, None)


def _advance_selected(original: Original, session: Session, participants: list[Any]) -> None:
    if not store.is_ours(session):
        return original(session, participants)
    return _take_over(session, [participant.id_in_session for participant in participants])


def _take_over(session: Session, numbers: list[int] | None) -> None:
    stored = store.opened(session.code)
    play = stored.play
    if play.started:
        for seat in play.slowest() if numbers is None else [play.seats[n] for n in numbers]:
            play.take_over(seat)
    elif any(seat.came for seat in play.seats.values()) and numbers is None:
        play.start()
    ticker.advance(play)
    store.save(stored)


def _serve(original: Original, address: str, port: int, *, is_devserver: bool) -> None:
    # oTree builds its routes from the apps, so the server can be imported only after them.
    from coordlab.lab.internals import server

    server.prepare(address, port, is_devserver)
    original(address, port, is_devserver=is_devserver)
