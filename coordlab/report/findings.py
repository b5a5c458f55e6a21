"""The sentences with which the report opens: the results, and what to bear in mind about them."""

from collections.abc import Iterator

import pandas as pd

from coordlab.analysis.outcomes import round_intervals
from coordlab.analysis.rules import has_random_order, paid_blocks
from coordlab.analysis.scope import blocks_in_words
from coordlab.analysis.significance import LEVEL
from coordlab.analysis.treatments import SIGNED_RANK
from coordlab.output.page import number
from coordlab.report.arms import Arm, Cast
from coordlab.report.comparison import Comparison, Outcome
from coordlab.report.pooling import changes_of_wording, pooled_differences
from coordlab.report.words import count, evidence, higher_or_lower, listed, p_in_words

_MOST_LISTED = 6  # means in one sentence
_MOST_PAIRS = 3


def sentences(comparison: Comparison) -> list[str]:
    """The primary outcome comes first."""
    outcomes = comparison.outcomes
    said = [
        " ".join(_result(comparison, outcomes[name]))
        + " This outcome is exploratory." * comparison.is_exploratory(name)
        for name in comparison.leading
        if name in outcomes
    ]
    if said and comparison.leading[0] in outcomes:
        said[0] = " ".join([said[0], *_course(comparison)])
    others = [
        outcome.label[0].lower()
        + outcome.label[1:]
        + (" (on different scales)" if clear["note"].any() else "")
        for name, outcome in outcomes.items()
        if name not in comparison.leading and outcome.tests is not None
        if len(clear := outcome.tests[outcome.tests["p_holm"] < LEVEL])
    ]
    if others:
        first = comparison.arms[0]
        blocks = blocks_in_words(first.scope.blocks(first.design))
        where = f" of {blocks}" if len(first.design.each_block) > 1 else ""
        is_exploratory = all(
            map(comparison.is_exploratory, set(outcomes) - set(comparison.leading))
        )
        said.append(
            f"Among the {'exploratory' if is_exploratory else 'other'} outcomes{where}, treatments "
            f"differ at 5% in {listed(others)}. These tests are not adjusted for the number of "
            "outcomes."
        )
    return said


def basis(comparison: Comparison) -> Iterator[str]:
    """How many independent observations the results rest on."""
    leading = [comparison.outcomes[n] for n in comparison.leading if n in comparison.outcomes]
    if leading and comparison.factor == "treatment":
        yield _units(leading)


def cautions(comparison: Comparison) -> Iterator[str]:
    for arm in comparison.arms:
        yield from pooled_differences(arm)
        yield from changes_of_wording(arm)
        if not arm.rounds:
            yield (
                f"{arm.name} has no outcomes: nothing was played in block {arm.block.number}. "
                "Name another with --block."
            )
    moves = (each for arm in comparison.arms if arm.cast == Cast.AGENTS for each in arm.moves)
    if not all(each.counts.all() for each in moves):
        yield "Only the seats that are meant for people are measured, and not the agent_seats."
    if not comparison.rules_repeat and any(has_random_order(a.design) for a in comparison.arms):
        yield (
            "The blocks were played in a random order. A block's number is its place in the "
            "design's list, so each block's outcomes pool units that played it early and late."
        )
    yield from _blocks_left_out(comparison)
    yield from _groups_left_out(comparison)
    tests = [each.tests for each in comparison.outcomes.values() if each.tests is not None]
    if tests:
        if not all(arm.treatment for arm in comparison.arms):
            yield "Some sessions name no treatment, so their designs are compared as treatments."
        yield from _limits_of_tests(tests[0])


def _result(comparison: Comparison, outcome: Outcome) -> Iterator[str]:
    means, place = outcome.means, "at" if comparison.factor == "cost" else "in"
    opening = f"{_when(outcome)}, {_subject(outcome)}"
    each = [f"{number(row['mean'])} {place} {row['treatment']}" for _, row in means.iterrows()]
    if len(comparison.columns) == 1:
        yield f"{opening} was {number(means['mean'].iloc[0])}."
    elif len(means) <= _MOST_LISTED:
        yield f"{opening} was {listed(each)}."
    else:
        lowest, highest = each[means["mean"].argmin()], each[means["mean"].argmax()]
        yield f"{opening} ran from {lowest} to {highest}."
    if outcome.tests is not None:
        yield from _differences(outcome.tests)
        yield from filter(None, [outcome.scale_note])


def _when(outcome: Outcome) -> str:
    """For example "In round 1 of block 2"."""
    blocks, _, rounds = outcome.when.rpartition(", ")
    word = "Over" if rounds == "all rounds" else "From" if rounds.startswith("block") else "In"
    return f"{word} {rounds}" + f" of {blocks}" * bool(blocks)


def _subject(outcome: Outcome) -> str:
    """The outcome in words that need no definition or, failing that, its name with one."""
    noun = outcome.label[0].lower() + outcome.label[1:]
    meaning, _, more = outcome.meaning.partition(", with ")
    if meaning.startswith(("share of", "group ", "round of")):
        meaning = f"the {meaning}"
    elif not meaning.startswith("mean ") and meaning.lower() != noun.lower():
        return f"{noun} ({outcome.meaning})"
    return f"{meaning} ({more.removeprefix('the formula ')})" if more else meaning


def _course(comparison: Comparison) -> Iterator[str]:
    """With nothing to compare it to, how the primary outcome moved within the block."""
    arm, measure = comparison.arms[0], comparison.measures[comparison.leading[0]]
    if len(comparison.columns) > 1 or not measure.series or arm.design.continuation:
        return
    rounds = round_intervals(arm.rounds, measure.series)
    if len(rounds) > 1 and rounds["units"].nunique() == 1:
        (first, start), (last, end) = rounds[["round", "mean"]].iloc[[0, -1]].to_numpy()
        if number(start) != number(end):
            change = f"from {number(start)} in round {first:g} to {number(end)} in round {last:g}"
            yield f"It {'rose' if end > start else 'fell'} {change}."


def _differences(table: pd.DataFrame) -> Iterator[str]:
    tests = table.sort_values("p_holm", kind="stable").to_dict("records")
    clear = [test for test in tests if test["p_holm"] < LEVEL]
    if len(tests) == 1:
        test, verdict = tests[0], "significant" if clear else "not significant"
        found = evidence(test, f"{test['test']} {p_in_words(test['p_holm'])}")
        yield f"The difference of {number(abs(test['difference']))} is {verdict} at 5% ({found})."
        return
    for test in clear[:_MOST_PAIRS]:
        sides = f"in {test['second']} than in {test['first']}"
        basis = f"Holm-adjusted {p_in_words(test['p_holm'])}"
        yield f"It was {higher_or_lower(test, sides, basis)}."
    if not clear:
        yield "No two treatments differ significantly at 5%."
    elif len(clear) > _MOST_PAIRS:
        yield f"In all, {len(clear)} of the {len(tests)} pairs differ significantly at 5%."
    elif len(clear) < len(tests):
        yield "No other two treatments differ significantly at 5%."


def _units(leading: list[Outcome]) -> str:
    def units(means: pd.DataFrame) -> str:
        total = count(means["units"].sum(), "independent unit")
        if not 1 < len(means) <= _MOST_LISTED:
            return total
        return (
            f"{total} ({listed(f'{row.units:,} in {row.treatment}' for row in means.itertuples())})"
        )

    each = {outcome.label: units(outcome.means) for outcome in leading}
    if len(set(each.values())) == 1:
        said = f"These results rest on {units(leading[0].means)}."
    else:
        said = " ".join(f"{label} rests on {text}." for label, text in each.items())
    return f"{said} A unit is a set of players who could be matched only with each other."


def _blocks_left_out(comparison: Comparison) -> Iterator[str]:
    scope = comparison.scope
    for arm in comparison.arms if scope.block is None else ():
        measured = scope.blocks(arm.design)
        if later := [b for b in paid_blocks(arm.design) if b.number > measured[-1].number]:
            yield (
                f"The main table leaves out {blocks_in_words(later)} of {arm.name}, because "
                "another treatment has fewer paid blocks. The table by block has them all."
            )


def _groups_left_out(comparison: Comparison) -> Iterator[str]:
    counts = {arm.name: _count_groups(arm) for arm in comparison.arms}
    if any(excluded for excluded, _ in counts.values()):
        each = [
            f"{excluded:,} of {total:,} in {name}" for name, (excluded, total) in counts.items()
        ]
        yield (
            f"Some groups had an agent in place of a person: {listed(each)}. They are left out of "
            "the outcomes that a group makes together, such as efficiency. Each row of the main "
            "table says how many units it rests on."
        )


def _count_groups(arm: Arm) -> tuple[int, int]:
    """The groups that have no joint outcome, and all groups. A redrawn group lasts one round."""
    kept = [
        each.has_joint_outcome if each.redrawn else each.has_joint_outcome[each.first_entries]
        for each in arm.rounds
    ]
    return sum(int((~each).sum()) for each in kept), sum(map(len, kept))


def _limits_of_tests(tests: pd.DataFrame) -> Iterator[str]:
    if (tests["test"] == SIGNED_RANK).any():
        yield (
            "The same units played more than one treatment. Those treatments are compared within "
            "these units, by the signed-rank test. If all played them in the same order, the "
            "difference includes the effect of experience."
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
