"""The files that `coordlab wording` writes."""

import re
import tomllib
from itertools import chain

import pytest

from coordlab import InputError, load_design
from coordlab.cli import main
from coordlab.preview.arms import Arm, texts_of
from coordlab.preview.tour import tour
from coordlab.texts.wording_checks import checked_wording
from tests.support.page_text import plain
from tests.support.previews import FIRM, preview, text_of

EFFORT = """
preset = "van_huyck"
participants = 3
group_size = 3
blocks = [{rounds = 1}, {rounds = 1, feedback = "all"}]
[treatments.silence]
[treatments.talk]
messages = "intent"
beliefs = true
statistic = "median"
"""
PAIRS = 'preset = "battle_of_sexes"\nrounds = 1\ncontinuation = 0.25'
MATRIX = 'game = "matrix"\nrounds = 1\npayoffs = [[3, 0], [1, 2]]\npayoffs_2 = [[2, 0], [0, 4]]'
GUESSING = """
game = "formula"
participants = 3
group_size = 3
rounds = 1
lowest = 0
highest = 100
continuous = true
payoff = "100 - abs(own - 0.7 * mean(group)) - max(others) + min(others)"
"""


def draft(study, design):
    (study / "design.toml").write_text(design)
    main(["wording", "design.toml", "--out", "wording/new"])
    return {path.name: path.read_text("utf-8") for path in (study / "wording/new").iterdir()}


def sentences_by_screen(design):
    """Our passages on roles stand after a researcher's text, so the order may differ."""
    pages = chain.from_iterable(tour(Arm.checked(design)).values())
    return [(caption, sorted(plain(page).split())) for caption, page in pages]


@pytest.mark.parametrize(
    ("design", "language", "task"),
    [(EFFORT, "en", "Your task"), (FIRM, "de", "Ihre Aufgabe"), (PAIRS, "es", "Su tarea")],
    ids=["effort", "firm", "pairs"],
)
def test_unedited_drafts_give_the_same_screens(in_study, design, language, task):
    settings = in_study / "settings.py"
    settings.write_text(settings.read_text().replace('CODE = "en"', f'CODE = "{language}"'))
    files = draft(in_study, design)
    assert f"## {task}" in files["instructions.md"] and "say" not in files["consent.html"]
    assert not re.search(r"\d", re.sub(r"\{\{.*?\}\}|\n\d\. ", "", files["instructions.md"]))
    for arm in load_design("design.toml").arms.values():
        assert sentences_by_screen(arm.with_changes({"wording": "new"})) == sentences_by_screen(arm)


def test_drafts_follow_a_later_change_of_the_design(in_study):
    draft(in_study, 'preset = "van_huyck"\nrounds = 1')
    html = preview("design.toml", wording="new", participants=3, group_size=3, constant=50)
    assert "You play in a group of 3" in text_of(html, "Instructions")
    # Own 2 and a minimum of 1 pay 0.2 - 0.2 + 50.
    assert "The answer is 50." in text_of(html, "Quiz, after wrong answers on two attempts")


def test_the_draft_of_a_matrix_follows_each_roles_payoffs(in_study):
    draft(in_study, MATRIX)
    changed = {"payoffs": [[31, 0], [1, 2]], "payoffs_2": [[2, 0], [0, 47]]}
    rules = text_of(preview("design.toml", wording="new", **changed), "Instructions")
    assert [rules.count(points) for points in ("31", "47", "Table for role")] == [2, 2, 2]


def test_only_what_the_design_shows_is_listed_and_edits_are_kept(in_study, capsys):
    texts = tomllib.loads(draft(in_study, FIRM)["texts.toml"])
    assert texts["roles"] == {"Boss": "Boss", "Worker": "Worker"}
    assert {"Confirm", "Stop for good"} <= texts["sentences"].keys()
    assert not {"Send", "Your task", "Red"} & texts["sentences"].keys()

    folder = in_study / "wording/new"
    (folder / "instructions.md").rename(folder / "Instructions.md.txt")  # as Notepad would name it
    (folder / "texts.toml").write_text('[sentences]\n"Confirm" = "Go"')
    (folder / "quiz.toml").unlink()
    files = draft(in_study, FIRM)
    assert "Go" in files["texts.toml"] and "quiz.toml" in files and "instructions.md" not in files
    assert "Kept your instructions.md" in capsys.readouterr().out


def test_a_draft_does_not_let_people_play_a_game_that_it_cannot_state(in_study):
    rules = draft(in_study, f'{GUESSING}wording = "new"')["instructions.md"]
    design = load_design("design.toml")
    with pytest.raises(InputError, match=r"instructions.md, line \d+: Write the rule"):
        checked_wording(texts_of(design.app), design)
    assert "People cannot play this yet" in preview(design)
    (in_study / "wording/new/instructions.md").write_text(
        re.sub("<!-- TO WRITE.*", "Guess.", rules)
    )
    assert checked_wording(texts_of(design.app), design).has("instructions.md")
