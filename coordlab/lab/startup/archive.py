"""`otree zip` would pack payments, exports and old databases, and delete .python-version.

That command loads neither settings nor apps, so coordlab.pth installs this as Python starts.
"""

import os
from functools import cache
from pathlib import Path
from tarfile import TarInfo

import otree.cli.zip

from coordlab.lab.otree_compat.reach import Original, wrap


@cache
def install() -> None:
    wrap(otree.cli.zip, "zip_project", _without_private_files)


def _without_private_files(original: Original, folder: Path) -> None:
    from coordlab.scaffold import private

    settings = folder / "settings.py"
    if settings.exists() and b"coordlab" in settings.read_bytes():
        os.environ["OTREE_NO_RUNTIME_TXT"] = "1"  # oTree's switch for leaving .python-version alone
        patterns, needed = private.ignored(folder), private.read_by_apps(folder)

        def unless_private(original: Original, member: TarInfo) -> TarInfo | None:
            name = member.name + "/" * member.isdir()
            if (kept := original(member)) and patterns.match_file(name) and name not in needed:
                print(f"Left out, as .gitignore says: {name}")
                return None
            return kept

        wrap(otree.cli.zip, "filter_func", unless_private)
    original(folder)
