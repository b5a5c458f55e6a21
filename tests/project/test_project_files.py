"""Files that say the same thing twice, because different tools read them."""

import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from coordlab.cli import app
from coordlab.design import BLOCK_SWITCHES
from coordlab.games import BattleOfSexes, Matrix, MinEffort
from coordlab.loading.designs import PRESETS
from coordlab.scaffold.sources import study_files

ROOT = Path(__file__).parents[2]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_requirements_pin_every_dependency_at_a_version_that_it_allows():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if line[0].isalpha()]
    assert all(re.fullmatch(r"==[^,*]+", str(pin.specifier)) for pin in pins)
    for needed in map(Requirement, PYPROJECT["project"]["dependencies"]):
        name = canonicalize_name(needed.name)
        assert any(str(pin.specifier)[2:] in needed.specifier for pin in pins if pin.name == name)


def test_a_study_is_given_every_app():
    apps = {f"{page.parent.name}/__init__.py" for page in ROOT.glob("*/rules.html")}
    assert apps and apps <= study_files().keys()


def test_the_reference_has_every_setting_and_command():
    settings, commands = (
        (ROOT / f"docs/{page}.md").read_text() for page in ("settings", "commands")
    )
    keys = {key for kind in (MinEffort, BattleOfSexes, Matrix) for key in kind.model_fields}
    assert [key for key in (*keys, *BLOCK_SWITCHES) if f"`{key}`" not in settings] == []
    assert [name for name in app if name[0] != "-" and f"coordlab {name}" not in commands] == []


def test_the_manual_shows_every_preset_and_each_example_as_it_is():
    games, page = ((ROOT / f"docs/{name}.md").read_text("utf-8") for name in ("games", "examples"))
    assert [name for name in PRESETS if f"| `{name}` |" not in games] == []
    shown = dict(re.findall(r"^```toml\n# (\S+)\n(.*?)^```", page, re.M | re.S))
    assert shown == {file.name: file.read_text("utf-8") for file in ROOT.glob("examples/*.toml")}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_is_listed_and_its_links_lead_somewhere(page):
    assert page.name == "README.md" or f"docs/{page.name}" in PAGES[0].read_text("utf-8")
    text = re.sub(r"`!\[.*?`", "", page.read_text("utf-8"))  # how to write a picture is no link
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            slugs = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in slugs, (path, anchor)


PROGRAMS = {
    "cd",
    "coordlab",
    "git",
    "heroku",
    "ipcluster",
    "otree",
    "pip",
    "python",
    "python3",
    "uv",
}
# Outside double quotes, these mean different things to bash, PowerShell 5 and cmd.
UNPORTABLE = re.compile(r"""[&|;<>()'`\\^#@{}~]""")


def unportable(line):
    words = re.sub(r'"[^"]*"', "", line)
    return line.split()[0] not in PROGRAMS or UNPORTABLE.search(words) or re.search("[$%]", line)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_commands_work_in_every_shell(page):
    text, commands = page.read_text("utf-8"), []
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", text, re.M | re.S):
        lines = [line.removeprefix("$ ") for line in code.splitlines() if line.strip()]
        starts = {*PROGRAMS, "export", "source"}
        commands += [line for line in lines if language == "sh" or line.split()[0] in starts]
    assert list(filter(unportable, commands)) == []
