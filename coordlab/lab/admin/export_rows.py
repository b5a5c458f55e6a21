"""oTree's exports, a session at a time. Its own functions hold every session's rows in memory."""

import csv
import io
from collections import UserList, defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cached_property
from typing import TextIO

import otree.export
from otree import settings
from otree.api import BasePlayer
from otree.common import get_models_module
from otree.database import AnyModel, db
from otree.export import get_fields_for_csv, get_rows_for_csv, sanitize_for_csv
from otree.models import Participant, Session
from otree.session import SessionConfig
from sqlalchemy import func
from sqlalchemy.orm import joinedload

from coordlab.engine import ledger
from coordlab.lab.otree_compat.patching import Original, wrap
from coordlab.lab.otree_compat.rows import allow_blank_fields, apps_in_export_order, stored_vars
from coordlab.lab.otree_compat.table import Patch
from coordlab.lab.storage import defaults
from coordlab.lab.storage.session_rows import complete_sessions
from coordlab.lab.storage.state import lab
from coordlab.lab.storage.stored import Stored, is_ours
from coordlab.output.files import as_text

Rows = Iterator[list[object]]


class Players(UserList[BasePlayer]):
    """The list that a `custom_export` gets. Going through it loads one session at a time."""

    def __init__(
        self,
        players: Iterable[BasePlayer] | None = None,
        model: type[BasePlayer] = BasePlayer,
        sessions: Iterable[Session] = (),
    ):
        self.model, self.sessions = model, list(sessions)
        if players is not None:
            self.data = list(players)

    @cached_property
    def data(self) -> list[BasePlayer]:  # type: ignore[override]
        return list(self._load())

    def __iter__(self) -> Iterator[BasePlayer]:
        return iter(self.data) if "data" in vars(self) else self._load()

    def _load(self) -> Iterator[BasePlayer]:
        model = self.model
        parents = [joinedload(key) for key in (model.participant, model.group, model.subsession)]
        for session in self.sessions:
            for player in model.objects_filter(session=session).order_by(model.id).options(parents):
                allow_blank_fields(player)
                yield player


def install() -> None:
    wrap(Patch.WIDE_EXPORT, _export_wide)
    wrap(Patch.APP_EXPORT, _export_app)
    wrap(Patch.CUSTOM_EXPORT, _export_custom)
    wrap(Patch.CHAT_EXPORT, _export_chat)


def write_csv(file: TextIO, rows: Iterable[Iterable[object]]) -> None:
    """oTree would let a spreadsheet run what a participant typed."""
    csv.writer(file).writerows([as_text(sanitize_for_csv(cell)) for cell in row] for row in rows)


def _export_wide(original: Original, file: TextIO, session_code: str | None = None) -> None:
    sessions = _sessions(session_code)
    write_csv(file, _wide(sessions) if sessions else [])


def _export_app(
    original: Original, app: str, file: TextIO, session_code: str | None = None
) -> None:
    header = [*_names("participant", Participant), *_round_names(app), *_names("session", Session)]
    sessions = _sessions(session_code, app)
    marks = defaults.can_be_in(app, sessions)
    write_csv(file, [header + defaults.COLUMNS if marks else header])
    for session in sessions:
        payoffs, column = _exact_payoffs(session), header.index("participant.payoff")
        rows = get_rows_for_csv(app, session.code)[1:]
        for row in rows:
            row[column] = payoffs.get(row[header.index("participant.id_in_session")], row[column])
        write_csv(file, defaults.marked(session, app, header, rows) if marks else rows)


def _export_custom(
    original: Original,
    app: str,
    file: TextIO,
    session_code: str | None = None,
    function_name: str = "custom_export",
) -> None:
    export = otree.export.get_custom_export_functions(app)[function_name]
    players = Players(model=get_models_module(app).Player, sessions=_sessions(session_code, app))
    write_csv(file, export(players))


def _export_chat(original: Original, file: TextIO, session_code: str | None = None) -> None:
    unguarded = io.StringIO(newline="")
    original(unguarded, session_code=session_code)
    unguarded.seek(0)
    csv.writer(file).writerows(map(as_text, row) for row in csv.reader(unguarded))


def _sessions(code: str | None, app: str = "") -> list[Session]:
    sessions = complete_sessions().filter_by(code=code) if code else complete_sessions()
    return [session for session in sessions if not app or app in session.config["app_sequence"]]


def _names(prefix: str, model: type[AnyModel]) -> list[str]:
    return [f"{prefix}.{field}" for field in get_fields_for_csv(model)]


def _round_names(app: str) -> list[str]:
    module, models = get_models_module(app), ("Player", "Group", "Subsession")
    return [name for model in models for name in _names(model.lower(), getattr(module, model))]


def _wide(sessions: list[Session]) -> Rows:
    own, shared = get_fields_for_csv(Participant), get_fields_for_csv(Session)
    editable = (key for each in sessions for key in SessionConfig(each.config).editable_fields())
    keys = list(dict.fromkeys(["name", *editable]))
    rounds = {
        app: db.query(func.max(get_models_module(app).Subsession.round_number)).scalar() or 0
        for app in apps_in_export_order(sessions)
        if app in settings.OTREE_APPS
    }
    # The column of rounds with default answers appears only if a session has one of our games.
    ours = [defaults.FIELD] if any(map(is_ours, sessions)) else []
    fields = list(dict.fromkeys([*settings.PARTICIPANT_FIELDS, *ours]))
    names = {app: _round_names(app) for app in rounds}
    yield [
        *(f"participant.{name}" for name in (*own, *fields)),
        *(f"session.{name}" for name in shared),
        *(f"session.config.{key}" for key in keys),
        *(f"session.{name}" for name in settings.SESSION_FIELDS),
        *(
            f"{app}.{n + 1}.{name}"
            for app in rounds
            for n in range(rounds[app])
            for name in names[app]
        ),
    ]
    for session in sessions:
        of_session = [getattr(session, name) for name in shared]
        of_session += [session.config.get(key) for key in keys]
        of_session += [stored_vars(session).get(name) for name in settings.SESSION_FIELDS]
        played = {app: _cells_by_seat(app, session) for app in rounds}
        payoffs = _exact_payoffs(session)
        for participant in session.get_participants():
            number, row = participant.id_in_session, [getattr(participant, name) for name in own]
            row[own.index("payoff")] = payoffs.get(number, participant.payoff)
            row += [stored_vars(participant).get(name) for name in fields]
            row += of_session
            for app in rounds:
                cells = played[app][number]
                row += cells + [""] * (rounds[app] * len(names[app]) - len(cells))
            yield row


def _cells_by_seat(app: str, session: Session) -> dict[int, list[object]]:
    """Each seat's Player, Group and Subsession fields, round after round."""
    header, *rows = get_rows_for_csv(app, session.code)
    seat, names = header.index("participant.id_in_session"), _round_names(app)
    first, cells = header.index(names[0]), defaultdict[int, list[object]](list)
    for row in rows:
        cells[row[seat]] += row[first : first + len(names)]
    return cells


def _exact_payoffs(session: Session) -> dict[int, float]:
    """Each seat's payoff. Under USE_POINTS, `participant.payoff` is rounded to whole points."""
    if not (settings.USE_POINTS and is_ours(session)):
        return {}
    stored, exact = Stored(session, lab.clock), {}
    for participant in session.get_participants() if stored.payoff_unit else ():
        seat = stored.seat_of(participant)
        bonus = ledger.own_bonus(stored.live, seat)
        other = Decimal(participant.payoff) - stored.credited[seat.number]
        exact[seat.number] = float(other + bonus / Decimal(str(stored.payoff_unit)))
    return exact
