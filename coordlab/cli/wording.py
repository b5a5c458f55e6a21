from pathlib import Path

from coordlab.cli.options import Several
from coordlab.loading.designs import load_design, parse_settings


def wording(design: str, /, *, out: Path, set: Several = None) -> None:
    """Write the texts that a design shows into a folder, ready to edit.

    A file that is already in the folder is never replaced.

    Parameters
    ----------
    design
        A preset's name or a design file.
    out
        The new folder, such as wording/firm. A design or a treatment uses it with wording = "firm".
    set
        Change a setting, as key=value. With treatment=NAME, the texts are that treatment's.
    """
    from coordlab.preview.drafts.writing import write_drafts

    for line in write_drafts(load_design(design, **parse_settings(set or [])), out):
        print(line)
