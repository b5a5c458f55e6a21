"""Files in which a study's own entries go together with a new release's."""

import io
import re
from collections.abc import Callable

from babel.messages.pofile import read_po, write_po
from packaging.utils import canonicalize_name


def merged_ignores(ours: bytes, theirs: str) -> bytes:
    return _with_own_lines(ours, theirs, str)


def merged_requirements(ours: bytes, theirs: str) -> bytes:
    """Where both name a package, our pin holds."""
    return _with_own_lines(ours, theirs, _package)


def merged_catalogue(ours: bytes, theirs: str, keep: Callable[[str], bool]) -> bytes:
    """Our catalogue, with their translation of each text that is to `keep`."""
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
