"""Exports, creation and deletion: they give what oTree's own would, and others go on meanwhile."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import aiohttp
import pytest
import requests

from tests.support.commands import rows, run
from tests.support.person import Person
from tests.support.plain_study import Database, write_poll
from tests.support.released import restore
from tests.support.server import REST_KEY, Server, until

# Each job says that it has begun, and goes on until the test lets it end.
GATED = """
import time
from pathlib import Path
from otree.database import db

def wait(name, step):
    Path(f"{name}-began").touch()
    while not Path(f"{name}-may-end").exists():
        time.sleep(0.02)
        step()

def creating_session(subsession):
    if subsession.session.config["note"] == "wait":
        wait("creation", subsession.group_randomly)
    if subsession.session.config["note"] == "fail" and subsession.round_number == 3:
        subsession.group_randomly()
        raise ValueError("no more urns")

def custom_export(players):
    wait("export", lambda: None)
    yield ["code", "page"]
    for player in players:
        player.participant.vars
        yield [player.participant.code, player.participant._index_in_pages]
    yield [len(players), players[:2][-1].id_in_group]

def custom_export_broken(players):
    yield from (["a row that is long enough"] for _ in range(10_000))
    raise ValueError("half way")
"""
AS_OTREE_DOES = """
import io, sys, otree.main
otree.main.setup()
import otree.export, otree.session
from otree.common import get_models_module
from otree.models import Participant

def rows_of(session):
    poll = get_models_module("poll")
    for model in (Participant, poll.Subsession, poll.Group, poll.Player):
        for row in model.values_dicts(session=session, order_by="id"):
            yield {k: v for k, v in row.items() if not k.endswith(("id", "code"))}
    for player in poll.Player.objects_filter(session=session).order_by("id"):
        group, seat = player.group, player.participant.id_in_session
        yield group.round_number, group.id_in_subsession, player.subsession.round_number, seat
    yield session.config, session.archived, session._admin_report_app_names, session.label

ours, theirs = otree.session.create_session, otree.session.create_session.__wrapped__
made = [list(rows_of(create("poll", num_participants=6))) for create in (ours, theirs)]
assert made[0] == made[1] and len(made[0]) > 50

for export, arguments in ((otree.export.export_wide, ()), (otree.export.export_app, ("poll",))):
    files = io.StringIO(), io.StringIO()
    export(*arguments, files[0])
    export.__wrapped__(*arguments, files[1])
    assert files[0].getvalue() == files[1].getvalue() != ""
"""


def export(server, path):
    return requests.get(f"{server.url}/api/{path}", headers={"otree-rest-key": REST_KEY})


async def ask_socket(session, path, message):
    async with (
        aiohttp.ClientSession(cookies=session.admin.cookies.get_dict()) as client,
        client.ws_connect(session.server.url + path) as socket,
    ):
        await socket.send_json(message)
        return await socket.receive_json()


def test_sessions_and_exports_are_the_same_as_otrees_own(own_study):
    restore(Database(own_study))
    write_poll(own_study, "age = models.IntegerField(initial=30)")
    with (own_study / "settings.py").open("a") as settings:
        settings.write(
            'PARTICIPANT_FIELDS = ["wealth", "defaults_entered"]\nSESSION_FIELDS = ["urn"]\n'
        )
    run(own_study, "python", "-c", AS_OTREE_DOES)


def test_people_play_on_during_long_jobs_which_leave_nothing_half_done(own_study, database):
    def counts():
        tables = ("otree_session", "otree_participant", "poll_group", "poll_player")
        return [database.sql(f"SELECT count(*) FROM {table}")[0][0] for table in tables]

    def meanwhile(name, job, action):
        running = threads.submit(job)
        until((own_study / f"{name}-began").exists)
        action()
        assert not running.done()
        return running

    write_poll(own_study, more=GATED)
    with ThreadPoolExecutor() as threads, Server(own_study, variables=database.variables) as server:
        poll, game = server.create("poll", 2), server.create("battle_of_sexes_solo", 2)
        player, stored = Person(game.links[0]), counts()

        def answer_poll():
            page = requests.get(poll.links[0], timeout=60)
            assert requests.post(page.url, timeout=60).url.endswith("/2")

        path = "export_app_custom?app=poll"
        exporting = meanwhile("export", lambda: export(server, path), answer_poll)
        (own_study / "export-may-end").touch()
        pages = [row["page"] for row in rows(exporting.result().text)]
        assert pages == ["0"] * 6 + ["2"]  # as they stood when the export began
        asked = {"app_name": "poll", "is_custom": True}
        assert rows(asyncio.run(ask_socket(poll, "/export", asked))["data"])[0]["page"] == "2"
        assert len(json.loads(poll.get("/session_data/{code}"))) == 3
        with pytest.raises(requests.exceptions.ChunkedEncodingError):
            export(server, f"{path}&function_name=custom_export_broken")

        failed = server.request_session("poll", 4, room="lab", note="fail")
        assert failed.status_code == 500 and counts() == stored
        assert "tries again by itself" in failed.text and "OTREE_PRODUCTION" not in failed.text

        def play():
            assert player.choose(1).name == "Outcome"
            assert len(rows(export(server, "export_wide").text)) == 4
            assert game.get("/sessions").count('name="session"') == 2

        meanwhile("creation", lambda: server.request_session("poll", 4, note="wait"), play)
        server.restart()
        assert counts() == stored
        moves = game.export("decisions")
        assert [row["action"] for row in moves if row["source"] == "human"] == ["1"]

        assert asyncio.run(ask_socket(poll, "/delete_sessions", [poll.code, game.code])) == "ok"
        assert counts() == [0] * 4
        assert not requests.get(game.links[0]).url.count("/p/")


def test_payoffs_are_exported_exactly_where_otree_counts_whole_points(own_study):
    with (own_study / "settings.py").open("a") as settings:
        settings.write("USE_POINTS = True\n")
    with Server(own_study) as server:
        session = server.create("min_effort_solo", 4, blocks=1, rounds=1)
        Person(session.links[0]).choose(1)
        bonus = float(session.export("payments")[0]["bonus"])
        assert 0 < bonus < 1
        for path in ("export_wide", "export_app?app=min_effort"):
            assert float(rows(export(server, path).text)[0]["participant.payoff"]) == bonus
        people = server.rest(f"get_session/{session.code}").json()["participants"]
        assert max(person["payoff_in_real_world_currency"] for person in people) == bonus
        assert "real_world_currency_per_point" in session.get("/SessionEditProperties/{code}")
