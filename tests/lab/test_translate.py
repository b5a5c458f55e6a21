import gettext
import re

import pytest

from coordlab.cli import main
from coordlab.texts import catalogues
from tests.support.commands import run


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "settings.py").write_text("SESSION_CONFIGS = []\nLANGUAGE_CODE = 'en'\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(catalogues, "texts", lambda: ["Next"])
    return tmp_path


def test_a_catalogue_lies_where_otree_looks(folder, capsys):
    typed = ["fr", "zh-tw", "zh_CN", "zh-Hans", "zh-hant", "PT-br", "sr-latn", "no", "es-419"]
    for language in typed:
        main(["translate", language])
    catalogues.compile_catalogues()
    printed = capsys.readouterr().out
    paths, codes = re.findall(r"(\S+)\.po has", printed), re.findall(r'= "(.*)"', printed)
    ask = f"from otree.settings import get_locale_name as name; print(*map(name, {codes}))"
    names = run(folder, "python", "-c", ask).stdout.split()
    assert len(names) == len(typed)
    found = [gettext.find("messages", "_locale", [name]) for name in names]
    assert found == [f"{path}.mo" for path in paths]


@pytest.mark.parametrize("language", ["french", "xx", "../fr", "zh-hant-tw"])
def test_what_otree_cannot_use_is_refused(folder, capsys, language):
    with pytest.raises(SystemExit):
        main(["translate", language])
    assert "not a language code" in capsys.readouterr().err
    assert not (folder / "_locale").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_catalogue_saved_by_any_editor_keeps_its_translations(folder, encoding):
    path = catalogues.update_catalogue("fr")
    text = path.read_text("utf-8").replace('"Next"\nmsgstr ""', '"Next"\nmsgstr "Après"')
    path.write_text(text, encoding, newline="\r\n")
    main(["translate", "fr"])
    catalogues.compile_catalogues()
    assert gettext.translation("messages", "_locale", ["fr"]).gettext("Next") == "Après"
