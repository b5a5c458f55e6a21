"""Puts the package together. Its results are made from its own files, as a replicator's are."""

import hashlib
import sys
from collections.abc import Collection, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from coordlab.analysis.samples import samples_in
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.loading.designs import load_design
from coordlab.output.files import Outputs, change_together
from coordlab.package.anonymous import FEWEST_ALIKE, anonymous, replaced_answers
from coordlab.package.data_files import Table, answer_labels, data_files
from coordlab.package.design_file import design_text
from coordlab.package.environment import environment_files
from coordlab.package.materials import materials, survey_of
from coordlab.package.r_script import Script, r_script
from coordlab.package.readme import TO_FILL, Contents, readme
from coordlab.planning.preregistration import from_design
from coordlab.play.columns import FLOW_MEANINGS
from coordlab.reading import Reading, read_decisions
from coordlab.report.codebook import decision_columns
from coordlab.report.words import count, some_of
from coordlab.report.writing import comparisons_in, write_report
from coordlab.scaffold.sources import files_in
from coordlab.texts.survey import Question

README, DESIGN = "README.md", "design.toml"
_RUN = Path(__file__).with_name("templates") / "run.py.txt"
_SESSION = "The session, under a name that it has only in this package"
_LARGEST_PREREGISTRATION = 50_000_000  # bytes

Files = dict[str, str | bytes]


class Package(NamedTuple):
    path: Path  # of its README
    summary: list[str]  # what the author should know before depositing it


def write_package(
    reading: Reading,
    design: str | Path,
    out: str | Path,
    *,
    settings: Mapping[str, object] | None = None,
    preregistration: Path | None = None,
    checked: Collection[str] = (),
    force: bool = False,
    **overrides: Any,
) -> Package:
    """`design` and `settings` are those of `reading`. `overrides` go to `write_report`."""
    inputs = [*reading.files["file"], design, preregistration or ""]
    outputs = Outputs("package", out, [README, DESIGN, "run.py"], inputs=inputs, force=force)
    overrides = {key: value for key, value in overrides.items() if value is not None}
    files: Files = {DESIGN: design_text(design, settings or {})}
    with TemporaryDirectory() as scratch:
        change_together(Path(scratch), files)
        public = load_design(Path(scratch, DESIGN))
        survey = survey_of(public)
        data = anonymous(reading, {name: each.choices for name, each in survey.items()}, checked)
        script = r_script(comparisons_in(data, **overrides)[0])
        tables = _tables(data, script, survey)
        files |= data_files(tables)
        change_together(Path(scratch), files)
        files |= _results(Path(scratch), tables, overrides)
    shown = materials(public, data.decisions)
    registered, gaps = _preregistration(public, preregistration)
    files |= shown.files | registered | _own_game(public) | environment_files()
    files |= {"check.R": script.text} if script.outcomes else {}
    withheld, gaps = dict(replaced_answers(reading, data)), [*shown.gaps, *gaps]
    text = readme(Contents(reading, tables, files, script.outcomes, withheld, gaps))
    outputs.write({README: text, **files})
    return Package(outputs.folder / README, _summary(outputs.folder, files, text, withheld, gaps))


def _tables(data: Reading, script: Script, survey: Mapping[str, Question]) -> list[Table]:
    designs = [sample.design for sample in samples_in(data.decisions)]
    if taken := [name for name in script.columns if name in data.decisions]:
        raise InputError(f"The package adds a column {taken[0]}, so no stage can have that name.")
    meanings = decision_columns(designs) | script.meanings | {"session": _SESSION}
    about, decisions = "A row for each seat in each round", data.decisions.join(script.columns)
    tables = [Table("decisions", about, decisions, meanings, answer_labels(designs))]
    if len(data.people):
        asked = {
            name: survey[name.lower()].text if name.lower() in survey else f"The covariate {name}"
            for name in data.people.columns
        }
        keys = {key: meanings[key] for key in ("session", "participant")}
        about = "A row for each participant, with the covariates"
        tables.append(Table("people", about, data.people, asked | keys))
    if len(data.flow):
        about = "A row for each session and treatment, with what became of its people"
        tables.append(Table("flow", about, data.flow, meanings | FLOW_MEANINGS))
    return tables


def _results(folder: Path, tables: list[Table], overrides: Mapping[str, Any]) -> Files:
    """results/, the checksums of its tables, and the script that does the same again."""
    paths = [table.path for table in tables]
    reading = read_decisions([folder / path for path in paths], folder / DESIGN)
    if lost := len(tables[0].rows) - len(reading.decisions):
        raise InputError(f"These data cannot be packaged: {count(lost, 'row')} would be lost.")
    write_report(reading, folder / "results", **overrides)
    results = files_in(folder, "results")
    checksums = "".join(
        f"{hashlib.sha256(content).hexdigest()}  {name}\n"
        for name, content in results.items()
        if name.endswith((".csv", ".tex"))
    )
    options = "".join(f", {key}={value!a}" for key, value in overrides.items())
    run = _RUN.read_text("utf-8").replace("@FILES@", str(paths).replace("'", '"'))
    return {**results, "tables.sha256": checksums, "run.py": run.replace("@OPTIONS@", options)}


def _preregistration(design: Design, registered: Path | None) -> tuple[Files, list[str]]:
    """The file, and what the author must say about it."""
    if registered is None:
        gap = (
            "materials/preregistration.html was written from the design together with this "
            "package, so it does not show what was planned beforehand. Give the file that you "
            "registered with --preregistration, or say that the study was not registered."
        )
        return {"materials/preregistration.html": from_design(design).html()}, [gap]
    if registered.stat().st_size > _LARGEST_PREREGISTRATION:
        raise InputError(f"{registered} is above the limit of 50 MB for a preregistration.")
    name = f"materials/preregistration{registered.suffix.lower()}"
    return {name: registered.read_bytes()}, ["Where and when the study was registered."]


def _own_game(design: Design) -> Files:
    """A kind of game that the study defines itself, without which its data cannot be read."""
    module = sys.modules[type(design).__module__]
    if module.__name__.startswith("coordlab."):
        return {}
    return {f"games/{design.game}.py": Path(str(module.__file__)).read_bytes()}


def _summary(
    folder: Path, files: Files, text: str, withheld: Mapping[str, int], gaps: list[str]
) -> list[str]:
    lines = [
        f"Withheld the words that {count(people, 'person', 'people')} gave for {name}, since fewer "
        f"than {FEWEST_ALIKE} gave each. If you have read them, add --checked {name}."
        for name, people in withheld.items()
    ]
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    visible = {path.as_posix() for path in found if not path.parts[0].startswith(".")}
    if others := visible - {README, *files}:
        lines.append(f"The folder also holds {some_of(others)}. Check those before you share it.")
    return [*lines, *gaps, f"Complete the {text.count(TO_FILL)} places marked TO FILL IN."]
