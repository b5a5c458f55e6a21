"""The report from top to bottom: findings, what was read, tests, and then each arm in detail."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from coordlab.analysis.choices import Choices
from coordlab.analysis.samples import each_once
from coordlab.design import NO_ANALYSIS, Design
from coordlab.errors import InputError
from coordlab.loading.designs import load_design
from coordlab.output.figures import styled
from coordlab.output.files import Outputs
from coordlab.reading import Reading
from coordlab.report import findings, registration, theory, treatment_tables
from coordlab.report.account import add_account
from coordlab.report.arms import Arm, Cast
from coordlab.report.block_tables import BlockTables, add_block_tests
from coordlab.report.codebook import decision_columns
from coordlab.report.comparison import Comparison, comparable
from coordlab.report.course_figures import add_main_figure
from coordlab.report.deciders import add_deciders
from coordlab.report.details import Details
from coordlab.report.document import PAGE, Document
from coordlab.report.effort import EffortDetails
from coordlab.report.flow import FlowSection
from coordlab.report.general import GeneralDetails
from coordlab.report.matrices import MatrixDetails
from coordlab.report.methods import add_methods, describe
from coordlab.report.naming import named, slug
from coordlab.report.pairs import PairDetails
from coordlab.report.planned_costs import PlannedCosts
from coordlab.report.pooling import arms_in
from coordlab.report.predictions import Prediction, predictions_for
from coordlab.report.regressions import add_regressions
from coordlab.report.stages import StageSections
from coordlab.report.words import count, listed

# The sections that follow from an entry of the table of measures.
_DETAILS: dict[str, type[Details]] = {
    "late_effort": EffortDetails,
    "meeting": PairDetails,
    "equilibrium": MatrixDetails,
}


class Report(NamedTuple):
    path: Path
    summary: list[str]  # the findings, and what was read


def write_report(
    data: Reading | pd.DataFrame,
    out: str | Path,
    *,
    design: str | Path | Design | None = None,
    outcome: str | Sequence[str] | None = None,
    window: int | None = None,
    block: int | None = None,
    force: bool = False,
) -> Report:
    """Write report.html and its files, from `read_decisions` or from a decisions table.

    It runs the analysis plan of `design`, which is by default the one that `read_decisions` was
    given. `outcome`, `window` and `block` override that plan.
    """
    reading = (
        data if isinstance(data, Reading) else Reading.of(each_once(data.reset_index(drop=True)))
    )
    if reading.decisions.empty:
        raise InputError("There are no decisions to report.")
    outputs = Outputs("report", out, [PAGE], inputs=reading.files["file"], force=force)
    reading = reading if design is None else replace(reading, design=load_design(design))
    comparisons = comparisons_in(reading, outcome, window, block)
    choices = comparisons[0].scope.choices
    arms = [arm for comparison in comparisons for arm in comparison.arms]
    games = dict.fromkeys(_game_title(arm).lower() for arm in arms)
    document = Document(
        f"{listed(games).capitalize()}: results", decision_columns([arm.design for arm in arms])
    )
    details = {arm: _details(arm)(document, arm) for arm in arms}
    blocks = [BlockTables(comparison) for comparison in comparisons]
    predictions = predictions_for(arms)
    taken: set[str] = set()
    suffixes = ["", *(f"_{slug(each.arms[0].name, taken)}" for each in comparisons[1:])]
    with styled():
        summary = [*_who_played(arms), *registration.lacking_covariates(choices, reading.people)]
        flow = FlowSection(reading) if len(reading.flow) else None
        summary += flow.cautions() if flow else []
        for caution in summary:
            document.page.notice(caution)
        results = []
        for tables, suffix in zip(blocks, suffixes, strict=True):
            own = [each for each in predictions if each.arm in tables.comparison.arms]
            results += _add_findings(document, tables, details, own, suffix, len(comparisons) > 1)
        treatment_tables.save_means(document, comparisons)
        document.page.contents()
        summary = results + summary + add_account(document, reading)
        summary += [flow.add(document)] if flow else []
        treatment_tables.add_tests(document, comparisons)
        for comparison, suffix in zip(comparisons, suffixes, strict=True):
            summary += add_regressions(document, comparison, reading.people, suffix)
        add_block_tests(document, blocks, suffixes)
        theory.add_theory(document, predictions)
        for comparison, suffix in zip(comparisons, suffixes, strict=True):
            if "answers" in comparison.arms[0].entries:
                whose = f": {listed(arm.name for arm in comparison.arms)}" if suffix else ""
                StageSections(document, comparison, suffix, whose).add()
        add_deciders(document, arms)
        for each in details.values():
            _add_details(document, each, alone=len(arms) == 1)
    add_methods(document, comparisons, list(details.values()))
    return Report(document.write(outputs), summary + document.page.font_notices)


def comparisons_in(
    reading: Reading,
    outcome: str | Sequence[str] | None = None,
    window: int | None = None,
    block: int | None = None,
) -> list[Comparison]:
    """The first is that of the main table."""
    plan = reading.design.analysis if reading.design else NO_ANALYSIS
    choices = Choices.of(plan, outcome, window, block)
    found = named(arms_in(reading.decisions, choices.analysis.block))
    comparisons = [
        Comparison(alike, choices)
        for cast in Cast
        for alike in comparable([arm for arm in found if arm.cast == cast])
    ]
    choices.require_outcomes((arm.block for each in comparisons for arm in each.arms), in_all=False)
    comparisons[0].scope.require_window()
    return comparisons


def _who_played(arms: list[Arm]) -> Iterator[str]:
    few = {name for arm in arms if arm.cast == Cast.FEW_PEOPLE for name in arm.session_names}
    if arms[0].cast == Cast.AGENTS:
        yield (
            "No person decided anything in the sessions of the main table. It is about agents."
            if few
            else "No person decided anything in these data. Every result is about agents."
        )
    if few and arms[0].cast != Cast.FEW_PEOPLE:
        yield (
            f"In {count(len(few), 'session')}, too few people came to fill one group, as in a "
            "rehearsal. Such sessions are reported apart, and marked “few people”."
        )


def _add_findings(
    document: Document,
    blocks: BlockTables,
    details: dict[Arm, Details],
    predictions: list[Prediction],
    suffix: str,
    titled: bool,
) -> list[str]:
    """Add one comparison's results. Returns them as lines for a terminal."""
    page, comparison = document.page, blocks.comparison
    own = [details[arm] for arm in comparison.arms]
    titles = [f"Results: {listed(arm.name for arm in comparison.arms)}"] if titled else []
    costs = PlannedCosts(comparison)
    said = [*findings.sentences(comparison), *costs.sentences(), *blocks.sentences()]
    said += own[0].findings if len(own) == 1 else []
    said += [*theory.opening_sentences(predictions), *findings.basis(comparison)]
    cautions = [
        *findings.cautions(comparison),
        *(text for each in own for text in each.cut_short()),
    ]
    for title in titles:
        page.heading(title)
    page.bullets(said)
    plan = registration.add_plan(document, comparison)
    for caution in cautions:
        page.notice(caution)
    if not comparison.rules_repeat:
        blocks.add_table(document, suffix)
    add_main_figure(document, comparison, predictions, suffix)
    treatment_tables.add_main_table(document, comparison, suffix)
    costs.add(document, suffix)
    return titles + said + plan + cautions


def _add_details(document: Document, details: Details, alone: bool) -> None:
    arm, title = details.arm, _game_title(details.arm)
    document.page.heading(f"{title} in detail" if alone else f"{title}: {arm.name}")
    document.page.text(describe(arm, details.rules))
    if arm.rounds:
        with (
            document.about(arm.folder, details.blocks_note),
            document.page.folded("Figures and tables") if arm.folder else nullcontext(),
        ):
            details.add()


def _game_title(arm: Arm) -> str:
    """A kind of game that a study defines itself goes by its own name."""
    if not type(arm.design).__module__.startswith("coordlab."):
        return arm.design.game.replace("_", " ").capitalize()
    return _details(arm).title(arm.block.game)


def _details(arm: Arm) -> type[Details]:
    return next((_DETAILS[entry] for entry in arm.entries if entry in _DETAILS), GeneralDetails)
