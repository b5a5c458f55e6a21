"""A plan in words, figures and files."""

from pathlib import Path
from textwrap import fill

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from coordlab.design_files import signature
from coordlab.output.figures import new_figure, styled
from coordlab.output.files import as_text, replacing
from coordlab.output.page import Page, number
from coordlab.planning.outcomes import people_face_agents
from coordlab.planning.planner import Plan
from coordlab.planning.power import WANTED


def summary(plan: Plan) -> list[str]:
    """The answer, in a few sentences."""
    comparison, ours = plan.pilot.comparison, plan.scenarios.iloc[0]
    first, second = comparison.treatments
    person, _, study = plan.budget.itertuples(index=False)
    return [
        f"Outcome: {plan.pilot.outcome.meaning(comparison.designs[0])}, {second} against {first}.",
        _difference(plan),
        _needed(plan),
        f"With {_sessions(plan, plan.sessions)}, power is {ours['power']:.0%} and the budget is "
        f"{study.expected:,.2f} (likely {study.low:,.2f} to {study.high:,.2f}).",
        f"Someone who finishes earns {person.expected:,.2f} (likely {person.low:,.2f} to "
        f"{person.high:,.2f}).",
    ]


def _sessions(plan: Plan, count: int) -> str:
    each = f" ({count // 2} of each treatment)" * plan.pilot.comparison.between_sessions
    return f"{count} session{'s' * (count > 1)}{each}"


def _difference(plan: Plan) -> str:
    found, second = plan.difference, plan.pilot.comparison.treatments[1]
    size = f"{number(abs(found.estimate))} ± {number(found.margin)}"
    side = "higher" if found.estimate > 0 else "lower"
    clear = abs(found.estimate) > found.margin
    text = f"The agents make it {side} at {second} by {size}." if clear else (
        f"The agents show no clear difference ({size})."
    )  # fmt: skip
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
    return f"{text} The simulation's own error allows {fewest:.0f} to {most:.0f}."


def _power_figure(plan: Plan) -> Figure:
    figure = new_figure()
    axes = figure.axes[0]
    axes.plot(plan.power["sessions"], plan.power["power"], marker="o", markersize=3)
    axes.axhline(WANTED, color="grey", ls=":")
    if plan.needed:
        axes.axvline(plan.needed, color="grey", ls=":")
    axes.set(xlabel="sessions", ylabel="power", ylim=(0, 1.02), xlim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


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
    design = plan.pilot.comparison.designs[0]
    means.set(xlabel=plan.pilot.outcome.meaning(design), ylim=(len(names) - 0.5, -0.5))
    paths.set(xlabel="round", ylabel="mean effort" if design.game == "min_effort" else "meetings")
    paths.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def _scenarios(plan: Plan) -> pd.DataFrame:
    rows = [
        (
            row["learner"],
            row["attendance"],
            f"{number(row['difference'])} ± {number(row['margin'])}",
            f"over {plan.most}" if pd.isna(row["sessions_needed"]) else row["sessions_needed"],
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
        "Those who came get the fee and their own moves' points. No-shows and agents get nothing.",
        "A likely range holds 95% of cases. A ± is the simulation's own error, also at 95%; it "
        "says nothing of how far people differ from the agents.",
    ]


@styled()
def write(plan: Plan, folder: Path) -> None:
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
    )
    if not pd.isna(plan.estimates[0]):
        low, high = map(number, plan.estimates)
        page.text(f"Such a study is likely to estimate the difference at {low} to {high}.")

    page.heading("Power")
    page.figure(_power_figure(plan), _needed(plan))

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
        f"Power and budget are for {size}. Rows after the first rest on a third as many runs. "
        "Where learners disagree, the answer depends on how people learn.",
    )
    page.heading("Method")
    page.bullets(_method(plan))

    for name in ("power", "expected", "budget", "scenarios"):
        with replacing(folder / f"{name}.csv") as scratch:
            getattr(plan, name).map(as_text).to_csv(scratch, index=False, float_format="%.10g")
    page.write(folder / "report.html")
