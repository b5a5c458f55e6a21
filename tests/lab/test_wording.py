from pathlib import Path

import pytest
from babel.messages.pofile import read_po

from coordlab import InputError
from coordlab.texts import catalogues
from coordlab.texts.survey import answers, read_survey


@pytest.mark.parametrize("language", ["de", "es"])
def test_a_shipped_catalogue_has_every_text_and_no_other(study, monkeypatch, language):
    monkeypatch.chdir(study)
    path = catalogues.catalogue_path(language)
    with path.open("rb") as file:
        translated = {entry.id for entry in read_po(file) if entry.id and entry.string}
    assert translated == set(catalogues.texts())
    assert "Model-translated" in path.read_text("utf-8")


def test_a_translation_that_drops_a_number_is_refused(own_study, monkeypatch):
    monkeypatch.chdir(own_study)
    path = catalogues.catalogue_path("de")
    text = path.read_text("utf-8")
    path.write_text(text.replace('msgstr "Runde {round_number}', 'msgstr "Runde'), "utf-8")
    with pytest.raises(InputError, match=r"line \d+.*\{round_number\}"):
        catalogues.compile_catalogues()


def test_a_survey_keeps_offered_choices_and_text_of_bounded_length(study):
    form = {"survey_age": "17", "survey_game_theory": "No", "survey_strategy": "x" * 9999}
    given = answers(read_survey(study / "wording/survey.toml"), form)
    assert given == {"age": "", "game_theory": "No", "strategy": "x" * 2000}


@pytest.mark.parametrize("text", ["[age]\ntxt = 'Age?'", "text = 'Age?'", "[age]\ntext = Age?"])
def test_a_faulty_survey_says_what_a_question_looks_like(tmp_path, text):
    Path(tmp_path, "survey.toml").write_text(text)
    with pytest.raises(InputError, match=r'survey\.toml, line [12]: .*text = "\.\.\."'):
        read_survey(tmp_path / "survey.toml")
