"""The database in tests/released/database, which release 0.1.0 wrote."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg2

FROZEN = Path(__file__).parents[1] / "released/database"


def frozen_text(name):
    content = (FROZEN / name).read_bytes()
    return (gzip.decompress(content) if name.endswith(".gz") else content).decode()


def restore_sqlite(study):
    with closing(sqlite3.connect(study / "db.sqlite3")) as database:
        database.executescript(frozen_text("sqlite.sql.gz"))


def restore_postgres(url):
    with closing(psycopg2.connect(url)) as database, database:
        database.cursor().execute(frozen_text("postgres.sql.gz"))
