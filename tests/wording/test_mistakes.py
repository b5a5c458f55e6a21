import hashlib
import re
from pathlib import Path

import pytest

from coordlab import load_design
from coordlab.texts import wording_checks
from coordlab.texts.study import TEMPLATES, Study, reading

ROOT = Path(__file__).parents[2]
QUESTION = '# My quiz\n[q]\ntext = "?"\n'

MISTAKES = [
    ("instructions.md", "Hello\n\n{{ group_sise }}", 3, "Did you mean `group_size`"),
    ("instructions.md", "{{ if rounds == 0 }}\n{{ nothing }}\n{{ endif }}", 2, "`nothing`"),
    ("instructions.md", "<!-- one\ntwo -->\n{{ rounds * nothing }}", 3, "nothing"),
    ("instructions.md", "\n{{ seed }}", 2, "secret"),
    ("instructions.md", "\n{{ seed + 0 }}", 2, "secret"),
    ("instructions.md", "\n{{ if treatment == 'firm' }}{{ endif }}", 2, "wording/NAME"),
    ("instructions.md", "\n{{ role }}", 2, "no roles"),
    ("instructions.md", "\n{{ if beliefs }}", 2, "endif"),
    ("instructions.md", "\n{{ rounds", 2, "no }} closes"),
    ("instructions.md", "\n\n![A firm](firm.png)", 3, "firm.png is not in wording/own/"),
    ("instructions.md", "\n![A firm](https://example.org/firm.png)", 2, "is not in"),
    ("instructions.md", "\n{{ payoff(own=9, others=1) }}", 2, "own cannot be 9"),
    ("instructions.md", "\n{{ rounds.__class__ }}", 2, "cannot see"),
    ("instructions.md", "\n{{ group size }}", 2, "neither a name nor a formula"),
    ("quiz.toml", QUESTION + 'answer = "Yes"', 4, "needs choices"),
    ("instructions.md", "<!-- later -->", 0, "empty"),
    ("instructions.md", b"PK\x03\x04", 0, "Word document"),
    ("instructions.docx", b"PK\x03\x04", 0, "with the name instructions.md"),
    ("quiz.toml", QUESTION + 'choices = ["Yes", "No"]\nanswer = "Maybe"', 5, "not among"),
    ("quiz.toml", QUESTION + 'choices = [\n1,\n2]\nanswer = "rounds"', 7, "10, is not among"),
    ("quiz.toml", QUESTION + "anwser = 1", 4, "'anwser' is not known"),
    ("quiz.toml", QUESTION + 'answer = "payoff"\ngiven = {own = 1}', 4, "needs others"),
    (
        "quiz.toml",
        QUESTION + 'answer = "payoff"\ngiven = {own = 1, others = [1, 2]}',
        4,
        "14 seats",
    ),
    ("quiz.toml", QUESTION + 'answer = 1\nnote = "{{ oops }}"', 5, "`oops`"),
    ("quiz.toml", QUESTION + 'answer = 1\nrole = "Boss"', 5, "no roles"),
    ("quiz.toml", QUESTION + "answer = Yes", 4, "not valid TOML"),
    ("texts.toml", '[sentences]\n\n"Choose you number" = "x"', 3, '"Choose your number"?'),
    ("texts.toml", '[sentences]\n"Next" = "On to {page}"', 2, "cannot be filled"),
    ("texts.toml", '[sentences]\n"Each point is worth {one_unit}." = "Money!"', 2, "must keep"),
    ("texts.toml", '[sentences]\n"Payment" = " "', 2, "empty"),
    ("texts.toml", '[words]\nnumbr = "hours"', 2, "numbr"),
    ("texts.toml", '[roles]\nManager = "A"', 2, "no 'Manager'"),
    ("texts.toml", 'number = "hours"', 1, "must stand under"),
    ("survey.toml", '[age]\ntext = "Age?"\nchoice = []', 3, "choice"),
    ("consent.html", "<p>\n{{ fee }}", 2, "`fee`"),
    ("min_effort/rules.html", "<p>\n{{ if treatment == 'firm' }}x{{ endif }}", 2, "cannot see"),
    ("min_effort/rules.html", "\n{{ if session.config.treatment }}x{{ endif }}", 2, "`session`"),
    ("_templates/lab/terms.html", "<p>Our old terms</p>", 1, "older than ours"),
    ("_templates/lab/Waiting.html", "\n{{ endif }}", 2, "endif"),
]


@pytest.mark.parametrize(("name", "content", "line", "words"), MISTAKES)
def test_a_mistake_is_named_with_its_file_and_line(author, name, content, line, words):
    author.save(name, content)
    (problem,) = author.problems(author.design())
    file = name if "/" in name else f"wording/own/{name}"
    assert problem.startswith(f"{file}, line {line}: " if line else f"{file}: ")
    assert words in problem


def test_tests_that_can_never_hold_are_refused(author):
    author.save(
        "instructions.md", "{{ if role == 'Manger' }}{{ endif }}\n{{ if block == 2 }}{{ endif }}"
    )
    role, block = author.problems(author.design("manager", blocks=2))
    assert "line 1: There is no role 'Manger'" in role and "line 2: " in block


def test_a_template_may_test_a_name_that_the_apps_own_code_gives_it(author):
    author.save("min_effort/rules.html", "{{ if treatment == 'firm' }}x{{ endif }}")
    author.save("min_effort/extras.py", "extras = dict(treatment='firm')")
    try:
        assert author.problems(author.design()) == []
    finally:
        (author.study.folder / "min_effort/extras.py").unlink()


def test_a_missing_folder_is_refused(author):
    author.folder.rmdir()
    assert "no such folder" in author.problems(author.design())[0]


def test_an_edited_copy_of_our_present_terms_is_used(author):
    terms = (TEMPLATES / "lab/terms.html").read_text("utf-8")
    author.save("_templates/lab/terms.html", terms + "<p>Cash only.</p>")
    assert "Cash only." in author.rules(author.design())


def test_our_terms_get_a_new_edition_when_they_change():
    """After a release, a change to terms.html needs a new number in its first line, and here."""
    first_line, _, terms = (TEMPLATES / "lab/terms.html").read_text("utf-8").partition("\n")
    checksum = hashlib.sha256(" ".join(terms.split()).encode()).hexdigest()[:8]
    assert (re.search(r"Edition (\d+)", first_line)[1], checksum) == ("3", "2beb9c53")


def test_the_examples_have_no_mistakes(monkeypatch):
    monkeypatch.chdir(ROOT)
    paths = [path for path in ROOT.glob("examples/*.toml") if "wording" in path.read_text("utf-8")]
    arms = [arm for path in paths for arm in load_design(path).arms.values()]
    assert {arm.wording for arm in arms} == {path.name for path in ROOT.glob("examples/wording/*")}
    with reading(study := Study()):
        for arm in arms:
            assert wording_checks.problems(study.module(f"{arm.app}.texts").Texts, arm) == []
