"""Keeping hold of the database, and copying it. oTree does neither."""

import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from otree.database import DB_FILE, db, engine
from sqlalchemy import create_engine, event, orm
from sqlalchemy.pool import NullPool

from coordlab.lab.otree_compat.reach import replace
from coordlab.lab.storage.state import lab

_WAIT_SECONDS = 15  # for a server that is just shutting down
_LOCK = f"SELECT pg_try_advisory_lock({0x636F6F7264})"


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
    return []


def claim() -> bool:
    """Become the database's only server. A second would take over seats that the first is serving.

    Either lock ends with the process, however that ends.
    """
    if not lab.database_lock:
        lab.database_lock = _lock_sqlite() if on_sqlite() else _lock_postgres()
    return bool(lab.database_lock)


def back_up() -> Path:
    """A copy of SQLite's file, under a name that git and `otree zip` leave out."""
    path = Path(time.strftime(f"backup-%Y-%m-%d-%H%M%S.{DB_FILE}"))
    if path.exists():
        time.sleep(1)
        return back_up()
    _copy_sqlite(str(path)).close()
    shutil.copymode(DB_FILE, path)
    return path


@contextmanager
def snapshot() -> Iterator[None]:
    """Within it, this thread reads the database as it is now, and holds up no other's writing."""
    if on_sqlite():
        # A reader of the file itself would block every commit. A nameless copy deletes itself.
        source = create_engine("sqlite://", creator=lambda: _copy_sqlite(""), poolclass=NullPool)
    else:
        source = create_engine(engine.url, isolation_level="REPEATABLE READ", poolclass=NullPool)
    # Reading `participant.vars` counts as a change, and a flush of that would lock the row.
    with source.connect() as connection, closing(orm.Session(connection, autoflush=False)) as rows:
        replace(db, "_db", rows)
        yield


def _copy_sqlite(target: str) -> sqlite3.Connection:
    copy = sqlite3.connect(target)
    with closing(sqlite3.connect(DB_FILE)) as source:
        source.backup(copy, sleep=0.01)
    return copy


def _lock_sqlite() -> sqlite3.Connection | None:
    holder = sqlite3.connect(f"{DB_FILE}.lock", timeout=_WAIT_SECONDS)
    try:
        holder.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError:
        holder.close()
        return None
    return holder


def _lock_postgres() -> bool:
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
        replace(engine, "pool", engine.pool.recreate())


@event.listens_for(engine, "connect")
def _claim_again(connection: Any, _: Any) -> None:
    if lab.database_lock and not on_sqlite():
        connection.cursor().execute(_LOCK)
