"""A fit in sentences: what it found, and what limits that."""

from collections.abc import Iterator

import pandas as pd

from coordlab.fitting.courses import MOST_DESIGNS, Courses
from coordlab.fitting.fit import Fit
from coordlab.fitting.observed import INDEPENDENT
from coordlab.fitting.studies import same_game, studies_behind
from coordlab.output.page import number
from coordlab.reading import Reading

_CLEARLY_FURTHER = 1.5  # times the error of the learner whose play comes closest


def marked(fit: Fit, name: str) -> str:
    """A competitor's name, with a reminder if it had seen people's data before."""
    if seen := _studies_of_this_design(fit, name):
        return f"{name} (calibrated on {' and '.join(seen)})"
    return f"{name} (calibrated on published data)" if fit.calibrated_on(name) else name


def _studies_of_this_design(fit: Fit, name: str) -> list[str]:
    studies = studies_behind(fit.fitted[name].learner) if name in fit.fitted else ()
    ours = [each.design.rules for each in fit.observed.conditions if not fit.observed.simulated]
    return [one.name for one in studies if any(same_game(game, one.design.rules) for game in ours)]


def cautions(fit: Fit, reading: Reading, played: list[Courses]) -> Iterator[str]:
    observed = fit.observed
    yield from _calibration(fit)
    yield from reading.notes
    for reason, rows in reading.left_out.groupby("reason")["rows"].sum().items():
        yield f"Rows left out: {rows:,}. {reason}."
    if observed.simulated:
        yield "No person decided anything in these data, so the agents' moves were fitted."
    elif others := int((~observed.moves["counts"]).sum()):
        yield f"Moves in practice, or by agents and takeovers: {others:,}. They count as history."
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
        yield "Every observed group held an agent, which the simulated groups do not copy."
    if len(played) == MOST_DESIGNS < max(len(observed.conditions), len(names)):
        yield f"Play is drawn for the {MOST_DESIGNS} designs with the most moves."
    for name, fitted in fit.fitted.items():
        if not fitted.converged:
            yield f"The search for {name}'s parameters was still improving when it stopped."


def _calibration(fit: Fit) -> Iterator[str]:
    if not (names := [name for name in fit.fitted if fit.calibrated_on(name)]):
        return
    text = (
        f"The values that {' and '.join(names)} {'start' if len(names) > 1 else 'starts'} from "
        f"were calibrated on these studies: {'; '.join(fit.calibrated_on(names[0]))}."
    )
    if seen := _studies_of_this_design(fit, names[0]):
        text += f" Your data have the design of {' and '.join(seen)}."
    yield f"{text} On those studies' own data, no group is truly held out, and the scores flatter."


def findings(fit: Fit, played: list[Courses]) -> Iterator[str]:
    observed = fit.observed
    learners = fit.comparison[fit.comparison["learner"].isin(list(fit.fitted))]
    best, *rest = learners.to_dict("records")
    yield f"Fitted {len(observed.units):,} moves of {observed.unit_count:,} {observed.unit_name}."
    yield (
        f"{marked(fit, best['learner'])} predicts the next move best: a log loss of "
        f"{best['log_loss']:.3f}, and {best['hits']:.0%} of moves right."
    )
    if close := [marked(fit, row["learner"]) for row in rest if row["low"] <= 0]:
        yield f"Not clearly worse: {', '.join(close)}."
    if (yardstick := fit.comparison["learner"].iloc[0]) != best["learner"]:
        yield f"No learner predicts as well as the yardstick {yardstick}."
    yield _closest_play(fit, played, best["learner"])
    yield from _treatments(fit)


def _closest_play(fit: Fit, played: list[Courses], best: str) -> str:
    errors = pd.concat(each.summary for each in played).groupby("learner")["error"].mean()
    closest = str(errors.idxmin())
    text = (
        f"Playing on its own, {marked(fit, closest)} comes closest to the observed course of play: "
        f"a mean error of {number(errors[closest])}"
    )
    if errors[best] <= _CLEARLY_FURTHER * errors[closest] or any(c.among_agents for c in played):
        return f"{text}."
    text += f", where {best} has {number(errors[best])}."
    if _studies_of_this_design(fit, closest):
        return f"{text} If these are that study's data, this is no reason to prefer it."
    return f"{text} For a pilot, prefer {closest}."


def _treatments(fit: Fit) -> Iterator[str]:
    """For the best predictor that has parameters. A search through all would find some by luck."""
    table = fit.treatment_differences
    if table.empty:
        return
    name = table["learner"].iloc[0]
    clear = table[(table["learner"] == name) & (table["p_holm"] < 0.05)]
    if clear.empty:
        yield f"None of {name}'s parameters clearly differs between the treatments."
    for row in clear.to_dict("records"):
        yield (
            f"{name}'s {row['parameter']} is {'higher' if row['difference'] > 0 else 'lower'} in "
            f"{row['second']} than in {row['first']}, by {number(abs(row['difference']))} "
            f"(p = {row['p_holm']:.2g} after Holm's adjustment)."
        )
