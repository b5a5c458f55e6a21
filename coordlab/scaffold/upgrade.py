"""Brings a study up to the installed coordlab, without losing any of the researcher's work."""

import ast
from dataclasses import dataclass, field
from fnmatch import fnmatch
from itertools import count
from pathlib import Path

from coordlab.errors import InputError
from coordlab.inputs.text_files import read_text
from coordlab.output.files import change_together
from coordlab.scaffold import merging
from coordlab.scaffold.new import given_files
from coordlab.scaffold.originals import OWN_TEMPLATES, originals
from coordlab.scaffold.record import RECORD, Record, checksum, read_record
from coordlab.texts.rendering import TEMPLATES

# An ethics board may have approved the wording, so it is kept even if it was never edited.
_WORDING = "wording/*"
_SETTINGS = ("settings.py", "Procfile", "app.json", ".python-version")
_CATALOGUES = "_locale/*.po"
# Our apps have no such templates, but a copy that the study has edited is shown.
_OWN_PAGES = ("/Decision.html", "/Outcome.html")
_MERGED = "Kept your edits in {}, together with the new changes. A backup is in {}."
_LISTS = {".gitignore": merging.merged_ignores, "requirements.txt": merging.merged_requirements}


def upgrade_study(folder: Path) -> list[str]:
    """Returns the notes for the researcher. If one file cannot be written, none is changed."""
    if not (record := read_record(folder)):
        raise InputError(f"There is no {RECORD} here. Run this in a folder from coordlab new.")
    given = given_files()
    _refuse_taken_folders(folder, given, record)
    numbered = (f"upgrade-{number}" for number in count(1))
    aside = next(name for name in numbered if not (folder / name).exists())
    plan = _Plan(folder, record, aside, originals(folder, record))
    for name in sorted({*record.files, *given}):
        plan.renew(name, given.get(name))
    if not plan.changes and record == Record.of(given):
        return ["The study is up to date."]
    for copy in sorted((folder / OWN_TEMPLATES).glob("lab/*.html")):
        plan.renew_template(copy.relative_to(folder).as_posix())
    done = [f"The study is upgraded. Files renewed: {plan.renewed}.", *plan.notes]
    if plan.notes:
        plan.changes[f"{aside}/notes.txt"] = "\n".join([*done, ""]).encode()
    # The record comes last, so that an upgrade which is cut short can be run again.
    change_together(folder, plan.changes | {RECORD: Record.of(given).text()})
    for name in sorted({path.parts[1] for path in _own_catalogues(folder, given)}):
        done.append(f"Your language {name} may lack new texts. Run: coordlab translate {name}")
    return done


@dataclass
class _Plan:
    folder: Path
    record: Record
    aside: str  # the folder for the researcher's earlier files, and for ours that were not applied
    originals: dict[str, bytes]
    changes: dict[str, bytes | None] = field(default_factory=dict)  # None removes a file
    notes: list[str] = field(default_factory=list)
    renewed: int = 0

    def renew(self, name: str, ours: bytes | None) -> None:
        """`ours` is None for a file that this release no longer has."""
        path, given = self.folder / name, self.record.files.get(name)
        theirs = path.read_bytes() if path.exists() else None
        old, new = (None if content is None else checksum(content) for content in (theirs, ours))
        edited, is_wording = old != given, fnmatch(name, _WORDING)
        # A deleted file is restored, except in the wording, since a study need not have a survey.
        if old == new or (new == given and (old or is_wording)):
            return
        if ours is None and edited and name.endswith(_OWN_PAGES):
            return
        if (is_wording and (given or old)) or (name in _SETTINGS and old and edited):
            if ours is not None and old:
                self._put_aside("new", name, ours, "Kept your {}. The new version of it is in {}.")
        elif ours is not None and theirs is not None and fnmatch(name, _CATALOGUES):
            wording = self._wording()
            merged = merging.merged_catalogue(
                ours, read_text(path), keep=lambda text: edited or text in wording
            )
            self._replace(name, merged, edited, "Kept your translations in {}. A backup is in {}.")
        elif ours is not None and theirs is not None and edited and name in _LISTS:
            merged = _LISTS[name](ours, read_text(path))
            self._replace(name, merged, edited, "Kept your own lines in {}. A backup is in {}.")
        elif (
            edited and ours is not None and theirs is not None and (both := self._both(name, ours))
        ):
            self._replace(name, both, edited, _MERGED)
        else:
            note = (
                "YOUR EDITS to {} could not be kept. Your file is in {}. Copy your edits from it."
            )
            self._replace(name, ours, edited and theirs is not None and not _is_wheel(name), note)

    def renew_template(self, name: str) -> None:
        """A reworded copy of one of our templates must still state the rules that are played."""
        path = TEMPLATES / Path(name).relative_to(OWN_TEMPLATES)
        if not path.exists():
            return
        ours = path.read_bytes()
        theirs, original = (self.folder / name).read_bytes(), self.originals.get(name, b"")
        if checksum(ours) in (checksum(theirs), checksum(original)):
            return
        if both := self._both(name, ours):
            self._replace(name, both, True, _MERGED)
        else:
            note = (
                "CHECK YOUR WORDING in {}. It is kept, but it may state rules that have changed. "
                "Compare it with the new version in {}."
            )
            self._put_aside("new", name, ours, note)

    def _both(self, name: str, ours: bytes) -> bytes | None:
        """The new file with the researcher's edits, if they fit into it."""
        if name not in self.originals:
            return None
        theirs = read_text(self.folder / name)
        merged = merging.merged_lines(self.originals[name].decode(), ours.decode(), theirs)
        if merged is None or (name.endswith(".py") and not _is_python(merged)):
            return None
        return merged.encode()

    def _replace(self, name: str, content: bytes | None, edited: bool, note: str) -> None:
        if edited:
            self._put_aside("yours", name, (self.folder / name).read_bytes(), note)
        self.changes[name] = content
        self.renewed += 1

    def _put_aside(self, whose: str, name: str, content: bytes, note: str) -> None:
        copy = f"{self.aside}/{whose}/{name}"
        self.changes[copy] = content
        self.notes.append(note.format(name, copy))

    def _wording(self) -> str:
        """The wording, spaced as in the catalogues. It is kept, so its translations are too."""
        files = (path for path in self.folder.glob(_WORDING) if path.is_file())
        return " ".join(word for path in files for word in read_text(path).split())


def _is_python(source: str) -> bool:
    try:
        ast.parse(source)
    except SyntaxError:
        return False
    return True


def _is_wheel(name: str) -> bool:
    """A wheel never counts as edited. In release 0.1.0, its checksum depended on the date."""
    return name.endswith(".whl")


def _refuse_taken_folders(folder: Path, given: dict[str, bytes], record: Record) -> None:
    for name in given.keys() - record.files.keys():
        path = folder / name
        if path.name == "__init__.py" and path.exists() and path.read_bytes() != given[name]:
            raise InputError(
                f"This release adds an app called {path.parent.name}, and your study already has "
                "one. Rename your app's folder, change its name in settings.py, and run this again."
            )


def _own_catalogues(folder: Path, given: dict[str, bytes]) -> list[Path]:
    found = (path.relative_to(folder) for path in folder.glob("_locale/*/*/messages.po"))
    return [path for path in found if path.as_posix() not in given]
