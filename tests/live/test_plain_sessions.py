"""A session without a game is plain oTree, and a study's own pages take large forms."""

import pytest
import requests

from coordlab.scaffold import write_study
from tests.support.commands import rows
from tests.support.person import Person
from tests.support.plain_study import write_poll
from tests.support.server import REST_KEY, Server

DRAWING = "data:image/png;base64," + "A" * 3_000_000
ASKS_FOR_IT = 'Ask.form_model, Ask.form_fields = "player", ["drawing"]'
BESIDE_A_GAME = """
SESSION_CONFIGS.append(
    session_config("min_effort", name="beside", participants=4, app_sequence=["poll", "min_effort"])
)
"""


@pytest.fixture(scope="module")
def drawings(tmp_path_factory):
    study = tmp_path_factory.mktemp("drawings")
    write_study(study)
    write_poll(study, "drawing = models.LongStringField()", more=ASKS_FOR_IT)
    (study / "_static/task.js").write_text("")
    with (study / "settings.py").open("a") as settings:
        settings.write(BESIDE_A_GAME)
    with Server(study) as server:
        yield server


def export(session, path):
    url = f"{session.server.url}/api/{path}session_code={session.code}"
    return requests.get(url, headers={"otree-rest-key": REST_KEY}).text


@pytest.mark.parametrize("config", ["poll", "beside"])
def test_a_drawing_is_stored_whole(drawings, config):
    session = drawings.create(config, 4)
    person = Person(session.links[0])
    url = person.go_to("Ask").url
    person.submit(drawing=DRAWING)
    assert DRAWING in export(session, "export_app?app=poll&")
    stranger = url.replace(session.links[0].rpartition("/")[2], "nobody00")
    assert requests.post(stranger, {"drawing": DRAWING[:1_100_000]}).status_code == 413


def test_a_games_own_page_takes_no_large_form(drawings):
    url = Person(drawings.create("min_effort_solo", 4).links[0]).go_to("Decision").url
    refusal = requests.post(url, {"action": DRAWING[:1_100_000]})
    assert refusal.status_code == 413 and "The limit is 1 MB" in refusal.text


def test_labels_columns_and_files_are_as_in_otree(drawings):
    session = drawings.create("poll", 2)
    requests.get(f"{session.shared_link}?PROLIFIC_PID=abc")
    requests.get(f"{session.shared_link}?participant_label={{{{desk}}}}")
    table = rows(export(session, "export_wide?"))
    assert [row["participant.label"] for row in table] == ["", "{{desk}}"]
    assert "participant.defaults_entered" not in table[0]
    assert "cache-control" not in requests.get(f"{drawings.url}/static/task.js").headers
