"""How the database's tables differ from the apps' models, and the steps that make them fit.

Alembic finds the differences and alters the tables. This module decides which changes are safe:
nothing is dropped, and a column never changes its type.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from functools import partial
from typing import Any

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.operations import BatchOperations, Operations
from otree.database import AnyModel, BaseCurrencyType, DecimalFieldType
from sqlalchemy import Column, ForeignKey, Index, Text, inspect, select, type_coerce
from sqlalchemy.engine import Connection
from sqlalchemy.types import TypeEngine

# Alembic would print a line for each table and index of a new study.
logging.getLogger("alembic").setLevel(logging.WARNING)


@dataclass
class Differences:
    steps: list[Callable[[], object]] = field(default_factory=list)
    added: list[str] = field(default_factory=list)  # the tables and fields that the steps add
    gone: list[str] = field(default_factory=list)
    retyped: list[str] = field(default_factory=list)


def index_foreign_keys() -> None:
    """oTree has no such indexes, so deleting one group would read the players of every session."""
    for table in AnyModel.metadata.sorted_tables:
        indexed = {next(iter(index.columns)).name for index in table.indexes}
        for column in table.columns:
            if column.foreign_keys and column.name not in indexed:
                Index(None, column)


def compare(connection: Connection) -> Differences:
    found, tables = Differences(), AnyModel.metadata.tables
    context = MigrationContext.configure(connection, opts={"compare_type": _type_differs})
    changes = compare_metadata(context, AnyModel.metadata)
    respelt = _respelt_columns(changes) if connection.dialect.name == "sqlite" else set()
    # Alembic gives the changes to one column as a list, and any other change alone.
    for change in (each for item in changes for each in (item if type(item) is list else [item])):
        match change:
            case ("add_table", table):
                found.added.append(table.name)
                found.steps.append(partial(tables[table.name].create, connection))
            case ("add_index", index) if index.table.name not in found.added:
                found.steps.append(partial(index.create, connection))
            case ("add_column", _, table, column) if (table, column.name.lower()) not in respelt:
                found.added.append(f"{table}.{column.name}")
                found.steps.append(partial(_add, connection, tables[table].c[column.name]))
            case ("remove_column", _, table, column) if (table, column.name.lower()) not in respelt:
                found.gone.append(f"{table}.{column.name}")
                if not column.nullable:  # new rows have no value for it
                    found.steps.append(
                        partial(_alter, connection, table, column.name, nullable=True)
                    )
            case ("modify_type", _, table, name, _, stored_type, new_type):
                if _holds_same_values(connection, tables[table].c[name], stored_type):
                    found.steps.append(partial(_alter, connection, table, name, type_=new_type))
                else:
                    found.retyped.append(f"{table}.{name}")
    return found


@contextmanager
def one_transaction(connection: Connection) -> Iterator[None]:
    """Make the steps within it, and any other writing, take effect together or not at all."""
    on_sqlite = connection.dialect.name == "sqlite"
    if on_sqlite:
        # SQLite alters a column by copying its table and dropping the original. With foreign keys
        # on, that drop would delete the rows that link to the table.
        connection.execute("PRAGMA foreign_keys = OFF")
        connection.execute("BEGIN")  # Python's driver begins none for changes to tables
    yield
    if on_sqlite:
        connection.connection.commit()  # the next line has no effect within a transaction
        connection.execute("PRAGMA foreign_keys = ON")


def _respelt_columns(changes: list[tuple]) -> set[tuple[str, str]]:
    """The fields whose name has only changed its letter case, which SQLite ignores."""
    added, removed = (
        {(change[2], change[3].name.lower()) for change in changes if change[0] == kind}
        for kind in ("add_column", "remove_column")
    )
    return added & removed


def _type_differs(
    context: MigrationContext, _: Column, column: Column, stored: TypeEngine, new: TypeEngine
) -> bool:
    """Whether the values are of another kind, or Postgres would refuse the longer ones."""
    too_short = context.dialect.name != "sqlite" and _length(new) > _length(stored)
    return too_short or not _holds_same_values(context.connection, column, stored)


def _holds_same_values(connection: Connection, column: Column, stored: TypeEngine) -> bool:
    if stored.python_type is not getattr(column.type, "impl", column.type).python_type:
        return False
    if isinstance(column.type, (BaseCurrencyType, DecimalFieldType)):
        # oTree stores amounts as text, so only the values show that the field once held words.
        texts = select([type_coerce(column, Text)]).where(column.isnot(None)).distinct()
        try:
            for (text,) in connection.execute(texts).fetchall():
                Decimal(text)
        except InvalidOperation:
            return False
    return True


def _length(column_type: TypeEngine) -> float:
    return getattr(column_type, "length", None) or float("inf")


@contextmanager
def _altering(connection: Connection, table: str) -> Iterator[BatchOperations]:
    """A copy of the table gets its links from the model, as SQLAlchemy can misread stored ones."""
    stored = {column["name"] for column in inspect(connection).get_columns(table)}
    links = tuple(
        Column(column.name, column.type, ForeignKey(link.target_fullname, ondelete=link.ondelete))
        for column in AnyModel.metadata.tables[table].columns
        for link in column.foreign_keys
        if column.name in stored
    )
    operations = Operations(MigrationContext.configure(connection))
    with operations.batch_alter_table(table, reflect_args=links) as batch:
        yield batch


def _add(connection: Connection, column: Column) -> None:
    """Stored rows get the field's `initial`, as they would have when their session was created."""
    with _altering(connection, column.table.name) as table:
        table.add_column(Column(column.name, column.type))
        for link in column.foreign_keys:
            name, target = f"{column.table.name}_{column.name}_fkey", link.column.table.name
            table.create_foreign_key(name, target, [column.name], ["id"], ondelete="CASCADE")
    if column.default is not None and column.default.is_scalar:
        connection.execute(column.table.update().values({column: column.default.arg}))


def _alter(connection: Connection, table: str, column: str, **changes: Any) -> None:
    with _altering(connection, table) as batch:
        batch.alter_column(column, **changes)
