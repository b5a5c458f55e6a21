"""The main table, and the files of means and tests by treatment."""

from collections.abc import Iterator

import pandas as pd

from coordlab.analysis.rules import has_random_order
from coordlab.analysis.scope import blocks_in_words, span
from coordlab.analysis.treatments import ALIGNED_RANK, RANK_SUM, SIGNED_RANK
from coordlab.analysis.units import unit_in_words
from coordlab.report import registration
from coordlab.report.arms import Arm, Cast
from coordlab.report.cells import means_with_errors, p_value
from coordlab.report.codebook import OVER_UNITS
from coordlab.report.comparison import Comparison, Outcome
from coordlab.report.document import Document

_TESTS = ["outcome", "first", "second", "difference", "low", "high", "p", "p_holm"]
_REGRESSION = ["test", "se_units", "p_units", "se_sessions", "p_sessions"]
_MEANS = ["outcome", "treatment", "units", "mean", "se"]
_TEST_NAMES = {
    RANK_SUM: "Wilcoxon rank-sum test",
    SIGNED_RANK: "Wilcoxon signed-rank test",
    ALIGNED_RANK: "aligned-rank test within sessions",
}
_MARK = "†"


def add_main_table(document: Document, comparison: Comparison, suffix: str) -> None:
    if not comparison.outcomes:
        return
    asked = [name for name in comparison.named if name in comparison.outcomes]
    others = [name for name in comparison.outcomes if name not in asked]
    note = registration.note(comparison)
    _add_table(document, f"treatments{suffix}", comparison, asked or others, note)
    if asked and others:
        note = ["These outcomes are exploratory."]
        with document.page.folded("Exploratory outcomes"):
            _add_table(document, f"exploratory{suffix}", comparison, others, note)


def _add_table(
    document: Document, name: str, comparison: Comparison, names: list[str], opening: list[str]
) -> None:
    outcomes = [comparison.outcomes[each] for each in names]
    tested = comparison.columns[1:] if len(comparison.arms) > 1 else []
    p_headings = [f"p, {name}" for name in tested] if len(tested) > 1 else ["p"] * len(tested)
    rows = [_row(comparison, outcome, tested) for outcome in outcomes]
    cells = pd.DataFrame(rows, columns=["", *comparison.columns, *p_headings, "Units"])
    document.paper_table(name, cells, " ".join([*opening, *_note(comparison, outcomes, tested)]))


def save_means(document: Document, comparisons: list[Comparison]) -> None:
    """The two tables whose columns users' scripts rely on."""
    means = [
        outcome.means.assign(outcome=name)
        for comparison in comparisons
        for name, outcome in comparison.outcomes.items()
    ]
    table = pd.concat(means)[_MEANS] if means else pd.DataFrame(columns=_MEANS)
    document.save("treatments", table, "Each outcome by treatment.", OVER_UNITS, latex=False)
    tests = _tests(comparisons)
    # This file has no column for a note. Numbers that stand for different things are left to the
    # table of regressions, which has one.
    tests = tests[tests["same_meaning"].astype(bool)]
    caption = ["Each pair of treatments, as the second less the first.", _windows(comparisons)]
    caption += dict.fromkeys(tests["note"])
    document.save("treatment_tests", tests[_TESTS], " ".join(filter(None, caption)))


def add_tests(document: Document, comparisons: list[Comparison]) -> None:
    if len(tests := _tests(comparisons)):
        document.page.heading("Tests between treatments")
        document.table(
            "treatment_regressions",
            tests[[*_TESTS, *_REGRESSION, "note"]],
            "The second treatment less the first, with the preferred test. The columns by unit and "
            "by session come from a regression of groups' outcomes, with errors clustered in those "
            f"ways. They need two clusters in each treatment. {_windows(comparisons)}",
        )


def _tests(comparisons: list[Comparison]) -> pd.DataFrame:
    tables = [
        outcome.tests.assign(outcome=name)
        for comparison in comparisons
        for name, outcome in comparison.outcomes.items()
        if outcome.tests is not None
    ]
    if not tables:
        return pd.DataFrame(columns=[*_TESTS, "note", "same_meaning"])
    return pd.concat(tables, ignore_index=True)


def _windows(comparisons: list[Comparison]) -> str:
    """A sentence for each window, with the names of the tested outcomes that cover it."""
    names: dict[str, list[str]] = {}
    for comparison in comparisons:
        for name, outcome in comparison.outcomes.items():
            if outcome.tests is not None:
                names.setdefault(outcome.when, []).append(name)
    return " ".join(f"{when.capitalize()}: {', '.join(each)}." for when, each in names.items())


def _row(comparison: Comparison, outcome: Outcome, tested: list[str]) -> list[str]:
    columns = comparison.columns
    means = outcome.means.astype({"treatment": str}).set_index("treatment").reindex(columns)
    tests = [] if outcome.tests is None else outcome.tests.to_dict("records")
    mark = _MARK if outcome.scale_note else ""
    p = {
        test["second"]: p_value(test["p_holm"]) + _MARK * bool(test["note"])
        for test in tests
        if test["first"] == columns[0]
    }
    return [
        f"{outcome.label} ({outcome.when}){mark}",
        *means_with_errors(means["mean"].to_numpy(), means["se"].to_numpy()),
        *(p.get(name, "") for name in tested),
        " / ".join(f"{units:,.0f}" for units in means["units"].fillna(0)),
    ]


def _note(comparison: Comparison, outcomes: list[Outcome], tested: list[str]) -> Iterator[str]:
    if comparison.arms[0].cast == Cast.AGENTS:
        yield "Agents made every move."
    yield "Means over independent units, with standard errors in brackets."
    yield f"A unit is {unit_in_words(arm.design for arm in comparison.arms)}."
    yield "“Units” gives the number of units behind each mean."
    places = {arm.name: _place_in_session(arm) for arm in comparison.arms}
    if len(set(places.values())) == 1:
        yield f"The outcomes are from {places[comparison.arms[0].name]}."
    else:
        yield from (f"The outcomes of {name} are from {place}." for name, place in places.items())
    if any(len(arm.design.each_block) > 1 for arm in comparison.arms):
        yield "The labels count rounds from the start of the block."
    if tested:
        kinds = {kind for each in outcomes if each.tests is not None for kind in each.tests["test"]}
        names = (_TEST_NAMES[kind] for kind in sorted(kinds or [RANK_SUM]))
        test = f"p: two-sided {' or '.join(names)}"
        holm = f" against {comparison.columns[0]}, Holm-adjusted over all pairs of treatments"
        yield f"{test}{holm if len(tested) > 1 else ''}."
    if notes := dict.fromkeys(outcome.scale_note for outcome in outcomes if outcome.scale_note):
        yield f"{_MARK} Here the rules alone can make the treatments differ."
        yield from notes


def _place_in_session(arm: Arm) -> str:
    """The measured blocks and, unless chance has a say in them, their rounds in the session."""
    measured, blocks = arm.scope.blocks(arm.design), arm.design.each_block
    if arm.design.continuation or has_random_order(arm.design):
        return blocks_in_words(measured)
    before = sum(block.game.rounds for block in blocks[: measured[0].number - 1])
    last = sum(block.game.rounds for block in blocks[: measured[-1].number])
    return f"{blocks_in_words(measured)} ({span('round', before + 1, last)} of the session)"
