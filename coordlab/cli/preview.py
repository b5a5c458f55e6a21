from pathlib import Path

from coordlab.cli.options import Force, Several
from coordlab.loading.designs import load_design, parse_settings

_FILE = "preview.html"


def preview(design: str, /, *, out: Path, set: Several = None, force: Force = False) -> None:
    """Write preview.html, with every screen that a participant can meet.

    Parameters
    ----------
    design
        A preset's name or a design file.
    out
        The folder for preview.html.
    set
        Change a setting, as key=value. With treatment=NAME, only that treatment is shown.
    """
    from coordlab.output.files import Outputs
    from coordlab.play.dealing import as_played
    from coordlab.preview.arms import Arm
    from coordlab.preview.document import preview_html

    outputs = Outputs("preview", out, [_FILE], inputs=[design], force=force)
    loaded = load_design(design, **parse_settings(set or []))
    arms = [Arm.checked(arm) for arm in as_played(list(loaded.arms.values()))]
    outputs.write({_FILE: preview_html(Path(design).stem, arms)})
    for missing in dict.fromkeys(rule for arm in arms for rule in arm.missing_rules):
        print(f"People cannot play this yet. {missing}")
    print(f"Open {out / _FILE} in a browser. Print it from there to get a PDF.")
