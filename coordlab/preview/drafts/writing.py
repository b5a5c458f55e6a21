"""Writes the drafts into the researcher's folder, and says what is left to do."""

import re
from pathlib import Path

from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.output.files import change_together
from coordlab.preview.arms import Arm
from coordlab.preview.drafts.folder import drafts
from coordlab.preview.tour import EXAMPLE_SEED
from coordlab.texts.study import current_study
from coordlab.texts.wording_folders import FOLDER, INSTRUCTIONS, Files, own_folder


def write_drafts(design: Design, out: Path) -> list[str]:
    """Return the lines for the terminal. No file that is there is replaced."""
    name = out.resolve().name
    named = {title: arm for title, arm in design.arms.items() if arm.wording == name}
    arms = [Arm.checked(_as_it_reads_today(arm)) for arm in (named or design.arms).values()]
    notes = []
    try:
        if len({arm.wording for arm in arms}) > 1:
            raise InputError("The treatments have different words.")
        files = drafts(arms, f"{FOLDER}/{name}")
    except InputError:
        files = drafts(arms[:1], f"{FOLDER}/{name}")
        notes.append(
            f"The treatments cannot share one text, so these are the texts of "
            f"{arms[0].design.treatment}. For another's, add --set treatment=NAME."
        )
    # Notepad adds ".txt" to a name, and such a file is read too.
    there = {path.name.lower().removesuffix(".txt") for path in out.glob("*")}
    there |= {file.lower() for file in files if (out / file).exists()}
    new = {file: text for file, text in files.items() if file.lower() not in there}
    change_together(out, new)
    lines = [f"Wrote {', '.join(new)} in {out}."] if new else []
    if kept := [file for file in files if file not in new]:
        lines.append(f"Kept your {', '.join(kept)}. To get a new draft, delete the file first.")
    return lines + notes + _next_steps(files, out, is_named=bool(named))


def _as_it_reads_today(arm: Design) -> Design:
    """A design may name a folder that does not exist yet."""
    arm = arm.with_changes({"seed": EXAMPLE_SEED})  # it picks the colours in our examples
    try:
        own_folder(current_study(), arm.wording)
    except InputError:
        return arm.with_changes({"wording": ""})
    return arm


def _next_steps(files: Files, out: Path, is_named: bool) -> list[str]:
    steps, folder = [], out.resolve()
    if INSTRUCTIONS not in files:
        steps.append(f"There is no draft of {INSTRUCTIONS}, since rules.html has been rewritten.")
    if folder == (current_study().home / FOLDER).resolve():
        steps.append("Every design in the study reads these files, unless its own folder has them.")
    elif folder.parent.name != FOLDER or not re.fullmatch(r"[\w-]+", folder.name):
        steps.append(f"To use these files, move them to a folder such as {FOLDER}/firm.")
    elif not is_named:
        steps.append(f'To use them, write wording = "{folder.name}" in the design or a treatment.')
    return [*steps, "Edit the files, and then read the screens with coordlab preview."]
