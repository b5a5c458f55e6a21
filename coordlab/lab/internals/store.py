"""Keeps each session's `Play` in memory, and in step with oTree's tables.

Moves go into the apps' Player rows and the rest into `session.vars`, in the transaction of the
request that caused them, which oTree commits before it answers. Rows are written in bulk because
oTree's own regrouping commits once for each group, and loading a model costs more than a move.
"""

from dataclasses import dataclass, field
from decimal import Decimal
from itertools import zip_longest
from typing import Any

from otree.common import get_models_module
from otree.database import DBSession, db
from otree.models import Participant, Session
from sqlalchemy import bindparam, event

from coordlab.design import Design
from coordlab.design_files import signature
from coordlab.lab import clock, ledger
from coordlab.lab.board import Move
from coordlab.lab.play import Play

KEY = "coordlab"
FORMAT = 1

_MOVE_FIELDS = ("action", "source", "agent", "agent_error", "points", "agent_in_group")
_IDLE_SECONDS = 600

_open: dict[str, "Stored"] = {}  # by session code
_uncommitted: set[str] = set()
lost: set[str] = set()  # sessions to open again


@dataclass
class Stored:
    play: Play
    code: str
    id: int
    demo: bool
    app: Any
    participant_ids: dict[int, int]
    numbers: dict[str, int]  # by participant code
    saved: dict[str, Any]
    player_ids: dict[tuple[int, int], int] = field(default_factory=dict)  # by number and period
    used_at: float = field(default_factory=clock.now)

    def labels(self) -> dict[int, str]:
        rows = db.query(Participant.id_in_session, Participant.label).filter_by(session_id=self.id)
        return {number: label or "" for number, label in rows}

    def player_fields(self, round_number: int) -> dict[int, Any]:
        player = self.app.Player
        rows = db.query(Participant.id_in_session, *player.__table__.columns)
        rows = rows.filter(player.participant_id == Participant.id, player.session_id == self.id)
        return {row[0]: row for row in rows.filter(player.round_number == round_number)}


def is_ours(session: Session) -> bool:
    return KEY in session._vars


def create(session: Session, design: Design) -> None:
    app = get_models_module(session.config["app_sequence"][0])
    subsessions = _ids_by_round(app.Subsession, session.id)
    shared = {"design": signature(design), "seed": str(design.seed)}
    rounds = [divmod(period, design.rounds) for period in range(design.periods)]
    _update(
        app.Subsession,
        {
            subsessions[period]: shared | {"block": block + 1, "round_in_block": round + 1}
            for period, (block, round) in enumerate(rounds)
        },
    )
    session.vars[KEY] = Play(design, clock.now).stored() | {"format": FORMAT, "pages": _pages(app)}
    stored = read(session)
    stored.saved = stored.saved | {"seats": []}  # so that every seat's status is written
    stored.play.advance()
    save(stored)


def opened(code: str) -> Stored:
    """The session's play, kept in memory from now on."""
    if code not in _open:
        _open[code] = read(db.get_or_404(Session, code=code))
    _open[code].used_at = clock.now()
    return _open[code]


def active() -> list[Stored]:
    """The plays in memory, less those that nobody has used for a while and that need no clock."""
    for code, stored in list(_open.items()):
        if clock.now() - stored.used_at > _IDLE_SECONDS and not _running(stored.saved):
            del _open[code]
    return list(_open.values())


def open_running() -> None:
    """Take up the sessions that were being played, whether or not anyone comes back."""
    for session in db.query(Session):
        if is_ours(session) and _running(session._vars[KEY]):
            opened(session.code)


def forget(code: str) -> None:
    _open.pop(code, None)


def forget_all() -> None:
    """The plays are read again, so every running deadline starts afresh."""
    lost.update(_open)
    _open.clear()


def read(session: Session) -> Stored:
    if session.code in _open:
        return _open[session.code]
    saved = dict(session._vars[KEY])
    people = db.query(Participant.id_in_session, Participant.id, Participant.code)
    people = people.filter_by(session_id=session.id).all()
    stored = Stored(
        play=Play.restore(saved, clock.now),
        code=session.code,
        id=session.id,
        demo=session.is_demo,
        app=get_models_module(session.config["app_sequence"][0]),
        participant_ids={number: key for number, key, _ in people},
        numbers={code: number for number, _, code in people},
        saved=saved,
    )
    follow_fee(stored, session)
    if stored.play.started:
        _read_players(stored)
    return stored


def follow_fee(stored: Stored, session: Session) -> None:
    """oTree's Edit page can change the fee at any time."""
    fee = Decimal(session.config["participation_fee"])
    stored.play.design = stored.play.design.model_copy(update={"participation_fee": fee})


def follow_pages(stored: Stored) -> bool:
    """If the app's pages have changed, send everyone to the first, from which they skip ahead."""
    pages = _pages(stored.app)
    if stored.saved["pages"] == pages:
        return False
    people = db.query(Participant).filter_by(session_id=stored.id)
    people.update({"_max_page_index": len(pages) * stored.app.C.NUM_ROUNDS})
    people.filter(Participant._index_in_pages > 0).update({"_index_in_pages": 1})
    _write_vars(stored, stored.saved | {"pages": pages})
    return True


def save(stored: Stored) -> None:
    play, before = stored.play, stored.saved
    after = before | play.stored()
    if after == before and not play.unsaved:
        return
    _uncommitted.add(stored.code)
    if play.started and before["absent_at_start"] is None:
        _write_groups(stored)
    changed = {number for number, _ in play.unsaved}
    seats = zip_longest(after["seats"], before["seats"])
    changed |= {seat["number"] for seat, was in seats if seat != was}
    _write_moves(stored)
    _update(Participant, {stored.participant_ids[n]: _standing(play, n) for n in changed})
    if after != before:
        _write_vars(stored, after)


@event.listens_for(DBSession, "after_commit")
def _committed(_: Any) -> None:
    _uncommitted.clear()


@event.listens_for(DBSession, "after_soft_rollback")
def _rolled_back(*_: Any) -> None:
    """Memory must never be ahead of the database, so such plays are read again."""
    for code, stored in list(_open.items()):
        if code in _uncommitted or stored.play.unsaved:
            forget(code)
            lost.add(code)
    _uncommitted.clear()


def _standing(play: Play, number: int) -> dict[str, Any]:
    owed = ledger.account(play, play.seats[number])
    # oTree's monitor lists those whose status is blank.
    return {"payoff": owed.bonus, "status": owed.attendance.replace(ledger.IN_PROGRESS, "")}


def _running(saved: dict[str, Any]) -> bool:
    return saved["absent_at_start"] is not None and not saved["finished"]


def _pages(app: Any) -> list[str]:
    return [page.__name__ for page in app.page_sequence]


def _write_vars(stored: Stored, values: dict[str, Any]) -> None:
    db.query(Session).get(stored.id).vars[KEY] = stored.saved = values


def _ids_by_round(model: Any, session_id: int) -> list[int]:
    rows = db.query(model.id).filter_by(session_id=session_id).order_by(model.round_number)
    return [key for (key,) in rows]


def _update(model: Any, rows: dict[int, dict[str, Any]]) -> None:
    if rows:
        statement = model.__table__.update().where(model.id == bindparam("row"))
        db._db.execute(statement, [values | {"row": key} for key, values in rows.items()])


def _read_players(stored: Stored) -> None:
    player, board = stored.app.Player, stored.play.board
    numbers = {key: number for number, key in stored.participant_ids.items()}
    columns = [getattr(player, name) for name in _MOVE_FIELDS]
    rows = db.query(player.id, player.participant_id, player.round_number, *columns)
    rows = rows.filter(player.session_id == stored.id, player.round_number <= board.design.periods)
    for key, participant, round_number, *values in rows.order_by(player.round_number):
        stored.player_ids[numbers[participant], round_number - 1] = key
        move = Move(**dict(zip(_MOVE_FIELDS, values, strict=True)))
        if move.source:
            board.moves[numbers[participant]].append(move)


def _group_ids(stored: Stored, *periods: int) -> dict[tuple[int, int], int]:
    group = stored.app.Group
    rows = db.query(group.round_number, group.id_in_subsession, group.id)
    rows = rows.filter(group.session_id == stored.id)
    rows = rows.filter(group.round_number.in_([period + 1 for period in periods]))
    return {(round_number - 1, number): key for round_number, number, key in rows}


def _write_groups(stored: Stored) -> None:
    """oTree made one group for each round. Add the rest, and seat everyone."""
    app, board, design = stored.app, stored.play.board, stored.play.design
    subsessions = _ids_by_round(app.Subsession, stored.id)
    further = [
        {
            "session_id": stored.id,
            "subsession_id": subsessions[period],
            "round_number": period + 1,
            "id_in_subsession": group,
        }
        for period in range(design.periods)
        for group in range(2, design.groups + 1)
    ]
    if further:
        db._db.execute(app.Group.__table__.insert(), further)
    groups = _group_ids(stored, *range(design.periods))
    _read_players(stored)
    places = {}
    for (number, period), key in stored.player_ids.items():
        group, seat = board.place(number, period)
        places[key] = {"group_id": groups[period, group], "id_in_group": seat}
    _update(app.Player, places)


def _write_moves(stored: Stored) -> None:
    play, moves, outcomes = stored.play, {}, {}
    for number, period in play.unsaved:
        move = play.board.moves[number][period]
        moves[stored.player_ids[number, period]] = {f: getattr(move, f) for f in _MOVE_FIELDS}
        if move.points is not None and play.design.game == "min_effort":
            outcomes[period, play.board.place(number, period)[0]] = {
                "cost": play.board.game(number, period).cost,
                "minimum": min(play.board.actions(number, period)),
            }
    _update(stored.app.Player, moves)
    if outcomes:
        groups = _group_ids(stored, *{period for period, _ in outcomes})
        _update(stored.app.Group, {groups[group]: values for group, values in outcomes.items()})
    play.unsaved.clear()
