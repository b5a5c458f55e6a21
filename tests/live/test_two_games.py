"""What one game's ending costs in a session of two games."""

import pytest

from tests.support.person import seated
from tests.support.stepped_server import SteppedServer

FIRST = """
preset = "min_effort"
participants = 2
group_size = 2
blocks = 1
rounds = 2
absent = "end_group"
seed = 1
"""
CONFIG = """
SESSION_CONFIGS += [
    session_config("first.toml", name="two", app_sequence=["min_effort", "battle_of_sexes"])
]
"""


@pytest.fixture(scope="module")
def two_games(tmp_path_factory):
    server = SteppedServer(tmp_path_factory.mktemp("two_games"), {"first": FIRST})
    with (server.folder / "settings.py").open("a", encoding="utf-8") as settings:
        settings.write(CONFIG)
    with server:
        yield server


def after_one_round(server):
    session = server.create("two", 2)
    people = seated(session.links)
    for person in people:
        person.choose(3)
    return session, people


def test_someone_left_over_in_the_second_game_skips_only_that_game(two_games):
    session, (stayer, leaver) = after_one_round(two_games)
    leaver.stop()
    stayer.go_to("Survey")
    earnings = stayer.go_to("Earnings").text
    assert "You did not play Part 2" in earnings and "you do not play this time" not in earnings
    assert session.export("payments")[0]["attendance"] == "partial"


def test_the_survey_is_asked_and_exported_after_end_in_the_first_game(two_games):
    session, (person, _) = after_one_round(two_games)
    session.command("end")
    person.go_to("Survey")
    person.submit(survey_strategy="the middle")
    assert "the middle" in session.get("/lab/{code}/survey.csv")
