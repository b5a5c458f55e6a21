"""Changing an app's fields when the database already holds sessions."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.commands import run
from tests.support.plain_study import Database, write_poll
from tests.support.released import restore

AGE, NAME = "age = models.IntegerField(initial=30, null=False)", "name = models.StringField()"
MOOD = "mood = models.CurrencyField(initial=4)"
BIDS = "class Bid(ExtraModel):\n    player = models.Link(Player)"


def create_session(database, status=0):
    command = ("otree", "create_session", "poll", 2)
    done = run(database.study, *command, status=status, **database.variables)
    assert "Traceback" not in done.stderr
    return done.stdout + done.stderr


def check(database, status=0):
    return run(database.study, "coordlab", "check", status=status, **database.variables).stdout


def test_fields_come_and_go_but_keep_their_type(own_study, database):
    write_poll(own_study, AGE, NAME)
    assert "migrated" not in create_session(database)
    database.sql("UPDATE poll_player SET name = 'Zoë'")
    before = database.sql("SELECT * FROM poll_player ORDER BY id")

    write_poll(own_study, "age = models.FloatField()", "name = models.CurrencyField()", MOOD)
    for said in (check(database, status=2), create_session(database, status=1)):
        assert "another type than the code for poll_player.age, poll_player.name" in said

    write_poll(own_study, "name = models.LongStringField()", MOOD, more=BIDS)
    said = check(database)
    assert "add poll_bid, poll_player.mood" in said and "poll_player.age" in said
    assert database.sql("SELECT * FROM poll_player ORDER BY id") == before
    assert not list(own_study.glob("backup*"))

    assert "migrated to add poll_bid, poll_player.mood" in create_session(database)
    players = database.sql("SELECT age, name, CAST(mood AS float) FROM poll_player ORDER BY id")
    assert players == [(30, "Zoë", 4)] * 6 + [(None, None, 4)] * 6
    assert database.sql("SELECT player_id FROM poll_bid") == []
    database.sql(f"UPDATE poll_player SET name = '{'x' * 10_001}'")
    if not database.url:
        (backup,) = own_study.glob("backup*")
        with closing(sqlite3.connect(backup)) as copy:
            assert copy.execute("SELECT * FROM poll_player").fetchall() == before
        run(own_study, "git", "init")
        run(own_study, "git", "check-ignore", backup.name)


FAILING_CONVERSION = """
from coordlab.lab.storage import formats
convert = formats.current
formats.current = lambda old, apps, code: convert(old, apps, code) if "min_effort" in apps else 1/0
"""


def test_a_migration_that_fails_changes_nothing(own_study, database):
    restore(database)
    before = database.sql("SELECT _vars FROM otree_session ORDER BY id")
    write_poll(own_study, more=FAILING_CONVERSION)
    failed = run(own_study, "otree", "create_session", "poll", 2, status=1, **database.variables)
    assert "ZeroDivisionError" in failed.stderr
    assert database.sql("SELECT _vars FROM otree_session ORDER BY id") == before
    with pytest.raises(Exception, match="poll_player"):
        database.sql("SELECT * FROM poll_player")


def test_a_database_of_a_later_release_is_refused_until_it_is_reset(own_study):
    database = Database(own_study)
    restore(database)
    earlier = "from coordlab.lab.storage import formats; formats.FORMAT = 0"
    write_poll(own_study, more=earlier)
    assert "written by a later coordlab" in create_session(database, status=1)
    run(own_study, "otree", "resetdb", "--noinput")
    assert database.sql("SELECT * FROM poll_player") == []


def test_the_released_database_is_backed_up_once(own_study):
    database = Database(own_study)
    restore(database)
    write_poll(own_study)
    assert "the next start will back up db.sqlite3" in check(database)
    assert "bring the sessions to the current format" in create_session(database)
    assert "migrated" not in create_session(database)
    assert len(list(own_study.glob("backup*"))) == 1


def test_altering_a_table_keeps_the_rows_that_link_to_it(own_study, database):
    write_poll(own_study, AGE, "Name = models.StringField()", more=BIDS)
    create_session(database)
    database.sql("INSERT INTO poll_bid (id, player_id) VALUES (1, 1)")
    # As release 0.2.0 added a link.
    link = "subsession_id INTEGER REFERENCES poll_subsession (id) ON DELETE CASCADE"
    database.sql(f"ALTER TABLE poll_bid ADD COLUMN {link}")
    links = "group = models.Link(Group)\n    subsession = models.Link(Subsession)"
    write_poll(own_study, NAME, more=f"{BIDS}\n    {links}")
    assert "poll_bid.group_id" in create_session(database)
    assert database.sql("SELECT id, player_id, group_id FROM poll_bid") == [(1, 1, None)]
    assert "migrated" not in create_session(database)
    if not database.url:
        links = database.sql("PRAGMA foreign_key_list(poll_bid)")
        assert {(link[2], link[6]) for link in links} == {
            ("poll_player", "CASCADE"),
            ("poll_group", "CASCADE"),
            ("poll_subsession", "CASCADE"),
        }
