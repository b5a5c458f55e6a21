"""Says in sentences what a fit found, and what its limits are."""

from collections.abc import Iterator

import pandas as pd

from coordlab.fitting.courses import MOST_DESIGNS, Courses
from coordlab.fitting.fit import Fit
from coordlab.fitting.observed import INDEPENDENT
from coordlab.output.page import number
from coordlab.reading import Reading
from coordlab.report.words import listed

_CLEARLY_FURTHER = 1.5  # times the error of the learner whose play comes closest


def marked(fit: Fit, name: str) -> str:
    """A learner's name, with a reminder if it was calibrated on people's data."""
    if seen := fit.may_have_seen(name):
        return f"{name} (calibrated on {_authors(seen)})"
    reminder = fit.calibrated_on(name) and not fit.observed.simulated
    return f"{name} (calibrated on published data)" if reminder else name


def _authors(studies: list[str]) -> str:
    return "; ".join(studies)


def cautions(fit: Fit, reading: Reading, played: list[Courses]) -> Iterator[str]:
    observed = fit.observed
    if not observed.simulated:
        yield from _calibration(fit)
    yield from reading.notes
    left_out = reading.left_out[reading.left_out["rows"] > 0]  # the notes list missing rounds
    for reason, rows in left_out.groupby("reason")["rows"].sum().items():
        yield f"Rows left out: {rows:,}. {reason}."
    if observed.simulated:
        yield "No person decided anything in these data, so the agents' moves were fitted."
    elif others := int((observed.moves["answers"] - observed.moves["counts"]).sum()):
        yield (
            f"{others:,} moves were made in practice rounds or by agents. They were not fitted, "
            "but the learners saw them, as the people did."
        )
    if (available := int(observed.moves["counts"].sum())) > len(observed.units):
        yield (
            f"A random sample of {len(observed.units):,} of the {available:,} moves was fitted. "
            f"To use more, raise --moves."
        )
    if observed.unit_name != INDEPENDENT:
        yield (
            f"There are too few independent groups, so {observed.unit_name} were held out instead. "
            "They influence each other, and so the intervals may be too narrow."
        )
    names = observed.moves["treatment"].unique()
    lone = [str(name) for name in names if name not in observed.comparable_treatments]
    if len(names) > 1 and lone:
        yield (
            f"These treatments have no estimates of their own: {', '.join(lone)}. A comparison "
            f"needs two treatments with at least two {observed.unit_name} each."
        )
    if any(each.among_agents for each in played):
        yield "Every observed group held an agent, but the simulated groups hold only the learner."
    if len(played) == MOST_DESIGNS < max(len(observed.conditions), len(names)):
        yield f"The figures show only the {MOST_DESIGNS} designs with the most moves."
    for name, fitted in fit.fitted.items():
        if not fitted.converged:
            yield f"The search for {name}'s parameters was still improving when it stopped."


def _calibration(fit: Fit) -> Iterator[str]:
    if names := [name for name in fit.fitted if fit.calibrated_on(name)]:
        text = (
            f"The default parameters of {listed(names)} were calibrated on these studies: "
            f"{_authors(fit.calibrated_on(names[0])).removesuffix('.')}."
        )
        if seen := fit.may_have_seen(names[0]):
            text += f" Your data are of the same game as {_authors(seen).removesuffix('.')}."
        yield (
            f"{text} If your data come from one of these studies, no group is truly held out, so "
            "the scores look better than they should."
        )
    for name, fitted in fit.fitted.items():
        learner = fitted.learner
        if not fitted.parameters and learner.label != learner.name and learner.is_compiled:
            yield (
                f"{name} is scored with the parameters that you gave. If they were fitted to "
                "these data, no group is truly held out for it."
            )


def findings(fit: Fit, played: list[Courses]) -> Iterator[str]:
    observed = fit.observed
    learners = fit.comparison[fit.comparison["learner"].isin(list(fit.fitted))]
    best, *rest = learners.to_dict("records")
    yield f"Fitted {len(observed.units):,} moves of {observed.unit_count:,} {observed.unit_name}."
    yield (
        f"{marked(fit, best['learner'])} predicts the next move best: a log loss of "
        f"{best['log_loss']:.3f}, and {best['hits']:.0%} of moves right."
    )
    yield from _unless_seen(fit, list(learners["learner"]), "predicts best")
    if close := [marked(fit, row["learner"]) for row in rest if row["low"] <= 0]:
        yield f"Not clearly worse: {', '.join(close)}."
    if (first := fit.comparison["learner"].iloc[0]) != best["learner"]:
        yield f"No learner predicts as well as the simple rule {first}."
    yield from _closest_play(fit, played, best["learner"])
    yield from _treatments(fit)


def _unless_seen(fit: Fit, ranking: list[str], does_best: str) -> Iterator[str]:
    """If the winner may have been calibrated on these data, name the best learner that was not."""
    if seen := fit.may_have_seen(ranking[0]):
        text = f"If these data are from {_authors(seen)}, that is no reason to prefer {ranking[0]}."
        unseen = [name for name in ranking if not fit.may_have_seen(name)]
        if unseen:
            text += f" Of the learners that were not calibrated on them, {unseen[0]} {does_best}."
        yield text


def _closest_play(fit: Fit, played: list[Courses], best: str) -> Iterator[str]:
    errors = pd.concat(each.summary for each in played).groupby("learner")["error"].mean()
    ranking = list(errors.dropna().sort_values(kind="stable").index)
    closest = ranking[0]
    text = (
        f"Playing on its own, {marked(fit, closest)} comes closest to the observed course of play: "
        f"a mean error of {number(errors[closest])}"
    )
    if errors[best] > _CLEARLY_FURTHER * errors[closest]:
        text += f", where {best} has {number(errors[best])}"
        if not fit.may_have_seen(closest) and not any(each.among_agents for each in played):
            text += f". For a pilot, prefer {closest}"
    yield f"{text}."
    yield from _unless_seen(fit, ranking, "comes closest")


def _treatments(fit: Fit) -> Iterator[str]:
    """Only for the best learner with parameters. Testing all would find differences by chance."""
    table = fit.treatment_differences
    if table.empty:
        return
    name = table["learner"].iloc[0]
    clear = table[(table["learner"] == name) & (table["p_holm"] < 0.05)]
    if clear.empty:
        yield f"None of {name}'s parameters clearly differs between the treatments."
    for row in clear.to_dict("records"):
        p = f"= {row['p_holm']:.2g}" if row["p_holm"] >= 0.001 else "< 0.001"
        yield (
            f"{name}'s {row['parameter']} is {'higher' if row['difference'] > 0 else 'lower'} in "
            f"{row['second']} than in {row['first']}, by {number(abs(row['difference']))} "
            f"(p {p} after Holm's adjustment)."
        )
