"""A database of each released format, stopped in mid-session, opens whole and plays on."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.person import Person
from tests.support.server import Server, Session

# By app: the person's moves and points in two stored rounds and a third, and what they are owed.
PLAYED = {
    "min_effort": ([("5", "8450.0"), ("1", "6450.0"), ("2", "6950.0")], "5.90"),
    "battle_of_sexes": ([("2", "2.0"), ("1", "0.0"), ("2", "2.0")], "5.40"),
}


@pytest.mark.parametrize("format", [1])
def test_a_stored_session_plays_on(own_study, format):
    dump = Path(__file__).with_name("stored") / f"format-{format}.sql.gz"
    with closing(sqlite3.connect(own_study / "db.sqlite3")) as database:
        database.executescript(gzip.decompress(dump.read_bytes()).decode())
        query = "SELECT _current_app_name, _session_code, code FROM otree_participant WHERE visited"
        people = database.execute(query).fetchall()
    assert len(people) == len(PLAYED)

    with Server(own_study) as server:
        for app, code, participant in people:
            Person(f"{server.url}/InitializeParticipant/{participant}").choose(2)
            session = Session(server, code, [], "")
            own = [(row["action"], row["payoff"]) for row in session.export("decisions")[::2]]
            (payment,) = session.export("payments")
            assert (own, payment["amount"]) == PLAYED[app]
            assert payment["id"] == "desk1"
