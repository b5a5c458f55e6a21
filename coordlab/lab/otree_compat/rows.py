"""Public names for the private attributes of oTree's database and models."""

from typing import Any

from otree import export
from otree.api import BasePlayer, BaseSubsession
from otree.database import OTreeColumn, db
from otree.models import Participant, Session
from sqlalchemy import Column, Table, orm

# Columns, for queries.
SESSION_VARS = Session._vars
LINK_CODE = "_anonymous_code"  # the name of the column with the code of the session-wide link
ROLE = "_role"  # the name of the column behind `player.role`


def transaction() -> orm.Session:
    """SQLAlchemy's session for the current request or thread."""
    return db._db


def use_transaction(rows: orm.Session) -> None:
    """Make oTree's queries in this thread go to another of SQLAlchemy's sessions."""
    db._db = rows


def stored_vars(row: Session | Participant) -> dict[str, Any]:
    """Read `row.vars`. Reading that attribute itself would make oTree write the row again."""
    return row._vars


def link_code(session: Session) -> str:
    return session._anonymous_code


def payoff_column(model: type[BasePlayer]) -> Column:
    return model._payoff


def allow_blank_fields(player: BasePlayer) -> None:
    """oTree would raise an error when a field without a value is read."""
    player._is_frozen = False


def restore_form_options(table: Table) -> None:
    """A field loses its options when a model inherits it, and oTree then fails at start."""
    for column in table.columns:
        if isinstance(column, OTreeColumn) and not hasattr(column, "form_props"):
            column.form_props = {"min": None}  # the design sets the range; oTree's starts at 0


def participant_columns(session: Session, last_page_index: int) -> dict[str, object]:
    """The values that all Participant rows of a new session share."""
    return {"_session_code": session.code, "_max_page_index": last_page_index}


def groups_by_arrival(model: type[BaseSubsession]) -> bool:
    return model._has_group_by_arrival_time()


def find_admin_reports(session: Session) -> None:
    session._set_admin_report_app_names()


def apps_in_export_order(sessions: list[Session]) -> list[str]:
    return export._get_best_app_order(sessions)
