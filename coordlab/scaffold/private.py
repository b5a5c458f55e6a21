"""Which of a study's files are private. Its .gitignore keeps them out of git and `otree zip`."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from coordlab.inputs.text_files import read_text
from coordlab.scaffold.sources import study_files


def ignored(folder: Path) -> GitIgnoreSpec:
    """The study's patterns, after our own, which apply even if its .gitignore is lost."""
    own = read_text(folder / ".gitignore") if (folder / ".gitignore").exists() else ""
    return GitIgnoreSpec.from_lines(f"{study_files()['.gitignore'].decode()}\n{own}".splitlines())


def read_by_apps(folder: Path) -> list[str]:
    """Ignored files in an app's folder that the app's code names, such as a table of stimuli."""
    found: list[str] = []
    for app in sorted(module.parent for module in folder.glob("*/__init__.py")):
        code = "".join(read_text(module) for module in app.glob("*.py"))
        quoted = set(re.findall(r"""([^"'/\\\n]+)["']""", code))
        named = (path for path in sorted(app.rglob("*")) if path.is_file() and path.name in quoted)
        found += [path.relative_to(folder).as_posix() for path in named]
    return list(filter(ignored(folder).match_file, found))


def findings(folder: Path = Path()) -> Iterator[tuple[bool, str]]:
    """For `coordlab check`: whether each is a problem, and what was found."""
    if not shutil.which("git") or (tracked := _tracked(folder)) is None:
        return
    patterns, needed = ignored(folder), read_by_apps(folder)
    if private := [name for name in tracked if patterns.match_file(name) and name not in needed]:
        yield True, (
            f"Git: it tracks {', '.join(private[:5])}, which can hold IDs or secrets. Remove each "
            "with git rm --cached FILE. If a file holds none, add the line !/FILE to .gitignore."
        )  # fmt: skip
    for name in needed:
        if name not in tracked:
            yield True, (
                f"Git: an app reads {name}, but git ignores it, so a server would lack it. "
                f"If it holds no IDs, add the line !/{name} to .gitignore."
            )  # fmt: skip


def _tracked(folder: Path) -> list[str] | None:
    """The files that git tracks, or None if the folder is not in a repository."""
    done = subprocess.run(["git", "ls-files", "-z"], cwd=folder, capture_output=True)
    return None if done.returncode else done.stdout.decode(errors="replace").split("\0")[:-1]
