"""How the database's tables differ from the apps' models, and the steps that make them fit."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from functools import partial
from typing import Any

from otree.database import AnyModel, BaseCurrencyType, DecimalFieldType
from sqlalchemy import Index, Text, inspect, select, type_coerce

Connection = Any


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
    inspector, found = inspect(connection), Differences()
    stored_tables = inspector.get_table_names()
    for table in AnyModel.metadata.sorted_tables:
        if table.name not in stored_tables:
            found.added.append(table.name)
            found.steps.append(partial(table.create, connection))
            continue
        _compare_columns(connection, table, inspector.get_columns(table.name), found)
        indexes = {tuple(index["column_names"]) for index in inspector.get_indexes(table.name)}
        for index in table.indexes:
            if tuple(index.columns.keys()) not in indexes:
                found.steps.append(partial(index.create, connection))
    return found


def _compare_columns(
    connection: Connection, table: Any, columns: list[dict[str, Any]], found: Differences
) -> None:
    on_sqlite = connection.dialect.name == "sqlite"
    key = str.lower if on_sqlite else str  # SQLite's names ignore case
    unmatched = {key(column["name"]): column for column in columns}
    for column in table.columns:
        stored, name = unmatched.pop(key(column.name), None), f"{table.name}.{column.name}"
        if stored is None:
            found.added.append(name)
            found.steps.append(partial(_add, connection, column))
        elif not _same_type(connection, column, stored["type"]):
            found.retyped.append(name)
        elif not on_sqlite and _length(column.type) > _length(stored["type"]):
            longer = f"TYPE {column.type.compile(connection.dialect)}"
            found.steps.append(partial(_alter, connection, table, column.name, longer))
    for stored in unmatched.values():
        found.gone.append(f"{table.name}.{stored['name']}")
        if not stored["nullable"]:
            found.steps.append(partial(_allow_blanks, connection, table, stored["name"]))


def _same_type(connection: Connection, column: Any, stored: Any) -> bool:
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


def _length(column_type: Any) -> float:
    return getattr(column_type, "length", None) or float("inf")


def _add(connection: Connection, column: Any) -> None:
    """Stored rows get the field's `initial`, as they would have when their session was created."""
    quote = connection.dialect.identifier_preparer.quote
    definition = f"{quote(column.name)} {column.type.compile(connection.dialect)}"
    for link in column.foreign_keys:
        definition += f" REFERENCES {quote(link.column.table.name)} (id) ON DELETE CASCADE"
    connection.execute(f"ALTER TABLE {quote(column.table.name)} ADD COLUMN {definition}")
    if column.default is not None and column.default.is_scalar:
        connection.execute(column.table.update().values({column: column.default.arg}))


def _alter(connection: Connection, table: Any, column: str, change: str) -> None:
    quote = connection.dialect.identifier_preparer.quote
    connection.execute(f"ALTER TABLE {quote(table.name)} ALTER COLUMN {quote(column)} {change}")


def _allow_blanks(connection: Connection, table: Any, column: str) -> None:
    """New rows have no value for a field that is gone."""
    if connection.dialect.name != "sqlite":
        _alter(connection, table, column, "DROP NOT NULL")
        return
    # SQLite cannot alter a column, and prescribes editing the table's definition instead.
    definition = connection.scalar("SELECT sql FROM sqlite_master WHERE name = ?", table.name)
    definition = re.sub(rf'(\t"?{column}"? \S+) NOT NULL', r"\1", definition)
    version = connection.scalar("PRAGMA schema_version")
    connection.execute("PRAGMA writable_schema = ON")
    connection.execute("UPDATE sqlite_master SET sql = ? WHERE name = ?", definition, table.name)
    connection.execute(f"PRAGMA schema_version = {version + 1}")
    connection.execute("PRAGMA writable_schema = OFF")
