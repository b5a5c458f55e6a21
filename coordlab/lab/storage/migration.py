"""Brings the database up to date with the code, whenever one of oTree's commands starts.

Nothing stored is ever dropped. The migration is one transaction, after a backup on SQLite.
"""

import logging
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from otree import settings
from otree.database import DB_FILE, IN_MEMORY, db, session_scope
from otree.main import COMMAND_ALIASES
from otree.models import Session
from sqlalchemy.engine import Engine

from coordlab.lab.otree_compat.patching import Original, wrap
from coordlab.lab.otree_compat.rows import SESSION_VARS, transaction
from coordlab.lab.otree_compat.table import Patch
from coordlab.lab.storage import database, formats, schema

# These commands read no session. `resetdb` must work on a database that does not fit.
_COMMANDS_WITHOUT_DATA = {
    "browser_bots", "check", "prodserver2of2", "resetdb", "startapp", "startapp_trials",
    "timeoutsubprocess",
}  # fmt: skip


@dataclass
class Plan:
    tables: schema.Differences
    sessions: dict[int, int]  # each session's format, by id; without a game, the current one

    @classmethod
    def read(cls) -> "Plan":
        tables = schema.compare(transaction().connection())
        rows = [] if Session.__tablename__ in tables.added else db.query(Session.id, SESSION_VARS)
        today = {"format": formats.FORMAT}
        return cls(tables, {key: kept.get(formats.KEY, today)["format"] for key, kept in rows})

    @property
    def old_sessions(self) -> list[int]:
        return [key for key, format in self.sessions.items() if format < formats.FORMAT]

    @property
    def needed(self) -> bool:
        return bool(self.tables.steps or self.old_sessions)

    @property
    def refusal(self) -> str:
        if max(self.sessions.values(), default=0) > formats.FORMAT:
            return "The database was written by a later coordlab. Upgrade coordlab to open it."
        if self.tables.retyped:
            afresh = f"move {DB_FILE} away" if database.on_sqlite() else "change DATABASE_URL"
            return (
                f"The database has another type than the code for {_some(self.tables.retyped)}. "
                "Your data are untouched. Change the type back, or give the field a new name, "
                f"which keeps the old values too. To start a new database, {afresh}."
            )
        return ""

    @property
    def summary(self) -> str:
        steps = [f"add {_some(self.tables.added)}"] * bool(self.tables.added)
        steps += ["bring the sessions to the current format"] * bool(self.old_sessions)
        return " and ".join(steps) or "update indexes and limits"


def install() -> None:
    logging.getLogger("alembic").setLevel(logging.WARNING)  # it would print a line for each step
    wrap(Patch.CREATE_TABLES, _migrate_instead)


def findings() -> Iterator[tuple[bool, str]]:
    """For `coordlab check`: what the next start will do, and whether that is a problem."""
    with session_scope():
        plan = Plan.read()
    if plan.refusal:
        yield True, plan.refusal
    elif plan.needed and plan.sessions:
        backup = f"back up {DB_FILE}, then " if database.on_sqlite() else ""
        yield False, f"the next start will {backup}{plan.summary}"
    if plan.tables.gone:
        yield False, f"kept, but not exported, since no app has it: {_some(plan.tables.gone)}"


def _migrate_instead(create_all: Original, bind: Engine) -> None:
    schema.index_foreign_keys()
    command = COMMAND_ALIASES.get(name := "".join(sys.argv[1:2]), name)
    if IN_MEMORY or bind is not database.engine:  # `otree test`, and the end of `resetdb`
        create_all(bind)
    elif command not in _COMMANDS_WITHOUT_DATA and _accepted_plan().needed:
        if not database.claim():
            sys.exit(
                "The database must be migrated to fit the code, but another server is using it. "
                "Stop that one first."
            )
        _migrate()


def _accepted_plan() -> Plan:
    with session_scope():
        plan = Plan.read()
    if plan.refusal:
        sys.exit(plan.refusal)
    return plan


def _migrate() -> None:
    with session_scope():
        plan = Plan.read()  # again, since the last server may have been writing until now
        backup = database.back_up() if database.on_sqlite() and plan.sessions else None
        rows = db.query(Session)
        with schema.one_transaction(rows.session.connection()):
            for step in plan.tables.steps:
                step()
            for key in plan.old_sessions:
                _convert(rows.get(key))
            rows.session.flush()
    if plan.sessions:
        kept = f" It is kept as it was in {backup}." if backup else ""
        print(f"The database was migrated to {plan.summary}.{kept}", flush=True)


def _convert(session: Session) -> None:
    apps, currency = session.config["app_sequence"], settings.REAL_WORLD_CURRENCY_CODE
    session.vars[formats.KEY] = formats.current(session.vars[formats.KEY], apps, currency)


def _some(names: list[str]) -> str:
    return ", ".join(names[:6]) + (f" and {len(names) - 6} more" if len(names) > 6 else "")
