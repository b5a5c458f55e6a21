"""Locks the database against a second server, copies it, and reconnects to it."""

import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from otree.database import DB_FILE, engine
from sqlalchemy import create_engine, event, orm
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.engine.default import DefaultExecutionContext
from sqlalchemy.pool import NullPool

from coordlab.lab.otree_compat.rows import use_transaction
from coordlab.lab.storage.state import lab

if TYPE_CHECKING:  # it is not installed on every system
    import psycopg2.extensions  # type: ignore[import-untyped]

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

    The lock is released when the process ends, even if it is killed.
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
    """Let this thread read the database as it is at this moment, while others go on writing."""
    if on_sqlite():
        # Reading the file itself would block every commit. A copy without a name is temporary.
        source = create_engine("sqlite://", creator=lambda: _copy_sqlite(""), poolclass=NullPool)
    else:
        source = create_engine(engine.url, isolation_level="REPEATABLE READ", poolclass=NullPool)
    # Reading `participant.vars` counts as a change, and saving that change would lock the row.
    with source.connect() as connection, closing(orm.Session(connection, autoflush=False)) as rows:
        use_transaction(rows)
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
def _reconnect_next_time(failure: ExceptionContext) -> None:
    """oTree's one connection would stay dead after Postgres has restarted."""
    if failure.is_disconnect and not on_sqlite():
        lab.store.forget_all()
        engine.dispose()


@event.listens_for(engine, "connect")
def _claim_again(connection: "psycopg2.extensions.connection", _: object) -> None:
    if lab.database_lock and not on_sqlite():
        connection.cursor().execute(_LOCK)


@event.listens_for(engine, "do_executemany")
def _send_in_batches(
    cursor: "psycopg2.extensions.cursor",
    statement: str,
    rows: list[dict[str, object]],
    context: DefaultExecutionContext,
) -> bool:
    """Starting a session writes thousands of rows. Postgres's driver would send each by itself.

    A batch does not count its rows, which SQLAlchemy needs when it saves changed models. So an
    update is batched only if it has the option `in_batches`.
    """
    if on_sqlite() or not (context.isinsert or context.execution_options.get("in_batches")):
        return False
    from psycopg2.extras import execute_batch  # type: ignore[import-untyped]

    execute_batch(cursor, statement, rows)
    return True
