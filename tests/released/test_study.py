"""A study of release 0.2.0, edited as its manual describes, runs after `coordlab upgrade`."""

import pytest

from coordlab.scaffold import sources
from coordlab.texts.rendering import TEMPLATES
from tests.support.commands import rows, run
from tests.support.person import Person
from tests.support.released import unpack_study
from tests.support.server import Server

RESEARCHERS_OWN = (
    "settings.py", "wording/", "designs/", "games/", "risk/", "follower.py",
    "bonus.toml", "talk.toml", "entry.toml", "battle_of_sexes/Confidence.html",
)  # fmt: skip


def researchers_files(study):
    files = sources.files_in(study, ".")
    return {name: content for name, content in files.items() if name.startswith(RESEARCHERS_OWN)}


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    study = unpack_study("0.2.0", tmp_path_factory.mktemp("upgraded"))
    assert "upgraded" in run(study, "coordlab", "upgrade").stdout
    return study


def test_the_researchers_files_stay_and_the_study_passes_its_check(upgraded, tmp_path):
    assert researchers_files(upgraded) == researchers_files(unpack_study("0.2.0", tmp_path))
    assert "sentry-sdk==2.0" in (upgraded / "requirements.txt").read_text("utf-8")
    assert "Vorwärts" in (upgraded / "_locale/de/LC_MESSAGES/messages.po").read_text("utf-8")
    assert "PROBLEM" not in run(upgraded, "coordlab", "check").stdout


def test_each_edit_to_a_file_of_ours_is_kept_or_else_saved_and_named(upgraded):
    edits = {
        "battle_of_sexes/__init__.py": "class Confidence(Page)",
        "battle_of_sexes/tests.py": "battle_of_sexes.Confidence",
        "matrix/rules.html": "My own opening.",
    }
    notes = (upgraded / "upgrade-1/notes.txt").read_text("utf-8")
    for name, edit in edits.items():
        holder = upgraded / "upgrade-1/yours" if f"YOUR EDITS to {name}" in notes else upgraded
        assert edit in (holder / name).read_text("utf-8")


def test_the_reworded_payment_rules_get_the_changes_since(upgraded):
    reworded = (upgraded / "_templates/lab/terms.html").read_text("utf-8")
    own_line = "<p>We pay in cash, in room 12.</p>\n"
    assert own_line in reworded
    assert reworded.replace(own_line, "") == (TEMPLATES / "lab/terms.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("config", "app", "column", "values"),
    [
        ("with_risk", "min_effort", "round", {"1", "2"}),
        ("two_games", "matrix", "payoff", {"0.0", "7.0"}),
        ("plain", "battle_of_sexes", "round", {"1", "2"}),
    ],
)
def test_bots_play_the_researchers_configs(upgraded, tmp_path, config, app, column, values):
    run(upgraded, "otree", "test", config, "--export", tmp_path)
    decisions = rows((tmp_path / f"{app}_custom.csv").read_text("utf-8"))
    assert len(decisions) == 4 and {row[column] for row in decisions} == values


def test_a_person_reads_the_researchers_words_and_meets_their_learner(upgraded):
    with Server(upgraded) as server:
        session = server.create("followers", 2, agent_seats=1)
        person = Person(session.links[0])
        assert "ethics board of Zürich, fee $5.00" in person.screen.text
        assert "We pay in cash, in room 12." in person.go_to("Instructions").text
        assert "What do you study?" in person.go_to("Survey").text
        assert "Ask Ann." in person.go_to("Earnings").text
        agents = {row["agent"] for row in session.export("decisions")}
        assert agents == {"", "follower:Follower:daring=0.3"}
