"""Checks that the installed libraries have the code that the table was written for."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path

from coordlab.lab.otree_compat.table import DEPENDENCIES, Entry, Patch

ENTRIES = [*(patch.value for patch in Patch), *DEPENDENCIES]


def refusal(changes: Iterable[str]) -> str:
    return "\n".join(
        [
            "coordlab was written for other code than this installation has:",
            *(f"- {change}" for change in changes),
            "Install the pinned versions: pip install -r requirements.txt",
            "To adapt coordlab to a new oTree, see coordlab/lab/otree_compat/table.py.",
        ]
    )


def changed(entries: Iterable[Entry] = ENTRIES) -> Iterator[str]:
    """Describe each entry whose code is gone or has another checksum."""
    modules: dict[str, _Module] = {}
    for entry in entries:
        target = entry.defined_in or entry.target
        module, _, name = target.partition(":")
        if module not in modules:
            modules[module] = _Module(module)
        source = modules[module].source_of(name)
        checksum = hashlib.sha256(source.encode()).hexdigest()[:8]
        if not source:
            yield f"{target} is gone. {entry.reason}"
        elif checksum != entry.checksum:
            yield f"{target} has changed, and its checksum is {checksum}. {entry.reason}"


class _Module:
    """A module's file. It is only read, because importing oTree's modules starts a study."""

    def __init__(self, name: str) -> None:
        package, *inside = name.split(".")
        spec = find_spec(package)
        assert spec and spec.origin
        path = Path(spec.origin).parent.joinpath(*inside).with_suffix(".py")
        self._text = path.read_text("utf-8") if path.exists() else ""
        self._tree = ast.parse(self._text)

    def source_of(self, dotted_name: str) -> str:
        """A property's getter and setter count together. No name stands for the whole file."""
        if not dotted_name:
            return self._text
        body, found = self._tree.body, list[ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef]()
        for name in dotted_name.split("."):
            found = [
                node
                for node in body
                if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
                if node.name == name
            ]
            body = found[0].body if found else []
        lines = self._text.split("\n")
        return "\n".join(
            line for node in found for line in lines[node.lineno - 1 : node.end_lineno]
        )
