"""A simulation's prompts have the words of the study in the working folder."""

import re
import sys

import pytest

import coordlab
from tests.support.commands import run
from tests.support.model_server import prompt_of

MODEL = "llm:model=tiny"


def prompt(model):
    coordlab.simulate("stag_hunt", MODEL, participants=2, matching_group=2, rounds=1, seed=1)
    # The quiz is asked at the same time, so its request may come last.
    return next(text for text in map(prompt_of, model.requests[::-1]) if "# Quiz" not in text)


def append(path, text):
    path.write_text(path.read_text("utf-8") + text, "utf-8")


def test_each_simulation_reads_the_study_as_it_then_is(model, own_study, monkeypatch):
    usual = prompt(model)
    monkeypatch.chdir(own_study)
    assert prompt(model) == usual

    append(own_study / "settings.py", 'REAL_WORLD_CURRENCY_CODE = "".join(["E", "UR"])\n')
    append(own_study / "matrix/rules.html", "<p>{{ 1234.5|to2 }} in {{ static 'my.png' }}</p>")
    (own_study / "matrix/words.py").write_text('PROMPT = "Pick a crop"')
    append(own_study / "matrix/texts.py", "from .words import PROMPT\n")
    append(own_study / "matrix/texts.py", "Texts.word = lambda self, n: f'{PROMPT} {n:g}'\n")
    (own_study / "_templates/lab").mkdir(parents=True)
    terms = "<p>Müller pays {{ participation_fee|show }}.</p>"
    (own_study / "_templates/lab/terms.html").write_text(terms, "cp1252")
    (own_study / "_locale/en/LC_MESSAGES").mkdir(parents=True)
    (own_study / "_locale/en/LC_MESSAGES/messages.po").write_text(
        'msgid "Your task"\nmsgstr "Your farm"\n'
    )
    words = ["Müller pays €5.00.", "1234.50 in /static/my.png", "Pick a crop 2", "# Your farm"]
    edited = prompt(model)
    assert [word for word in words if word not in edited] == []


@pytest.mark.parametrize(
    ("file", "slip", "cause"),
    [
        ("matrix/rules.html", "{{ say For {nobody}. }}", "nobody"),
        ("matrix/texts.py", "from . import C", "cannot import name 'C'"),
        ("settings.py", "LANGUAGE_CODE = de", "settings.py .* 'de' is not defined"),
    ],
)
def test_a_slip_in_the_study_is_named_and_nothing_is_sent(
    model, own_study, monkeypatch, file, slip, cause
):
    append(own_study / file, slip)
    monkeypatch.chdir(own_study)
    with pytest.raises(coordlab.InputError, match=cause):
        prompt(model)
    assert model.requests == []


@pytest.mark.parametrize("in_a_study", [False, True])
def test_prompts_need_no_otree_no_app_and_no_other_process(model, own_study, tmp_path, in_a_study):
    script = f"""
import sys, psutil, coordlab
coordlab.simulate("battle_of_sexes", "{MODEL}", rounds=1)
print(*sys.modules, len(psutil.Process().children()))
"""
    folder = own_study if in_a_study else tmp_path
    *modules, children = run(folder, sys.executable, "-c", script).stdout.split()
    assert not [name for name in modules if re.match("otree|sqlalchemy|battle_of_sexes", name)]
    assert children == "0" and len(model.requests) == 4 and not list(folder.glob("*.sqlite3"))
