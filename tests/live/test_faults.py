import shlex

import pytest

from tests.support.faults import survive
from tests.support.server import SECRETS, Server


def assert_eventful(counts):
    for event in ("moves: human", "departures", "double submits", "acknowledged answers"):
        assert counts[event], event


@pytest.mark.thorough
def test_sessions_survive_on_devserver_with_sqlite(own_study):
    with Server(own_study) as server:
        assert_eventful(survive(server, seed=1))


def test_sessions_survive_under_the_procfile_with_postgres(own_study, new_postgres_database):
    process, program, command = shlex.split((own_study / "Procfile").read_text())
    assert (process, program) == ("web:", "otree")
    heroku = SECRETS | {"DATABASE_URL": new_postgres_database(), "DYNO": "web.1"}
    with Server(own_study, command, heroku) as server:
        assert_eventful(survive(server, seed=2))
        assert "Data: Postgres" in server.log
