"""Faster ways to find the rows that every page needs. They halve the server's time for a round."""

from collections.abc import Callable
from functools import cached_property

from otree.database import AnyModel, db
from sqlalchemy import Index, bindparam
from sqlalchemy.ext import baked
from sqlalchemy.ext.declarative import declared_attr
from sqlalchemy.sql import ClauseElement

from coordlab.lab.otree_compat.patching import Original, wrap
from coordlab.lab.otree_compat.rows import transaction
from coordlab.lab.otree_compat.table import Patch

_bakery = baked.bakery()
_UNIQUE = ({"id"}, {"participant_id", "round_number"})  # keys of a Player row
_FEW_ROWS = 20  # looking through up to this many loaded rows is quicker than a query


def install() -> None:
    wrap(Patch.FIND_ROW, _get_or_404)


def find(model: type[AnyModel], **keys: object) -> AnyModel | None:
    """The row with these values, or None. Building the query costs more than running it."""
    in_memory = transaction().identity_map
    for loaded in in_memory.values() if len(in_memory) < _FEW_ROWS else ():
        if type(loaded) is model and keys.items() <= vars(loaded).items():
            return loaded
    query = _bakery(lambda session: session.query(model), model, *keys)
    # No request looks up a key that it has changed, so its changes need not be written first.
    query += lambda rows: rows.autoflush(False).filter_by(**{key: bindparam(key) for key in keys})
    return query(transaction()).params(**keys).one_or_none()


def by_ids(model: type[AnyModel], ids: list[int]) -> list[AnyModel]:
    """A single row is usually the request's own, which needs no query."""
    if len(ids) < 2:
        return [db.query(model).get(key) for key in ids]
    query = _bakery(lambda session: session.query(model), model)
    query += lambda rows: rows.filter(model.id.in_(bindparam("ids", expanding=True)))
    return query(transaction()).params(ids=ids).all()


def _get_or_404(
    original: Original, model: type[AnyModel], msg: str = "Not found", **keys: object
) -> AnyModel:
    return find(model, **keys) or original(model, msg, **keys)


class QuickToFind:
    """For a Player model. Without an index, each page would read every session's rows."""

    @declared_attr
    def __table_args__(cls: AnyModel) -> tuple[Index]:
        return (Index(f"{cls.__tablename__}_by_round", "participant_id", "round_number"),)

    @classmethod
    def objects_get(cls: AnyModel, *conditions: ClauseElement, **keys: AnyModel | int) -> AnyModel:
        if not conditions and keys.keys() == {"participant", "round_number"}:
            participant: AnyModel = keys.pop("participant")
            keys["participant_id"] = participant.id
        if not conditions and keys.keys() in _UNIQUE and (player := find(cls, **keys)):
            return player
        return cls.objects_filter(*conditions, **keys).one()


class Lazy:
    """Stands for a row, and loads it only if a template asks for one of its fields."""

    def __init__(self, load: Callable[[], AnyModel]) -> None:
        self._load = load

    @cached_property
    def _row(self) -> AnyModel:
        return self._load()

    def __getattr__(self, name: str) -> object:
        return getattr(self._row, name)
