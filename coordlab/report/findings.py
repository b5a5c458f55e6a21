"""The answer to the study's question: a few sentences, a figure and the main table."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from coordlab.analysis.hypotheses import LEVEL
from coordlab.analysis.treatments import RANK_SUM
from coordlab.output.page import number
from coordlab.report import course_figures
from coordlab.report.cells import means_with_errors, p_value
from coordlab.report.document import Document
from coordlab.report.study import Outcome, Study
from coordlab.report.words import count, listed

_MOST_LISTED = 6  # means in a sentence
_MOST_PAIRS = 3
_TESTS = ["outcome", "first", "second", "difference", "low", "high", "p", "p_holm"]
_MEANS = ["outcome", "treatment", "units", "mean", "se"]


def sentences(study: Study) -> list[str]:
    leading = [study.outcomes[name] for name in study.leading if name in study.outcomes]
    said = [" ".join([_levels(study, outcome), *_differences(outcome)]) for outcome in leading]
    others = [
        outcome.label.lower()
        for name, outcome in study.outcomes.items()
        if name not in study.leading and outcome.tests is not None
        if (outcome.tests["p_holm"] < LEVEL).any()
    ]
    if others:
        said.append(
            f"Treatments differ at 5% in {listed(others)}, with no adjustment for the number of "
            "outcomes."
        )
    if leading and not study.by_cost:
        means = leading[0].means
        units = count(means["units"].sum(), "independent unit")
        if 1 < len(means) <= _MOST_LISTED:
            units += (
                f" ({listed(f'{row.units:,} in {row.treatment}' for row in means.itertuples())})"
            )
        said.append(f"This rests on {units}. A unit is a set of players who ever met.")
    return said


def cautions(study: Study) -> Iterator[str]:
    for part in study.parts:
        if not part.rounds:
            yield (
                f"{part.name} has no outcomes: nothing was played in block "
                f"{part.measured.number}. Name another with --block."
            )
    tests = next((each.tests for each in study.outcomes.values() if each.tests is not None), None)
    if tests is None:
        return
    if not all(part.treatment for part in study.parts):
        yield "Some sessions name no treatment, so their designs stand as treatments."
    if (tests["test"] != RANK_SUM).any():
        yield (
            "The same units played more than one treatment. Those treatments are compared within "
            "these units, by the signed-rank test, which cannot tell a treatment from its order."
        )
    if len(hopeless := tests[tests["smallest_p"] >= LEVEL]):
        which = listed(f"{row.first} against {row.second}" for row in hopeless.itertuples())
        which = f" for {which}" if len(tests) > 1 and len(hopeless) <= _MOST_PAIRS else ""
        yield (
            f"There are too few units ever to reach 5%{which}: in "
            f"{count(len(hopeless), 'comparison')}, no data could give a p below "
            f"{hopeless['smallest_p'].min():.3g}."
        )
    elif (least := tests["smallest_p"].min() * len(tests)) >= LEVEL:
        yield (
            "There are too few units ever to reach 5% after Holm's adjustment for "
            f"{len(tests)} comparisons: no data could give a p below {min(least, 1):.3g}."
        )


def add_figure_and_table(document: Document, study: Study, suffix: str) -> None:
    if not study.outcomes:
        return
    # By cost, this is the figure that the part's own section would draw.
    name = f"{study.parts[0].folder}effort" if study.by_cost else f"treatments{suffix}"
    document.figure(f"{name}_by_round", *course_figures.of_treatments(study))
    rows = [_row(study, outcome) for outcome in study.outcomes.values()]
    counts = next(iter(study.outcomes.values())).means.set_index("treatment")["units"]
    units = [f"{counts.get(name, 0):,}" for name in study.columns]
    tested = study.columns[1:] if len(study.parts) > 1 else []
    rows.append(["Independent units", *units, *[""] * len(tested)])
    headings = ["", *study.columns, *(f"p, {name}" if tested[1:] else "p" for name in tested)]
    note = "Means over independent units, with standard errors in brackets."
    if tested:
        kinds = {kind for each in study.outcomes.values() if each.tests is not None
                 for kind in each.tests["test"]}  # fmt: skip
        note += f" p: two-sided Wilcoxon {' or '.join(sorted(kinds)) or RANK_SUM} test"
        if tested[1:]:
            note += f" against {study.columns[0]}, Holm-adjusted over all pairs of treatments"
        note += "."
    document.paper_table(f"treatments{suffix}", pd.DataFrame(rows, columns=headings), note)


def save_means(document: Document, studies: list[Study]) -> None:
    """The two tables whose columns scripts rely on."""
    means = [
        outcome.means.assign(outcome=name)
        for study in studies
        for name, outcome in study.outcomes.items()
    ]
    table = pd.concat(means)[_MEANS] if means else pd.DataFrame(columns=_MEANS)
    meanings = {"mean": "The mean of the units' means", "se": "Its standard error over units"}
    document.save("treatments", table, "Each outcome by treatment.", meanings, latex=False)
    tests = _tests(studies)
    caption = "Each pair of treatments, as the second less the first."
    document.save("treatment_tests", tests[_TESTS], caption)


def add_tests(document: Document, studies: list[Study]) -> None:
    page, tests = document.page, _tests(studies)
    if len(tests):
        page.heading("Tests between treatments")
        regression = ["se_units", "p_units", "se_sessions", "p_sessions"]
        document.table(
            "treatment_regressions",
            tests[[*_TESTS, "test", *regression]],
            "The second treatment less the first, with the preferred test. The last columns are "
            "a regression of groups' outcomes, with errors clustered by unit and by session. They "
            "need two clusters in each treatment.",
        )
    if changes := [study.changes for study in studies if study.changes is not None]:
        page.heading("Change between blocks")
        document.table(
            "block_changes",
            pd.concat(changes, ignore_index=True),
            "The later block less the earlier, within units, with the two-sided signed-rank test. "
            "It needs 6 units that changed to reach 5%.",
        )


def _tests(studies: list[Study]) -> pd.DataFrame:
    tables = [
        outcome.tests.assign(outcome=name)
        for study in studies
        for name, outcome in study.outcomes.items()
        if outcome.tests is not None
    ]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=_TESTS)


def _row(study: Study, outcome: Outcome) -> list[str]:
    means = outcome.means.astype({"treatment": str}).set_index("treatment").reindex(study.columns)
    row = [outcome.label, *means_with_errors(means["mean"].to_numpy(), means["se"].to_numpy())]
    if len(study.parts) == 1:
        return row
    tests = [] if outcome.tests is None else outcome.tests.to_dict("records")
    p = {test["second"]: test["p_holm"] for test in tests if test["first"] == study.columns[0]}
    return row + [p_value(p[name]) if name in p else "" for name in study.columns[1:]]


def _levels(study: Study, outcome: Outcome) -> str:
    subject, means = f"{outcome.label} ({outcome.meaning})", outcome.means
    if outcome.meaning.startswith(outcome.label.lower()):
        subject = outcome.meaning.capitalize()
    if len(study.columns) == 1:
        return f"{subject} was {number(means['mean'].iloc[0])}."
    place = "at" if study.by_cost else "in"
    ends = means.loc[[means["mean"].idxmin(), means["mean"].idxmax()]]
    shown = means if len(means) <= _MOST_LISTED else ends
    each = [f"{number(row['mean'])} {place} {row['treatment']}" for _, row in shown.iterrows()]
    return f"{subject} " + (
        f"was {listed(each)}." if shown is means else f"ran from {' to '.join(each)}."
    )


def _differences(outcome: Outcome) -> Iterator[str]:
    if outcome.tests is None:
        return
    tests = outcome.tests
    if len(tests) == 1:
        test = tests.iloc[0]
        verdict = "significant" if test["p"] < LEVEL else "not significant"
        yield f"The difference, {_size(test)}, is {verdict} at 5% ({test['test']} {_p(test)})."
        return
    clear = tests[tests["p_holm"] < LEVEL].sort_values("p_holm", kind="stable")
    if clear.empty:
        yield "No two treatments differ at 5%."
    for _, test in clear.head(_MOST_PAIRS).iterrows():
        yield f"For {test['second']} less {test['first']} it is {_size(test)}, Holm {_p(test)}."
    if len(clear) > _MOST_PAIRS:
        yield f"In all, {len(clear)} of the {len(tests)} pairs differ at 5%."


def _size(test: Any) -> str:
    size = number(test["difference"])
    if pd.isna(test["low"]):
        return size
    return f"{size} (95% interval {number(test['low'])} to {number(test['high'])})"


def _p(test: Any) -> str:
    return "p < 0.001" if test["p_holm"] < 0.001 else f"p = {test['p_holm']:.3f}"
