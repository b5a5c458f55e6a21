"""Creates and deletes a session's rows, in bulk and a slice at a time.

oTree builds a model for each row and keeps its lock until all are done. Here other requests come in
between, so a session is marked as incomplete meanwhile: its `archived` is neither true nor false.
That keeps it off both of oTree's lists, and whatever a crash leaves is deleted at the next start.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice, product
from typing import Any

from otree.common import get_builtin_constant, get_constants, get_models_module
from otree.constants import get_role, get_roles
from otree.database import AnyModel, db
from otree.models import Participant, Session
from otree.models_concrete import RoomToSession
from sqlalchemy import select

from coordlab.lab.storage.layout import Layout
from coordlab.lab.storage.state import lab
from coordlab.lab.storage.turns import turns

_SLICE_ROWS = 200


def complete_sessions() -> Any:
    return db.query(Session).filter(Session.archived.isnot(None)).order_by(Session.id)


@contextmanager
def creating(progress: Callable[[str], None], **columns: Any) -> Iterator[Session]:
    """A session as oTree creates it. It is complete when the block ends, and gone if that fails."""
    inserted = db._db.execute(Session.__table__.insert(), columns | {"archived": None})
    db.commit()
    (key,) = inserted.inserted_primary_key
    try:
        session = db.query(Session).get(key)
        with turns.taking():
            _fill(session, progress)
        yield session
        session.archived = False
        db.commit()
    except BaseException:
        db.rollback()
        delete(Session.id == key)
        raise


def delete(condition: Any) -> None:
    """Delete the sessions that meet the condition."""
    codes = dict(db.query(Session.id, Session.code).filter(condition))
    # Without its vars, a session is not taken up again by the clock or by an open page.
    emptied: dict[str, Any] = {"archived": None, "_vars": {}}
    db.query(Session).filter(Session.id.in_(codes)).update(emptied, synchronize_session=False)
    RoomToSession.objects_filter(RoomToSession.session_id.in_(codes)).delete(False)
    for code in codes.values():
        lab.store.forget(code)
    with turns.taking():
        for key in codes:
            for table in reversed(AnyModel.metadata.sorted_tables):
                if "round_number" in table.c and "session_id" in table.c:
                    _delete_rows(table, key)
            db.query(Session).filter_by(id=key).delete(False)  # the rest go by cascade
    db.commit()


def delete_incomplete() -> None:
    delete(Session.archived.is_(None))


def _fill(session: Session, progress: Callable[[str], None]) -> None:
    apps = session.config["app_sequence"]
    shared = {"_session_code": session.code, "_max_page_index": Layout(apps).last_index}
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
    session._set_admin_report_app_names()


def _add_rounds(app: str, session_id: int, participants: list[int]) -> None:
    models, roles = get_models_module(app), get_roles(get_constants(app))
    size = get_builtin_constant(app, "players_per_group")
    if size is None or models.Subsession._has_group_by_arrival_time():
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
            "_role": get_role(roles, seat + 1),
        }
        for (round, group), key in zip(places, groups, strict=True)
        for seat in range(size)
    )
    _insert(models.Player, session_id, players)


def _insert(model: Any, session_id: int, rows: Iterable[dict[str, Any]]) -> list[int]:
    """Returns the rows' ids, in their order."""
    statement, remaining = model.__table__.insert().values(session_id=session_id), iter(rows)
    while some := list(islice(remaining, _SLICE_ROWS)):
        db._db.execute(statement, some)
        turns.offer()
    keys = select([model.id]).where(model.session_id == session_id).order_by(model.id)
    return [key for (key,) in db._db.execute(keys).fetchall()]


def _delete_rows(table: Any, session_id: int) -> None:
    some = select([table.c.id]).where(table.c.session_id == session_id).limit(_SLICE_ROWS)
    while db._db.execute(table.delete().where(table.c.id.in_(some))).rowcount:
        turns.offer()
