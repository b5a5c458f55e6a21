"""The files of a study's earlier release as they were before the researcher edited them."""

from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from coordlab.scaffold.record import Record
from coordlab.scaffold.sources import IN_WHEEL

OWN_TEMPLATES = "_templates"


def originals(folder: Path, record: Record) -> dict[str, bytes]:
    """By their paths in the study. They come from its old wheel, so without that there are none.

    The package's own templates are listed where a study keeps its reworded copies of them.
    """
    found = {}
    for wheel in (name for name in record.files if name.endswith(".whl")):
        with suppress(OSError, BadZipFile), ZipFile(folder / wheel) as archive:
            for name in archive.namelist():
                if name.startswith(f"{IN_WHEEL}/"):
                    found[name.removeprefix(f"{IN_WHEEL}/")] = archive.read(name)
                elif "/templates/" in name:
                    found[f"{OWN_TEMPLATES}/{name.partition('/templates/')[2]}"] = archive.read(
                        name
                    )
    return found
