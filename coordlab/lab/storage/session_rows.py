"""Creates and deletes a session's rows, in bulk and a slice at a time.

oTree builds a model for each row, and others wait until all are done. Here other requests come in
between, so a session is marked as incomplete meanwhile: its `archived` is neither true nor false.
That keeps it off both of oTree's lists. If the server crashes, it is deleted at the next start.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice, product

from otree.common import get_builtin_constant, get_constants, get_models_module
from otree.constants import get_role, get_roles
from otree.database import AnyModel, db
from otree.models import Participant, Session
from otree.models_concrete import RoomToSession
from sqlalchemy import Table, orm, select
from sqlalchemy.sql import ClauseElement

from coordlab.lab.otree_compat.rows import (
    ROLE,
    SESSION_VARS,
    find_admin_reports,
    groups_by_arrival,
    participant_columns,
    transaction,
)
from coordlab.lab.storage import turns
from coordlab.lab.storage.layout import Layout
from coordlab.lab.storage.state import lab

_SLICE_ROWS = 200


def complete_sessions() -> orm.Query:
    return db.query(Session).filter(Session.archived.isnot(None)).order_by(Session.id)


@contextmanager
def creating(progress: Callable[[str], None], **columns: object) -> Iterator[Session]:
    """Create a session's rows. It is complete after the block, or deleted if that fails."""
    inserted = transaction().execute(Session.__table__.insert(), columns | {"archived": None})
    db.commit()
    (key,) = inserted.inserted_primary_key
    try:
        session = db.query(Session).get(key)
        _fill(session, progress)
        yield session
        session.archived = False
        db.commit()
    except BaseException:
        db.rollback()
        delete(Session.id == key)
        raise


def delete(condition: ClauseElement) -> None:
    """Delete the sessions that meet the condition."""
    codes = dict(db.query(Session.id, Session.code).filter(condition))
    # Without its vars, the session is not loaded again by the ticker or for an open page.
    emptied: dict[object, object] = {Session.archived: None, SESSION_VARS: {}}
    db.query(Session).filter(Session.id.in_(codes)).update(emptied, synchronize_session=False)
    RoomToSession.objects_filter(RoomToSession.session_id.in_(codes)).delete(False)
    for code in codes.values():
        lab.store.forget(code)
    for key in codes:
        for table in reversed(AnyModel.metadata.sorted_tables):
            if "round_number" in table.c and "session_id" in table.c:
                _delete_rows(table, key)
        db.query(Session).filter_by(id=key).delete(False)  # the database deletes the linked rows
    db.commit()


def delete_incomplete() -> None:
    delete(Session.archived.is_(None))


def _fill(session: Session, progress: Callable[[str], None]) -> None:
    apps = session.config["app_sequence"]
    shared = participant_columns(session, Layout(apps).last_index)
    seats = range(1, session.num_participants + 1)
    participants = _insert(Participant, session.id, (shared | {"id_in_session": n} for n in seats))
    for app in apps:
        progress(f"Creating the rounds of {app}")
        _add_rounds(app, session.id, participants)
    for app in apps:
        model = get_models_module(app).Subsession
        if creating_session := getattr(model.get_user_defined_target(), "creating_session", None):
            progress(f"Running {app}.creating_session")
            for subsession in model.objects_filter(session=session).order_by(model.id).all():
                creating_session(subsession)
                turns.offer()
    find_admin_reports(session)


def _add_rounds(app: str, session_id: int, participants: list[int]) -> None:
    models, roles = get_models_module(app), get_roles(get_constants(app))
    size = get_builtin_constant(app, "players_per_group")
    if size is None or groups_by_arrival(models.Subsession):
        size = len(participants)
    rounds = [{"round_number": n + 1} for n in range(get_builtin_constant(app, "num_rounds"))]
    subsessions = _insert(models.Subsession, session_id, rounds)
    rounds = [row | {"subsession_id": key} for row, key in zip(rounds, subsessions, strict=True)]
    places = list(product(rounds, range(len(participants) // size)))
    numbered = (round | {"id_in_subsession": group + 1} for round, group in places)
    groups = _insert(models.Group, session_id, numbered)
    players = (
        round
        | {
            "group_id": key,
            "participant_id": participants[group * size + seat],
            "id_in_group": seat + 1,
            ROLE: get_role(roles, seat + 1),
        }
        for (round, group), key in zip(places, groups, strict=True)
        for seat in range(size)
    )
    _insert(models.Player, session_id, players)


def _insert(
    model: type[AnyModel], session_id: int, rows: Iterable[Mapping[str, object]]
) -> list[int]:
    """Insert the rows, and return their ids in the same order."""
    statement, remaining = model.__table__.insert().values(session_id=session_id), iter(rows)
    while some := list(islice(remaining, _SLICE_ROWS)):
        transaction().execute(statement, some)
        turns.offer()
    keys = select([model.id]).where(model.session_id == session_id).order_by(model.id)
    return [key for (key,) in transaction().execute(keys).fetchall()]


def _delete_rows(table: Table, session_id: int) -> None:
    some = select([table.c.id]).where(table.c.session_id == session_id).limit(_SLICE_ROWS)
    while transaction().execute(table.delete().where(table.c.id.in_(some))).rowcount:
        turns.offer()
