"""Combines a researcher's edits to a file with a new release's changes to it."""

import io
import re
from collections.abc import Callable
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from babel.messages.pofile import read_po, write_po
from packaging.utils import canonicalize_name


class _Change(NamedTuple):
    """The lines that take the place of the original's lines from `start` up to `stop`."""

    start: int
    stop: int
    lines: tuple[str, ...]


def merged_lines(original: str, ours: str, theirs: str) -> str | None:
    """The original with both sides' changes. None if both have changed the same place."""
    lines = original.splitlines()
    changes = sorted({*_changes(lines, ours.splitlines()), *_changes(lines, theirs.splitlines())})
    if any(_conflict(first, second, len(lines)) for first, second in pairwise(changes)):
        return None
    for change in reversed(changes):
        lines[change.start : change.stop] = change.lines
    return "".join(f"{line}\n" for line in lines)


def _changes(before: list[str], after: list[str]) -> list[_Change]:
    steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return [
        _Change(start, stop, tuple(after[first:last]))
        for kind, start, stop, first, last in steps
        if kind != "equal"
    ]


def _conflict(first: _Change, second: _Change, end: int) -> bool:
    """Changes that touch count too, as in git: nothing says which should come first.

    Unlike git, we keep lines that were appended to a file whose last lines the other side deleted.
    """
    appended_after_deletion = second.start == end and not first.lines
    return second.start <= first.stop and not appended_after_deletion


def merged_ignores(ours: bytes, theirs: str) -> bytes:
    return _with_own_lines(ours, theirs, str)


def merged_requirements(ours: bytes, theirs: str) -> bytes:
    """If both files name a package, our version of it is kept."""
    return _with_own_lines(ours, theirs, _package)


def merged_catalogue(ours: bytes, theirs: str, keep: Callable[[str], bool]) -> bytes:
    """Our catalogue, with their translation of each text for which `keep` is true."""
    catalogue, changed = read_po(ours.decode().splitlines()), False
    for entry in read_po(theirs.splitlines()):
        known = catalogue.get(entry.id, entry.context)
        differs = not known or known.string != entry.string
        if entry.id and entry.string and differs and keep(str(entry.id)):
            catalogue.delete(entry.id, entry.context)
            catalogue[entry.id], changed = entry, True
    merged = io.BytesIO()
    write_po(merged, catalogue, width=100)
    return merged.getvalue() if changed else ours


def _with_own_lines(ours: bytes, theirs: str, subject: Callable[[str], str]) -> bytes:
    known = set(map(subject, ours.decode().splitlines()))
    lines = [line for line in map(str.strip, theirs.splitlines()) if line and line[0] != "#"]
    return ours + "".join(f"{line}\n" for line in lines if subject(line) not in known).encode()


def _package(line: str) -> str:
    named = re.match(r"\./vendor/(coordlab)-|([A-Za-z0-9][\w.-]*)", line)
    return canonicalize_name(named[1] or named[2]) if named else line
