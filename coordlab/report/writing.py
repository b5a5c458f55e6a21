"""The report from top to bottom: findings, what was read, tests, and then each part."""

from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from agents.games import BATTLE, MATRIX, ORDER_STATISTIC
from coordlab.analysis.samples import each_once
from coordlab.errors import InputError
from coordlab.output.figures import styled
from coordlab.output.files import Outputs
from coordlab.reading import Reading
from coordlab.report import findings
from coordlab.report.account import add_account
from coordlab.report.deciders import add_deciders
from coordlab.report.details import Details
from coordlab.report.document import PAGE, Document
from coordlab.report.effort import EffortDetails
from coordlab.report.matrices import MatrixDetails
from coordlab.report.methods import add_methods, describe
from coordlab.report.pairs import PairDetails
from coordlab.report.parts import Part, comparable, slug, split
from coordlab.report.study import Study
from coordlab.report.words import listed

_DETAILS: dict[int, type[Details]] = {
    ORDER_STATISTIC: EffortDetails,
    BATTLE: PairDetails,
    MATRIX: MatrixDetails,
}


class Report(NamedTuple):
    path: Path
    summary: list[str]  # the findings, and what was read


def write_report(
    data: Reading | pd.DataFrame, out: str | Path, *, block: int | None = None, force: bool = False
) -> Report:
    """Write report.html and its files, from `read_decisions` or from a decisions table.

    Outcomes are those of `block`; by default of all alike blocks, or of a list's last paid one.
    """
    reading = (
        data if isinstance(data, Reading) else Reading.of(each_once(data.reset_index(drop=True)))
    )
    if reading.decisions.empty:
        raise InputError("There are no decisions to report.")
    outputs = Outputs("report", out, [PAGE], inputs=reading.files["file"], force=force)
    parts = split(reading.decisions, block)
    games = dict.fromkeys(_game_title(part).lower() for part in parts)
    document = Document(f"{listed(games).capitalize()}: results")
    details = {part: _DETAILS[part.design.form](document, part) for part in parts}
    studies = [
        Study(alike)
        for people in (True, False)
        for alike in comparable([part for part in parts if part.has_people == people])
    ]
    with styled():
        summary = _add_findings(document, studies, details)
        document.page.contents()
        summary += add_account(document, reading)
        findings.add_tests(document, studies)
        add_deciders(document, parts)
        for each in details.values():
            _add_details(document, each, alone=len(parts) == 1)
    add_methods(document, studies, list(details.values()))
    return Report(document.write(outputs), summary)


def _add_findings(
    document: Document, studies: list[Study], details: dict[Part, Details]
) -> list[str]:
    page, summary = document.page, []
    taken: set[str] = set()
    for study in studies:
        own = [details[part] for part in study.parts]
        said = findings.sentences(study) + (own[0].findings if len(own) == 1 else [])
        cautions = [*findings.cautions(study), *(text for each in own for text in each.cut_short())]
        if study is studies[0] and not study.parts[0].has_people:
            cautions.append(
                "No person decided anything in these data. Every result is about agents."
            )
        if len(studies) > 1:
            page.heading(title := f"Results: {listed(part.name for part in study.parts)}")
            summary.append(title)
        page.bullets(said)
        for caution in cautions:
            page.notice(caution)
        suffix = "" if study is studies[0] else f"_{slug(study.parts[0].name, taken)}"
        findings.add_figure_and_table(document, study, suffix)
        summary += said + cautions
    findings.save_means(document, studies)
    return summary


def _add_details(document: Document, details: Details, alone: bool) -> None:
    part, title = details.part, _game_title(details.part)
    document.page.heading(f"{title} in detail" if alone else f"{title}: {part.name}")
    document.page.text(describe(part, details.rules))
    if part.rounds:
        document.folder = part.folder
        with document.page.folded("Figures and tables") if part.folder else nullcontext():
            details.add()
        document.folder = ""


def _game_title(part: Part) -> str:
    """A study's own kind of game goes by its name."""
    design = part.design
    if design.game != design.app:
        return design.game.replace("_", " ").capitalize()
    return _DETAILS[design.form].title.format(part.measured.game.statistic_name).capitalize()
