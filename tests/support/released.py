"""The database in tests/released/database, which release 0.1.0 wrote."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

FROZEN = Path(__file__).parents[1] / "released/database"


def frozen_text(name):
    content = (FROZEN / name).read_bytes()
    return (gzip.decompress(content) if name.endswith(".gz") else content).decode()


def restore(database):
    if database.url:
        database.sql(frozen_text("postgres.sql.gz"))
    else:
        with closing(sqlite3.connect(database.study / "db.sqlite3")) as connection:
            connection.executescript(frozen_text("sqlite.sql.gz"))
