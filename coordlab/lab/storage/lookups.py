"""Quicker ways to the rows that oTree loads for every page, under its global lock."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from otree.database import db
from sqlalchemy import Index, bindparam
from sqlalchemy.ext import baked
from sqlalchemy.ext.declarative import declared_attr

_bakery = baked.bakery()
_UNIQUE = ({"id"}, {"participant_id", "round_number"})  # keys of a Player row
_FEW_ROWS = 20  # so many of a request's loaded rows are quicker to look through than a query


def find(model: Any, **keys: Any) -> Any:
    """The row with these values, or None. Building the query costs more than running it."""
    for loaded in db._db.identity_map.values() if len(db._db.identity_map) < _FEW_ROWS else ():
        if type(loaded) is model and keys.items() <= vars(loaded).items():
            return loaded
    query = _bakery(lambda session: session.query(model), model, *keys)
    # No request looks up a key that it has changed, so its changes need not be written first.
    query += lambda rows: rows.autoflush(False).filter_by(**{key: bindparam(key) for key in keys})
    return query(db._db).params(**keys).one_or_none()


def by_ids(model: Any, ids: list[int]) -> list[Any]:
    """A lone row is usually the request's own, which needs no query."""
    if len(ids) < 2:
        return [db.query(model).get(key) for key in ids]
    query = _bakery(lambda session: session.query(model), model)
    query += lambda rows: rows.filter(model.id.in_(bindparam("ids", expanding=True)))
    return query(db._db).params(ids=ids).all()


class QuickToFind:
    """For a Player model. Without an index, each page would read every session's rows."""

    @declared_attr
    def __table_args__(cls: Any) -> tuple[Any]:
        return (Index(f"{cls.__tablename__}_by_round", "participant_id", "round_number"),)

    @classmethod
    def objects_get(cls: Any, *conditions: Any, **keys: Any) -> Any:
        if not conditions and keys.keys() == {"participant", "round_number"}:
            keys = {"participant_id": keys["participant"].id, "round_number": keys["round_number"]}
        if not conditions and keys.keys() in _UNIQUE and (player := find(cls, **keys)):
            return player
        return cls.objects_filter(*conditions, **keys).one()


class Lazy:
    """Stands for a row, and loads it only if a template asks for one of its fields."""

    def __init__(self, load: Callable[[], Any]) -> None:
        self._load = load

    @cached_property
    def _row(self) -> Any:
        return self._load()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._row, name)
