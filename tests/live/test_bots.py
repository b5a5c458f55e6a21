"""`otree test`: learners through the real pages."""

import sqlite3

import pandas as pd
import psycopg2
import pytest

import coordlab
from tests.support.commands import run
from tests.support.person import Person
from tests.support.server import Server

SMALL = {
    "min_effort": ("pattern", {"participants": 8, "blocks": 2, "rounds": 3}),
    "battle_of_sexes": ("hmm_em_max", {"participants": 4, "rounds": 9}),
    "goeree_holt": ("evolutionary", {"participants": 4, "rounds": 3}),
    "battle_of_sexes_continuous": ("fictitious", {"rounds": 4}),
    "van_huyck": ("ewa", {"group_size": 5, "rounds": 3, "agent_seats": 4}),
}


@pytest.mark.parametrize("preset", SMALL)
def test_bots_and_the_simulator_make_the_same_decisions(own_study, preset):
    learner, settings = SMALL[preset]
    # The first two are what bots play unasked.
    chosen = {} if preset in list(SMALL)[:2] else {"agent": learner}
    lines = {"preset": preset, "seed": 11} | settings | chosen
    design = own_study / "small.toml"
    design.write_text("".join(f"{key} = {value!r}\n" for key, value in lines.items()))
    run(own_study, "otree", "test", "small", "--export", "out")

    simulated = coordlab.simulate(design, [learner], seed=11, workers=1)
    (export,) = (own_study / "out").glob("*_custom.csv")
    played = pd.read_csv(export)
    assert list(played) == list(simulated)
    assert played.drop(columns="session").values.tolist() == (
        simulated.drop(columns="session").values.tolist()
    )


def test_bots_neither_touch_nor_export_real_data(own_study):
    with Server(own_study) as server:
        real = server.create("battle_of_sexes_solo", 2)
        Person(real.links[0] + "?participant_label=real-person").choose(1)
    before = list(sqlite3.connect(own_study / "db.sqlite3").iterdump())

    run(own_study, "otree", "test", "battle_of_sexes", 2, "--export", "out")
    assert list(sqlite3.connect(own_study / "db.sqlite3").iterdump()) == before
    assert len(pd.read_csv(own_study / "out/battle_of_sexes_custom.csv")) == 60
    exported = "".join(path.read_text() for path in (own_study / "out").iterdir())
    assert real.code not in exported and "real-person" not in exported


def test_bots_leave_a_real_postgres_alone(own_study, new_postgres_database):
    url = new_postgres_database()
    run(own_study, "otree", "test", "min_effort_solo", DATABASE_URL=url)
    with psycopg2.connect(url) as connection, connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'")
        assert cursor.fetchone() == (0,)


def test_an_impossible_seat_count_is_one_plain_message(study):
    refused = run(study, "otree", "test", "min_effort", 18, status=1)
    assert "participants = 16 or 20" in refused.stderr and "Traceback" not in refused.stderr
