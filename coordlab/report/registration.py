"""What the report says about the analysis plan, and about its departures from that plan."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from coordlab.analysis.choices import Choices
from coordlab.analysis.scope import Scope, blocks_in_words
from coordlab.report.comparison import Comparison
from coordlab.report.document import Document
from coordlab.report.words import count, listed


def add_plan(document: Document, comparison: Comparison) -> list[str]:
    """Add what stands beneath the findings. Returns it as lines for a terminal."""
    if not comparison.scope.choices.is_planned:
        return []
    page, said = document.page, " ".join(_outcomes(comparison))
    page.text(said)
    if hypotheses := comparison.scope.analysis.hypotheses:
        page.text("The plan's hypotheses:")
        page.bullets(filter(str.strip, hypotheses.splitlines()))
    cautions = [*departures(comparison), *_gaps(comparison)]
    for caution in cautions:
        page.notice(caution)
    return [said, *cautions]


def note(comparison: Comparison) -> list[str]:
    """The sentences with which the main table's note opens."""
    if not comparison.scope.choices.is_planned:
        return []
    primary = comparison.measures[comparison.leading[0]]
    said = [f"The primary outcome is {primary.noun}, in {comparison.scope.when(primary)}."]
    said += [] if comparison.named else ["The others are exploratory."]
    formulas = comparison.scope.analysis.measures
    for name in (name for name in comparison.named or comparison.outcomes if name in formulas):
        said.append(f"{comparison.measures[name].label} is {formulas[name]} in each round.")
    return said + list(departures(comparison))


def departures(comparison: Comparison) -> Iterator[str]:
    """A sentence for each option that changes what the design's own plan would have measured."""
    scope, design = comparison.scope, comparison.arms[0].design
    choices, registered = scope.choices, scope.choices.registered
    if not registered:
        return
    own = Choices(registered)
    changes = []
    if choices.outcomes:
        measures = own.measures(scope.blocks(design)[0])
        planned = own.among(measures) or list(registered.outcomes or measures)[:1]
        primary, *others = comparison.leading
        if primary != planned[0]:
            changes.append(f"the primary outcome is {primary}, where the plan has {planned[0]}")
        if added := [name for name in others if name not in planned]:
            changes.append(f"the plan does not name {listed(added)}")
    if scope.analysis.window != registered.window:
        was = count(registered.window, "round") if registered.window else "each outcome's own"
        changes.append(
            f"the window is {count(scope.analysis.window or 0, 'round')}, where the plan has {was}"
        )
    if scope.block != registered.block:
        was = f"block {registered.block}"
        was = was if registered.block else blocks_in_words(Scope.of(scope.designs).blocks(design))
        if was != f"block {scope.block}":
            changes.append(f"block {scope.block} is measured, where the plan has {was}")
    for change in changes:
        yield f"Departure from the analysis plan: {change}."


def lacking_covariates(choices: Choices, people: pd.DataFrame) -> Iterator[str]:
    names = choices.analysis.covariates
    if lacking := [name for name in names if name not in people or people[name].isna().all()]:
        yield (
            f"Departure from the analysis plan: the regressions lack {listed(lacking)}, because no "
            "file has an answer. Give the survey export among the files."
        )


def _outcomes(comparison: Comparison) -> Iterator[str]:
    primary, *secondary = comparison.named or comparison.leading[:1]
    measure = comparison.measures[primary]
    yield f"The primary outcome is {primary} ({comparison.scope.when(measure)})."
    if secondary:
        verb = "outcomes are" if len(secondary) > 1 else "outcome is"
        yield f"The secondary {verb} {listed(secondary)}."
    if comparison.scope.choices.registered:
        yield "Every other outcome, and whatever else the analysis plan lacks, is exploratory."
    else:
        yield "Every other outcome is exploratory. No design with an analysis plan was given."


def _gaps(comparison: Comparison) -> Iterator[str]:
    """Planned outcomes that have no value, and rounds in which an own formula fails."""
    for name in comparison.named:
        if name not in comparison.outcomes:
            yield f"No group has a value for {name}, so it is not reported."
    for name in comparison.scope.analysis.measures:
        failed = 0
        for arm in (arm for arm in comparison.arms if name in arm.measures):
            measure = arm.measures[name]
            assert measure.series
            for rounds in arm.rounds:
                counted = measure.within(rounds) & rounds.has_joint_outcome
                failed += int(np.sum(counted & (measure.series(rounds).weight == 0)))
        if failed:
            yield (
                f"The formula of {name} has no value in {count(failed, 'round')} of a group, as "
                "after a division by zero. The means leave those rounds out."
            )
