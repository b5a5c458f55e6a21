"""Opens what earlier releases stored, which is kept in tests/released, and plays it on."""

import gzip
import hashlib
import json
import lzma
import re
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

from tests.support.commands import rows
from tests.support.server import until

RELEASED = Path(__file__).parents[1] / "released"
_UNPACK = {".gz": gzip.decompress, ".xz": lzma.decompress}
_PLAY = ["session", "block", "round", "group", "seat", "participant", "action", "payoff"]
FURTHER_COLUMNS = {
    "0.1.0": ["cost", "minimum"],
    "0.2.0": [
        "matching_group", "cost", "minimum", "statistic", "message", "belief", "belief_payoff",
        "paid",
    ],
}  # fmt: skip


def frozen_text(pattern):
    (path,) = RELEASED.glob(pattern)
    return _UNPACK.get(path.suffix, bytes)(path.read_bytes()).decode()


def frozen_rows(name):
    return rows(frozen_text(name))


def frozen_sessions(kind):
    """The codes and exports that go with the database of 0.2.0, which is "sqlite" or "postgres"."""
    return json.loads(frozen_text(f"0.2.0/database/{kind}.json.xz"))


def restore(database, release="0.1.0"):
    if database.url:
        database.sql(frozen_text(f"{release}/database/postgres.sql.*"))
    else:
        with closing(sqlite3.connect(database.study / "db.sqlite3")) as connection:
            connection.executescript(frozen_text(f"{release}/database/sqlite.sql.*"))


def unpack_study(release, folder):
    with ZipFile(RELEASED / release / "study.zip") as archive:
        archive.extractall(folder)
    return folder


def digest(decisions, release):
    """A checksum of who played what with whom, in the columns that the release had."""
    numbers = decisions[_PLAY + [name for name in FURTHER_COLUMNS[release] if name in decisions]]
    text = (numbers.astype(float) + 1e-8).to_csv(float_format="%.6f", lineterminator="\n")
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def add_own_field(study):
    """The study that made the database of 0.2.0 had this field in its matrix app."""
    app, field = study / "matrix/__init__.py", "    confidence = models.IntegerField(blank=True)\n"
    app.write_text(re.sub(r"class Player\(.*\):\n", rf"\g<0>{field}", app.read_text("utf-8")))


def play_to_the_end(people):
    """Takes everyone to their earnings. `people` are by seat, and their answers never vary."""
    answered = Counter()

    def take_turn(number, person):
        screen = person.reload()
        if screen.field:
            answered[number, screen.field] += 1
            offered = sorted(screen.actions(), key=float)
            place = number + answered[number, screen.field] + len(screen.field)
            person.submit(**{screen.field: offered[place % len(offered)]})
        elif screen.name not in ("Waiting", "Chat", "Earnings"):
            person.submit(**screen.usual_form())
        return screen.name == "Earnings"

    def all_have_finished():
        finished = [take_turn(number, person) for number, person in people.items()]
        return all(finished)

    until(all_have_finished, 300)
