"""Stopping and starting the server."""

import re
import time
from pathlib import Path

import psycopg2
import pytest
import requests

from tests.support.person import Person, seated
from tests.support.server import SECRETS, Server, until


@pytest.mark.parametrize("command", ["devserver", "prodserver"])
def test_a_killed_server_resumes_and_downtime_costs_nobody(own_study, command):
    with Server(own_study, command) as server:
        session = server.create("battle_of_sexes", 2, rounds=2)
        ada, bob = seated(session.links)
        ada.choose(2)
        session.command("deadline", 8)
        server.kill()
        time.sleep(8)
        server.start()
        assert (ada.open().name, bob.open().name) == ("Waiting", "Decision")
        bob.choose(2)
        moves = [(row["action"], row["source"]) for row in session.export("decisions")]
        assert moves == [("2", "human")] * 2


def test_the_server_outlives_its_connection_to_postgres(own_study, new_postgres_database):
    url = new_postgres_database()
    with Server(own_study, "prodserver", SECRETS | {"DATABASE_URL": url}) as server:
        session = server.create("battle_of_sexes_solo", 2)
        person = Person(session.links[0])
        person.choose(1)
        with psycopg2.connect(url) as connection, connection.cursor() as cursor:
            cursor.execute(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
                "WHERE datname = current_database() AND pid != pg_backend_pid()"
            )
            until(lambda: requests.get(person.link).ok)
            cursor.execute("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'")
            assert cursor.fetchone() == (1,)
        person.choose(2)
        own = [row for row in session.export("decisions") if row["source"] == "human"]
        assert [row["action"] for row in own] == ["1", "2"]


def test_a_changed_page_sequence_is_no_harm(own_study):
    app = own_study / "battle_of_sexes/__init__.py"
    code = app.read_text()
    with Server(own_study) as server:
        person = Person(server.create("battle_of_sexes_solo", 2).links[0])
        person.choose(1)

    app.write_text(code.replace("[Instructions, Quiz,", "[Quiz,"))
    with server:
        assert person.open().name == "Outcome"
        assert person.go_to("Decision").round == 2


def test_a_first_start_makes_secrets_and_one_link_reaches_a_game(own_study):
    with Server(own_study, variables={}) as server:
        link = re.search(r"http\S+/try/min_effort_solo\S+", server.log)[0]
        person = Person(link.replace("localhost", "127.0.0.1"))
        assert person.choose(7).name == "Outcome"
        assert "/login" in requests.get(link.partition("key=")[0] + "key=guess").url

        password = re.search(r"Password: (\S+)", server.log)[1]
        assert password in (own_study / ".secrets.env").read_text()
        assert (own_study / ".secrets.env").stat().st_mode & 0o077 == 0
        server.restart()
        server.variables = {"OTREE_ADMIN_PASSWORD": password}
        assert server.admin().get(f"{server.url}/sessions").url.endswith("/sessions")


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs Linux")
def test_agents_move_without_a_compiler_in_the_server(server):
    for config, seats in (("min_effort_solo", 4), ("battle_of_sexes_solo", 2)):
        Person(server.create(config, seats).links[0]).choose(2)
    loaded = " ".join(part.path for process in server.processes() for part in process.memory_maps())
    assert "numpy" in loaded
    assert not re.search("/(llvmlite|pandas|scipy|matplotlib)/", loaded)


def test_heroku_without_postgres_does_not_start(own_study):
    server = Server(own_study, variables=SECRETS | {"DYNO": "web.1"})
    with pytest.raises(AssertionError, match="Add Postgres"):
        server.start()
