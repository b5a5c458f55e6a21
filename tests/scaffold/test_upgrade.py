"""Upgrading a study of release 0.1.0, and a study of today to a made-up later release."""

import json
import re
import sqlite3
from zipfile import ZipFile

import pytest
from babel.messages.pofile import read_po
from hypothesis import assume, given
from hypothesis import strategies as st

from coordlab import InputError
from coordlab.scaffold import new, record, sources, wheel
from coordlab.scaffold.merging import merged_lines
from coordlab.scaffold.upgrade import upgrade_study
from tests.support.commands import rows, run
from tests.support.released import unpack_study
from tests.support.server import free_port

CONSENT = "You receive {participation_fee} for coming, and more depending on the choices made."
GERMAN = "_locale/de/LC_MESSAGES/messages.po"


@pytest.fixture
def old_study(tmp_path):
    return unpack_study("0.1.0", tmp_path / "old")


def contents(folder):
    return sources.files_in(folder, ".")


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def translations(path):
    return {entry.id: entry.string for entry in read_po(path.read_text("utf-8").splitlines())}


@pytest.mark.parametrize(
    "command",
    [
        "otree devserver {}",
        "otree prodserver 127.0.0.1:{}",
        "otree test min_effort",
        "coordlab check",
    ],
)
def test_an_old_study_stops_with_the_one_step(old_study, command):
    before = contents(old_study)
    done = run(old_study, *command.format(free_port()).split(), status=None)
    assert "run: coordlab upgrade" in done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    assert contents(old_study) == before


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"], ids=["as written", "from git on Windows"])
def test_an_unedited_study_becomes_a_new_one_with_its_old_wording(old_study, own_study, line_end):
    for name, content in contents(old_study).items():
        (old_study / name).write_bytes(content.replace(b"\n", line_end))
    (old_study / "vendor").mkdir()
    (old_study / "vendor/coordlab-0.1.0-py3-none-any.whl").write_bytes(b"PK")
    before = contents(old_study)
    assert not any("EDITS" in note for note in upgrade_study(old_study))

    def code(folder):
        kept = ("wording", "_locale", "upgrade-1", "my_design")
        files = contents(folder).items()
        return {name: record.checksum(text) for name, text in files if not name.startswith(kept)}

    assert code(old_study) == code(own_study)
    assert (old_study / "wording/consent.html").read_bytes() == before["wording/consent.html"]
    german = translations(old_study / GERMAN)
    assert translations(own_study / GERMAN).items() <= german.items()
    assert any(text.startswith(CONSENT) for text in german)
    assert upgrade_study(old_study) == ["The study is up to date."]


def test_what_is_the_researchers_stays_and_the_study_plays(old_study, study):
    mine = 'session_config("van_huyck", name="mine", participants=2, group_size=2, rounds=2),'
    edit(old_study / "settings.py", "    [\n", f"    [\n        {mine}\n")
    edit(old_study / "wording/debriefing.html", "<p>", "<p>Ask Ann. ")
    edit(old_study / "min_effort/rules.html", "<p>", "<p>My rules. ")
    edit(old_study / GERMAN, 'msgstr "Weiter"', 'msgstr "Vorwärts"')
    edit(old_study / "requirements.txt", "numba==0.68.1\n", "numba==0.61.0\nsentry-sdk==2.0\n")
    edit(old_study / ".gitignore", "pay/\n", "pay/\nnotes/\n")
    (old_study / "wording/survey.toml").unlink()
    (old_study / ".secrets.env").write_text('OTREE_ADMIN_PASSWORD="a"\nOTREE_REST_KEY="b"\n')
    (old_study / "_locale/fr/LC_MESSAGES").mkdir(parents=True)
    (old_study / "_locale/fr/LC_MESSAGES/messages.po").write_text('msgid "Next"\nmsgstr "Suite"\n')
    sqlite3.connect(old_study / "db.sqlite3").executescript("CREATE TABLE mine (x)").close()
    before = contents(old_study)

    said = run(old_study, "coordlab", "upgrade").stdout
    after = contents(old_study)
    kept = (
        "settings.py", "wording/debriefing.html", "wording/survey.toml", ".secrets.env",
        "db.sqlite3", "my_design.toml", "_locale/fr/LC_MESSAGES/messages.po",
    )  # fmt: skip
    assert [name for name in kept if before.get(name) != after.get(name)] == []
    assert "YOUR EDITS to min_effort/rules.html" in said
    assert "coordlab translate fr" in said
    assert after["upgrade-1/yours/min_effort/rules.html"] == before["min_effort/rules.html"]
    assert translations(old_study / GERMAN)["Next"] == "Vorwärts"
    assert translations(study / GERMAN).keys() <= translations(old_study / GERMAN).keys()
    assert after["requirements.txt"] == contents(study)["requirements.txt"] + b"sentry-sdk==2.0\n"
    assert after[".gitignore"].endswith(b"\nnotes/\n")

    run(old_study, "otree", "test", "mine", "--export", "out")
    assert len(rows((old_study / "out/min_effort_custom.csv").read_text("utf-8"))) == 4


def test_the_record_serves_a_later_release(own_study, monkeypatch):
    record.require_upgraded(own_study)
    edit(own_study / "min_effort/rules.html", "<p>", "<p>My rules. ")
    later = sources.study_files() | {"min_effort/tests.py": b"new", "third/__init__.py": b"new"}
    del later["app.json"]
    for module in (new, record, wheel):
        monkeypatch.setattr(module, "study_files", lambda: later)
    before = contents(own_study)
    with pytest.raises(InputError, match="coordlab upgrade"):
        record.require_upgraded(own_study)

    assert len(upgrade_study(own_study)) == 1
    record.require_upgraded(own_study)
    after = contents(own_study)
    assert after["min_effort/tests.py"] == after["third/__init__.py"] == b"new"
    assert after["min_effort/rules.html"] == before["min_effort/rules.html"]
    assert "app.json" not in after
    # Heroku installs the wheel afresh only if its line and its version are new.
    (name,) = (name for name in after if name.startswith("vendor/"))
    assert name not in before
    assert after["requirements.txt"].endswith(f"\n./{name}\n".encode())
    version = name.split("-")[1]
    metadata = ZipFile(own_study / name).read(f"coordlab-{version}.dist-info/METADATA")
    assert f"\nVersion: {version}\n".encode() in metadata


@pytest.mark.parametrize(
    ("our_line", "fits"), [("page_sequence = [", True), ("class Player(", False)]
)
def test_an_edit_is_kept_unless_the_release_changes_the_same_place(
    own_study, monkeypatch, our_line, fits
):
    name, field = "matrix/__init__.py", "    age = models.IntegerField()\n"
    original = sources.study_files()[name].decode()
    (own_study / name).write_text(re.sub(r"class Player\(.*\n", rf"\g<0>{field}", original))
    changed = re.sub(re.escape(our_line) + ".*", r"\g<0>  # changed", original)
    later = sources.study_files() | {name: changed.encode()}
    for module in (new, record, wheel):
        monkeypatch.setattr(module, "study_files", lambda: later)

    notes = " ".join(upgrade_study(own_study))
    after = (own_study / name).read_text()
    assert after.replace(field, "") == changed
    assert (field in after, "YOUR EDITS" in notes) == (fits, not fits)
    assert field in (own_study / "upgrade-1/yours" / name).read_text()


def test_a_reworded_template_that_cannot_be_merged_is_kept_with_a_warning(old_study):
    (old_study / "_templates/lab").mkdir(parents=True)
    (old_study / "_templates/lab/terms.html").write_text("My terms")
    assert "CHECK YOUR WORDING in _templates/lab/terms.html" in " ".join(upgrade_study(old_study))
    assert (old_study / "_templates/lab/terms.html").read_text() == "My terms"
    assert (old_study / "upgrade-1/new/_templates/lab/terms.html").exists()


@st.composite
def edited_lines(draw, side):
    """Twelve different lines, of which some are replaced, deleted or followed by a new one."""
    edits = draw(st.dictionaries(st.integers(0, 11), st.integers(0, 2), max_size=3))
    ways = ([], [f"{side} {{}}"], ["{}", f"{side} after {{}}"])
    lines = (
        line.format(n) for n in range(12) for line in (ways[edits[n]] if n in edits else ["{}"])
    )
    return "".join(f"{line}\n" for line in lines)


@given(ours=edited_lines("ours"), theirs=edited_lines("theirs"))
def test_merging_agrees_with_git(tmp_path_factory, ours, theirs):
    assume("after 11" not in ours + theirs)  # see the test of appended lines
    folder, original = tmp_path_factory.getbasetemp(), "".join(f"{n}\n" for n in range(12))
    for name, text in {"ours": ours, "original": original, "theirs": theirs}.items():
        (folder / f"{name}.txt").write_text(text)
    files = "ours.txt", "original.txt", "theirs.txt"
    by_git = run(folder, "git", "merge-file", "-p", *files, status=None)
    assert merged_lines(original, ours, theirs) == (None if by_git.returncode else by_git.stdout)


def test_an_app_of_ones_own_is_not_taken_for_a_new_one_of_ours(own_study):
    lock = json.loads((own_study / record.RECORD).read_text())
    del lock["files"]["min_effort/__init__.py"]
    (own_study / record.RECORD).write_text(json.dumps(lock))
    (own_study / "min_effort/__init__.py").write_text("mine")
    with pytest.raises(InputError, match="app called min_effort"):
        upgrade_study(own_study)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (r'"release": ".*"', '"release": "99.0"', "needs coordlab 99.0"),
        ('"Procfile"', '"../Procfile"', "damaged"),
        ("{", "<<<<<<< HEAD\n{", "damaged"),
    ],
)
def test_a_later_or_damaged_record_changes_nothing(own_study, old, new, cause):
    path = own_study / record.RECORD
    path.write_text(re.sub(old, new, path.read_text()))
    before = contents(own_study)
    with pytest.raises(InputError, match=cause):
        upgrade_study(own_study)
    assert contents(own_study) == before


def test_a_checkout_is_no_study_to_upgrade():
    record.require_upgraded(sources.ROOT)
    with pytest.raises(InputError, match="folder from coordlab new"):
        upgrade_study(sources.ROOT)


def test_lines_added_after_lines_that_the_release_deleted_are_kept():
    assert merged_lines("a\nb\n", "a\n", "a\nb\nmine\n") == "a\nmine\n"
