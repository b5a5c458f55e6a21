"""A plan's figures."""

from textwrap import fill

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, PercentFormatter

from coordlab.output.figures import COLOURS, new_figure
from coordlab.planning.planner import Plan
from coordlab.planning.power import WANTED


def sizes(plan: Plan, currency: str) -> Figure:
    """By size of study: the least difference or the margin of error, and any target's power."""
    aimed = [each.second for each in plan.aimed]
    figure = new_figure(8 if aimed else 5.5, 3.4, ncols=2 if aimed else 1, sharex=True)
    least, single = figure.axes[0], plan.pilot.comparison.single
    table = plan.precision if single else plan.detectable
    least.plot(table["sessions"], table["margin" if single else "difference"], "o-", markersize=3)
    least.update_datalim([(size, 0) for size in table["sessions"]])  # even those too small to test
    found = f"least difference found with {WANTED:.0%} power"
    least.set(ylabel="margin of error of the mean" if single else found)
    least.set_ylim(bottom=0)
    for axes in figure.axes:
        axes.set(xlabel="sessions", xscale="log")
        _plain_ticks(axes.xaxis)
        axes.axvline(plan.sessions, color="grey", ls=":")
    if aimed:
        _power(figure.axes[1], plan, aimed)
    if (each := table["cost"].iloc[-1] / table["sessions"].iloc[-1]) > 0:
        top = least.secondary_xaxis("top", functions=(lambda n: n * each, lambda cost: cost / each))
        top.set_xlabel(f"cost in {currency}" if currency else "cost")
        _plain_ticks(top.xaxis)
    return figure


def _power(axes: Axes, plan: Plan, aimed: list[str]) -> None:
    for name in aimed:
        colour = COLOURS[plan.pilot.comparison.treatments.index(name) % len(COLOURS)]
        axes.plot(plan.curves[name], marker="o", markersize=3, color=colour, label=fill(name, 24))
    axes.axhline(WANTED, color="grey", ls=":")
    axes.set(ylabel="power", ylim=(0, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend()


def _plain_ticks(logarithmic: Axis) -> None:
    logarithmic.set_major_locator(LogLocator(subs=(1, 3)))
    logarithmic.set_major_formatter("{x:,g}")
    logarithmic.set_minor_formatter("")


def results(plan: Plan) -> Figure:
    figure = new_figure(8, 3.4, ncols=2)
    means, paths = figure.axes
    outcome, designs = plan.pilot.outcome, plan.pilot.comparison.designs
    for row, (treatment, rounds) in enumerate(plan.by_round.groupby("treatment", sort=False)):
        (line,) = paths.plot(rounds["round"], rounds["mean"], label=str(treatment))
        for _, result in plan.expected[plan.expected["treatment"] == treatment].iterrows():
            means.plot(result[["low", "high"]], [row, row], color=line.get_color(), lw=2)
            means.plot(result["mean"], row, "o", color=line.get_color())
            means.plot(result["people"], row, "x", color="black")
    names = plan.by_round["treatment"].unique()
    means.set_yticks(range(len(names)), [fill(name, 20) for name in names])
    means.set(xlabel=fill(outcome.meaning(designs[0]), 45), ylim=(len(names) - 0.5, -0.5))
    paths.set(xlabel="round", ylabel=fill(outcome.plotted(designs[0]).meaning, 35))
    paths.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure
