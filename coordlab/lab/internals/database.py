"""Whether the database can safely be served, and keeping hold of it. oTree does neither."""

import os
import sqlite3
import time
from pathlib import Path
from typing import Any

from otree.database import DB_FILE, AnyModel, db, engine, session_scope
from otree.models import Session
from sqlalchemy import event, inspect

from coordlab.lab.internals import formats
from coordlab.lab.internals.state import lab
from coordlab.lab.internals.stored import is_ours

_WAIT_SECONDS = 15  # for a server that is just shutting down
_LOCK = f"SELECT pg_try_advisory_lock({0x636F6F7264})"
_held: list[sqlite3.Connection] = []


def on_sqlite() -> bool:
    return engine.url.get_backend_name() == "sqlite"


def name() -> str:
    return f"SQLite, in {Path(DB_FILE).resolve()}" if on_sqlite() else f"Postgres, {engine.url!r}"


def problems() -> list[str]:
    if on_sqlite() and "DYNO" in os.environ:
        return [
            "Heroku erases SQLite's file at every restart. "
            "Add Postgres: heroku addons:create heroku-postgresql."
        ]
    if differences := _schema_differences():
        start_afresh = f"move {DB_FILE} to another folder" if on_sqlite() else "change DATABASE_URL"
        return [
            f"The database does not fit the code: {'; '.join(differences[:5])}. Your data are "
            "untouched. To go on with them or export them, go back to the code that made them. "
            f"To start a new database, {start_afresh}."
        ]
    with session_scope():
        used = [s._vars[formats.KEY]["format"] for s in db.query(Session) if is_ours(s)]
    if max(used, default=0) > formats.FORMAT:
        return ["The database was written by a later coordlab. Upgrade coordlab to open it."]
    return []


def _schema_differences() -> list[str]:
    inspector, differences = inspect(engine), []
    for table in AnyModel.metadata.sorted_tables:
        stored = {column["name"]: column["type"] for column in inspector.get_columns(table.name)}
        wanted = {column.name: getattr(column.type, "impl", column.type) for column in table.c}
        for column in sorted(stored.keys() | wanted.keys()):
            if column not in stored:
                differences.append(f"{table.name}.{column} is new in the code")
            elif column not in wanted:
                differences.append(f"{table.name}.{column} is gone from the code")
            elif stored[column].python_type is not wanted[column].python_type:
                differences.append(f"{table.name}.{column} has changed its type")
    return differences


def claim() -> bool:
    """Become the database's only server. A second would take over seats that the first is serving.

    Either lock ends with the process, however that ends.
    """
    if on_sqlite():
        _held.append(sqlite3.connect(f"{DB_FILE}.lock", timeout=_WAIT_SECONDS))
        try:
            _held[-1].execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            return False
        return True
    for _ in range(_WAIT_SECONDS * 4):
        if engine.scalar(_LOCK):
            return True
        time.sleep(0.25)
    return False


@event.listens_for(engine, "handle_error")
def _reconnect_next_time(failure: Any) -> None:
    """oTree's one connection would stay dead after Postgres has restarted."""
    if failure.is_disconnect and not on_sqlite():
        lab.store.forget_all()
        engine.pool = engine.pool.recreate()


@event.listens_for(engine, "connect")
def _claim_again(connection: Any, _: Any) -> None:
    if not on_sqlite():
        connection.cursor().execute(_LOCK)
