"""Writes the design file again, without what only its author should see."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

from coordlab.games import is_kind
from coordlab.inputs.spelling import inline_toml, plain_key, readable
from coordlab.inputs.toml_files import read_toml
from coordlab.loading.changes import plain_keys
from coordlab.loading.designs import PRESETS
from coordlab.loading.learners import is_file_name, kinds_in
from coordlab.package.anonymous import without_folders

# A completion link holds the code for which the recruitment site pays.
_LINKS, _REMOVED_LINK = ("completion_url", "declined_url"), "https://example.org/removed"
_LEARNERS = ("agent", "bot")
_LONGEST_INLINE = 70


def design_text(source: str | Path, settings: Mapping[str, object]) -> str:
    """The file's values with the `settings` among them. Its comments may name people, and go."""
    name = str(source).strip().lower()
    if isinstance(source, str) and (name in PRESETS or is_kind(name)):
        values: dict[str, Any] = {"preset" if name in PRESETS else "game": name}
    else:
        values = plain_keys(read_toml(Path(source)))
    changes: dict[str, Any] = plain_keys(settings)
    if all(isinstance(each.get("parameters"), Mapping) for each in (values, changes)):
        changes["parameters"] = values["parameters"] | changes["parameters"]
    return "\n".join(_lines(_public(values | changes))).strip() + "\n"


def _public(values: Mapping[str, Any]) -> dict[str, Any]:
    public = dict(values)
    for typed, value in values.items():
        key = plain_key(typed)
        if key in _LINKS and value:
            public[typed] = _REMOVED_LINK
        elif key in _LEARNERS:
            kinds = kinds_in(value) if isinstance(value, str) else value
            names = (PureWindowsPath(kind).name if is_file_name(kind) else kind for kind in kinds)
            public[typed] = without_folders("; ".join(names))
        elif key == "treatments" and isinstance(value, Mapping):
            public[typed] = {name: _public(changes) for name, changes in value.items()}
    return public


def _lines(values: Mapping[str, Any], heading: str = "") -> Iterator[str]:
    """A table gets a heading of its own if it is long, or is a treatment or the analysis plan."""
    tables = {}
    for key, value in values.items():
        name = key if re.fullmatch(r"[\w-]+", key, re.ASCII) else readable(inline_toml(key))
        text = readable(inline_toml(value))
        stands_out = heading == "treatments" or (not heading and key in ("treatments", "analysis"))
        if isinstance(value, Mapping) and (stands_out or len(text) > _LONGEST_INLINE):
            tables[f"{heading}.{name}" if heading else name] = value
        else:
            yield f"{name} = {text}"
    for name, table in tables.items():
        yield from ["", f"[{name}]"] if name != "treatments" else []
        yield from _lines(table, name)
