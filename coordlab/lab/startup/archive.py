"""Keeps payments, exports and old databases out of the archive that `otree zip` makes.

That command loads neither settings nor apps, so coordlab.pth installs this as Python starts.
"""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tarfile import TarInfo

from coordlab.lab.otree_compat.patching import Original, wrap
from coordlab.lab.otree_compat.table import Patch


@cache
def install() -> None:
    settings = Path("settings.py")
    if settings.exists() and b"coordlab" in settings.read_bytes():
        os.environ["OTREE_NO_RUNTIME_TXT"] = "1"  # otherwise oTree deletes .python-version
        wrap(Patch.ZIP_FILTER, _unless_private)


def _unless_private(original: Original, member: TarInfo) -> TarInfo | None:
    name = member.name + "/" * member.isdir()
    if (kept := original(member)) and _private_names()(name):
        print(f"Left out, as .gitignore says: {name}")
        return None
    return kept


@cache
def _private_names() -> Callable[[str], bool]:
    # While Python starts, the libraries that this needs may not be on its path yet.
    from coordlab.scaffold import private

    patterns, needed = private.ignored(Path.cwd()), private.read_by_apps(Path.cwd())
    return lambda name: patterns.match_file(name) and name not in needed
