import os
from pathlib import Path

import pytest

from coordlab import InputError
from coordlab.cli import main
from coordlab.inputs.text_files import read_text
from coordlab.output.files import OutputFile, Outputs

OLD = {"a.csv": "old a", "tables/b.csv": "old b", "c.csv": "old c"}
NEW = {"a.csv": "new a", "d.csv": "new d", "c.csv": "new c"}


def contents(folder, pattern="[!.]*"):
    files = (path for path in folder.rglob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


@pytest.fixture
def folder(tmp_path):
    Outputs("pay", tmp_path / "out").write(OLD)
    return tmp_path / "out"


def test_a_command_replaces_its_own_files_wherever_the_folder_has_gone(folder):
    moved = folder.rename(folder.with_name("moved"))
    (moved / "notes.csv").write_text("mine")
    Outputs("pay", moved).write(NEW)
    assert contents(moved) == NEW | {"notes.csv": "mine"}
    assert not (moved / "tables").exists()


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.csv", "has changed"), ("tables/b.csv", "has changed"), ("d.csv", "not on record")],
)
def test_an_edited_or_foreign_file_is_refused_at_once_unless_forced(folder, name, cause):
    (folder / name).write_text("mine")
    with pytest.raises(InputError, match=f"{cause}.*--force"):
        Outputs("pay", folder, NEW)
    Outputs("pay", folder, NEW, force=True).write(NEW)
    assert contents(folder) == NEW


def test_another_commands_file_is_refused(folder):
    with pytest.raises(InputError, match="not on record as written by plan"):
        Outputs("plan", folder, ["a.csv"])


def test_a_file_that_is_edited_during_the_work_is_kept(folder):
    outputs = Outputs("pay", folder, NEW)
    (folder / "c.csv").write_text("mine")
    with pytest.raises(InputError, match="has changed"):
        outputs.write(NEW)
    assert contents(folder) == OLD | {"c.csv": "mine"}


@pytest.mark.parametrize("name", ["a.csv", "tables/../tables/b.csv"])
def test_an_input_is_never_replaced_or_removed(folder, name):
    with pytest.raises(InputError, match="an input"):
        Outputs("pay", folder, NEW, inputs=[folder / name], force=True)


def test_a_record_cannot_remove_a_file_outside_its_folder(folder):
    (folder.parent / "mine.csv").write_text("mine")
    (folder / ".coordlab-pay").write_text("0  ../mine.csv\n")
    Outputs("pay", folder, force=True).write(NEW)
    assert (folder.parent / "mine.csv").read_text() == "mine"


@pytest.mark.parametrize("held", ["a.csv", "b.csv", "c.csv"])
def test_a_file_held_open_leaves_the_whole_folder_as_it_was(folder, monkeypatch, held):
    def as_on_windows(action):
        def guarded(*paths, **options):
            if any(Path(path).name == held for path in paths):
                raise PermissionError(13, "The file is being used by another process")
            return action(*paths, **options)

        return guarded

    before = contents(folder, "*")
    for name in ("replace", "unlink"):
        monkeypatch.setattr(os, name, as_on_windows(getattr(os, name)))
    with pytest.raises(InputError, match=f"{held} is .* open"):
        Outputs("pay", folder).write(NEW)
    assert contents(folder, "*") == before


def test_single_files_share_a_folder(tmp_path):
    for name, content in [("a.csv", b"1"), ("b.csv", b"2"), ("a.csv", b"3")]:
        with OutputFile("simulate", tmp_path / name).open() as file:
            file.write(content)
    assert contents(tmp_path) == {"a.csv": "3", "b.csv": "2"}


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("simulate min_effort --out people.csv", "people.csv"),
        ("sweep min_effort --vary rounds=2,3 --out people.csv", "people.csv"),
        ("sweep min_effort --vary rounds=2,3 --out people.csv", "people.png"),
        ("plan min_effort --out .", "report.html"),
        ("replicate --out .", "claims.csv"),
    ],
)
def test_commands_keep_a_users_file(tmp_path, monkeypatch, capsys, command, name):
    monkeypatch.chdir(tmp_path)
    Path(name).write_text("mine")
    with pytest.raises(SystemExit, match="2"):
        main(command.split())
    assert f"overwrite {name}" in capsys.readouterr().err
    assert contents(tmp_path, "*") == {name: "mine"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["", 'a = "é"', "€", "×a", "<p>5 € – „danke“</p>", "¿Cuántos?"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file") == text
