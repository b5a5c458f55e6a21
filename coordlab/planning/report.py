"""A plan in words, figures and files."""

import math
from collections.abc import Iterator, Mapping
from textwrap import fill
from typing import Any

import pandas as pd
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, PercentFormatter

from coordlab.analysis.significance import MANY_SESSIONS
from coordlab.design_files import signature
from coordlab.output.figures import new_figure, styled
from coordlab.output.files import Outputs
from coordlab.output.page import Page, number
from coordlab.output.tables import as_csv
from coordlab.planning.outcomes import people_face_agents
from coordlab.planning.planner import Plan
from coordlab.planning.power import WANTED

_TABLES = ("power", "detectable", "expected", "budget", "scenarios")
FILES = ("report.html", *(f"{name}.csv" for name in _TABLES))


def summary(plan: Plan) -> list[str]:
    """The answer, in a few sentences."""
    comparison, ours = plan.pilot.comparison, plan.scenarios.iloc[0]
    first, second = comparison.treatments
    person, _, study = plan.budget.itertuples(index=False)
    return [
        f"Outcome: {plan.pilot.outcome.meaning(comparison.designs)}, {second} against {first}.",
        _difference(plan),
        _needed(plan),
        f"With {_sessions(plan, plan.sessions)}, power is {ours['power']:.0%} and the budget is "
        f"{study.expected:,.2f} (likely {study.low:,.2f} to {study.high:,.2f}).",
        *_detectable(plan),
        f"Someone who finishes earns {person.expected:,.2f} (likely {person.low:,.2f} to "
        f"{person.high:,.2f}).",
        *(_other_scenario(plan, row) for row in plan.scenarios.iloc[1:].to_dict("records")),
    ]


def _detectable(plan: Plan) -> Iterator[str]:
    least = plan.detectable.set_index("sessions")["difference"][plan.sessions]
    if least > 0:
        yield f"Such a study has {WANTED:.0%} power for a true difference of {number(least)}."


def _other_scenario(plan: Plan, row: Mapping[Any, Any]) -> str:
    same_attendance = row["attendance"] == str(plan.pilot.attendance)
    change = f"{row['learner']} playing the people" if same_attendance else row["attendance"]
    own = f"difference {_with_margin(row['difference'], row['margin'])}, " * (plan.effect is None)
    return f"With {change}: {own}sessions needed {_count(plan, row['sessions_needed'])}."


def _with_margin(estimate: float, margin: float) -> str:
    """Both to the margin's second digit."""
    places = min(max(1 - math.floor(math.log10(margin)), 0), 6) if margin > 0 else 3
    return f"{estimate:+z,.{places}f} ± {margin:,.{places}f}"


def _count(plan: Plan, needed: int | None) -> str:
    return f"over {plan.most}" if pd.isna(needed) else str(needed)


def _sessions(plan: Plan, count: int) -> str:
    each = f" ({count // 2} of each treatment)" * plan.pilot.comparison.between_sessions
    return f"{count} session{'s' * (count > 1)}{each}"


def _difference(plan: Plan) -> str:
    found, second = plan.difference, plan.pilot.comparison.treatments[1]
    side = "higher" if found.estimate > 0 else "lower"
    clear = abs(found.estimate) > found.margin
    verdict = f"make it {side} at {second}" if clear else "show no clear difference"
    text = f"The agents {verdict} ({_with_margin(found.estimate, found.margin)})."
    if plan.effect is None:
        return text
    return f"{text} Power is for an assumed difference of {number(float(plan.effect))} instead."


def _needed(plan: Plan) -> str:
    if plan.needed is None:
        best = plan.power["power"].iloc[-1]
        return f"{WANTED:.0%} power needs more than {plan.most} sessions, which give {best:.0%}."
    text = f"{WANTED:.0%} power needs {_sessions(plan, plan.needed)}."
    size, margin = abs(plan.difference.estimate), plan.difference.margin
    if plan.effect is not None or not 0.05 * size < margin < size:
        return text
    # Sessions needed go with the inverse square of the difference.
    fewest, most = (plan.needed * (size / (size + error)) ** 2 for error in (margin, -margin))
    if round(fewest) == round(most):
        return text
    return f"{text} The simulation's own error allows {fewest:.0f} to {most:.0f}."


def _power_figure(plan: Plan) -> Figure:
    figure = new_figure(8, 3.4, ncols=2, sharex=True)
    power, least = figure.axes
    for axes, table in ((power, plan.power), (least, plan.detectable)):
        axes.plot(*table.T.to_numpy(), marker="o", markersize=3)
        axes.set(xlabel="sessions", xscale="log")
        _plain_ticks(axes.xaxis)
        axes.axvline(plan.sessions, color="grey", ls=":")
    power.axhline(WANTED, color="grey", ls=":")
    power.set(ylabel="power", ylim=(0, 1.02))
    power.yaxis.set_major_formatter(PercentFormatter(1))
    least.set(ylabel=f"difference found with {WANTED:.0%} power")
    if (plan.detectable["difference"] > 0).any():
        least.set_yscale("log")
        _plain_ticks(least.yaxis)
    return figure


def _plain_ticks(logarithmic: Axis) -> None:
    logarithmic.set_major_locator(LogLocator(subs=(1, 2, 5)))
    logarithmic.set_major_formatter("{x:g}")
    logarithmic.set_minor_formatter("")


def _results_figure(plan: Plan) -> Figure:
    figure = new_figure(8, 3.4, ncols=2)
    means, paths = figure.axes
    for row, (treatment, rounds) in enumerate(plan.by_round.groupby("treatment", sort=False)):
        (line,) = paths.plot(rounds["round"], rounds["mean"], label=str(treatment))
        for _, result in plan.expected[plan.expected["treatment"] == treatment].iterrows():
            means.plot(result[["low", "high"]], [row, row], color=line.get_color(), lw=2)
            means.plot(result["mean"], row, "o", color=line.get_color())
    names = plan.by_round["treatment"].unique()
    means.set_yticks(range(len(names)), [fill(name, 20) for name in names])
    designs = plan.pilot.comparison.designs
    means.set(xlabel=fill(plan.pilot.outcome.meaning(designs), 45), ylim=(len(names) - 0.5, -0.5))
    course = "mean effort" if designs[0].game == "min_effort" else "share of pairs that meet"
    paths.set(xlabel="round", ylabel=course)
    paths.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def _scenarios(plan: Plan) -> pd.DataFrame:
    rows = [
        (
            row["learner"],
            row["attendance"],
            _with_margin(row["difference"], row["margin"]),
            _count(plan, row["sessions_needed"]),
            f"{row['power']:.0%}",
            f"{row['budget']:,.2f}",
        )
        for row in plan.scenarios.to_dict("records")
    ]
    columns = ["learner", "attendance", "agents' difference", "sessions needed", "power", "budget"]
    return pd.DataFrame(rows, columns=columns)


def _method(plan: Plan) -> list[str]:
    pilot = plan.pilot
    designs = pilot.comparison.designs
    return [
        *(f"Design: {text}." for text in dict.fromkeys(map(signature, designs))),
        f"{plan.learner} played the people in {pilot.runs:,} sessions of each design, with seed "
        f"{pilot.seed}. Attendance: {pilot.attendance}.",
        "Each point of power is the share of 1,000 studies, drawn from those sessions, in which "
        "the report's preferred test gives a two-sided p below 0.05. It is good to 3 points.",
        "Every person here faces an agent, so the outcomes are those of such pairs."
        if any(map(people_face_agents, designs))
        else "Agents' moves enter no outcome.",
        f"{designs[0].agent} fills empty seats, and plays on for those who leave.",
        "Those who came get the fee and their own moves' points. No-shows and agents get nothing.",
        "A likely range holds 95% of cases. A ± is the simulation's own error, also at 95%; it "
        "says nothing of how far people differ from the agents.",
    ]


@styled()
def write(plan: Plan, outputs: Outputs) -> None:
    size = _sessions(plan, plan.sessions)
    page = Page("Plan of a study")
    for warning in plan.warnings:
        page.notice(warning)
    page.bullets(summary(plan))

    page.heading("Expected results")
    page.figure(
        _results_figure(plan),
        f"Left: each treatment's mean, and where it is likely to fall in a study of {size}. "
        "Right: the course of a block, in the same colours.",
    )
    page.table(
        plan.expected.rename(columns={"sd": "standard deviation of groups"}),
        f"A study of {size}. Low and high bound the likely range of its mean.",
        right=["groups", "mean", "standard deviation of groups", "low", "high"],
    )
    if not pd.isna(plan.estimates[0]):
        low, high = map(number, plan.estimates)
        page.text(f"Such a study is likely to estimate the difference at {low} to {high}.")

    page.heading("Power")
    page.figure(
        _power_figure(plan),
        f"Left: {_needed(plan)} Right: the least true difference that a study can count on "
        "finding, which rests on the agents' noise but not on their difference."
        + f" At {MANY_SESSIONS} sessions the test begins to cluster by session, at a small cost."
        * (not plan.pilot.comparison.between_sessions),
    )

    page.heading("Budget")
    sums = plan.budget.columns[1:]
    page.table(
        plan.budget.assign(**{name: plan.budget[name].map("{:,.2f}".format) for name in sums}),
        f"Money for {size}, with the fee. Low and high are the lowest and highest likely.",
        right=sums,
    )

    page.heading("Other learners, no-shows and dropouts")
    page.table(
        _scenarios(plan),
        f"Power and budget are for {size}. Chance moves power by up to 3 points, and by 5 for the "
        "other learners, which get a third of the runs. "
        + (
            "Where learners disagree, the answer depends on how people learn."
            if plan.effect is None
            else "Sessions and power are for the assumed difference, with each row's own noise."
        ),
        right=["agents' difference", "sessions needed", "power", "budget"],
    )
    page.heading("Method")
    page.bullets(_method(plan))

    tables = {f"{name}.csv": as_csv(getattr(plan, name)) for name in _TABLES}
    outputs.write({"report.html": page.html(), **tables})
