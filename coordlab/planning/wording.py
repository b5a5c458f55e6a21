"""A plan in sentences, for the terminal and the pages."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from coordlab.fitting.studies import CALIBRATED
from coordlab.output.page import number
from coordlab.planning.forecasts import AGENTS, ASSUMED, Forecast
from coordlab.planning.planner import Plan
from coordlab.planning.power import WANTED
from coordlab.report.words import listed

POWER = f"{WANTED:.0%} power"
_SHOWN_SIZES = (2, 3, 5, 10, 20, 50)  # sessions of each design


@dataclass(frozen=True)
class Wording:
    plan: Plan
    currency: str

    def money(self, amount: float) -> str:
        return f"{amount:,.2f} {self.currency}".strip()

    def sessions(self, count: int) -> str:
        comparison = self.plan.pilot.comparison
        text = f"{count} sessions" if count > 1 else "1 session"
        each = count // len(comparison.designs)
        return f"{text} ({each} of each treatment)" if comparison.between_sessions else text

    def size(self) -> str:
        return ("an example of " if self.plan.example else "") + self.sessions(self.plan.sessions)

    def outcome(self) -> str:
        pilot = self.plan.pilot
        first, *later = pilot.comparison.treatments
        meaning = pilot.outcome.meaning(pilot.comparison.designs)
        return f"Outcome: {meaning}; {listed(later)} against {first}."

    def sizes(self) -> pd.DataFrame:
        """A few rows of the table of detectable differences, as text."""
        plan = self.plan
        lacking = "too few to test" if plan.varies else "not known"
        shown = [size * len(plan.pilot.comparison.designs) for size in _SHOWN_SIZES]
        rows = plan.detectable[plan.detectable["sessions"].isin([*shown, plan.sessions])]
        return pd.DataFrame(
            {
                "sessions": rows["sessions"],
                "people": rows["people"].map("{:,}".format),
                "least difference": numbers(rows["difference"], lacking),
                "cost": rows["cost"].map(self.money),
            }
        )

    def spread(self) -> str:
        plan, text = self.plan, "These figures rest on how much groups vary."
        if not plan.widened:
            return f"{text} That is taken from {plan.learner}, and people may vary more."
        return (
            f"{text} For {listed(plan.widened)}, people are known to vary more than "
            f"{plan.learner}, so their spread is used."
        )

    def forecasts(self, between: str = " ") -> Iterator[str]:
        for forecast, needed in zip(self.plan.forecasts, self.plan.needed, strict=True):
            sentences = [*self._agents(forecast), *self._people(forecast)]
            yield between.join([*sentences, self._size(forecast, needed)])

    def _agents(self, forecast: Forecast) -> Iterator[str]:
        if self.plan.pilot.comparison.identical:
            yield "Without a second treatment, there is no difference to forecast."
            return
        first, second = forecast.first, forecast.second
        yield f"The agents put {second} at {signed(forecast.agents)} from {first}."
        if math.isnan(forecast.low):
            yield (
                f"How far {self.plan.learner} misses this outcome in a study that it has "
                "not seen is not known."
            )
            return
        yield (
            "Given their error on unseen studies, people's difference may lie anywhere "
            f"from {signed(forecast.low)} to {signed(forecast.high)}"
            + (", which includes no difference." if forecast.includes_zero else ".")
        )
        if self.plan.error.outside:
            yield "For a design this unlike those studies, the range may be wider still."

    def _people(self, forecast: Forecast) -> Iterator[str]:
        if not math.isnan(forecast.people):
            yield (
                f"In {self.plan.known[forecast.first].source}, people differed by "
                f"{signed(forecast.people)}, itself uncertain by ±{number(forecast.people_margin)}."
            )
            if forecast.people_margin > abs(forecast.people):
                yield "So the true difference may be smaller still, or none."

    def _size(self, forecast: Forecast, needed: int | None) -> str:
        if not self.plan.varies:
            return "No number of sessions follows from groups that do not vary."
        if not forecast.basis:
            return (
                "So no number of sessions follows. Choose one by the least difference that would "
                "matter to you, or give that as --effect."
            )
        size = f"more than the {self.plan.most} sessions that were searched"
        if needed:
            cost = self.plan.detectable.set_index("sessions")["cost"][needed]
            size = f"{self.sessions(needed)}, at {self.money(cost)}"
        return f"For {target(forecast)}, {POWER} needs {size}."

    def budget(self) -> Iterator[str]:
        person, _, study = self.plan.budget.to_dict("records")
        for who, row in {
            f"The budget for {self.size()} is": study,
            "Someone who finishes earns": person,
        }.items():
            likely = f"likely {row['low']:,.2f} to {row['high']:,.2f}"
            yield f"{who} {self.money(row['expected'])} ({likely})."

    def warnings(self) -> Iterator[str]:
        plan, comparison = self.plan, self.plan.pilot.comparison
        if comparison.made_up:
            second = (
                "in which groups vary alike" if comparison.identical else comparison.treatments[1]
            )
            yield (
                f"This design has one treatment, so it is compared with a second, {second}. Choose "
                "your own with --versus, or as treatments in the design file."
            )
        if plan.pilot.person().label != CALIBRATED:
            yield (
                f"The people are played by {plan.learner}, not by the calibrated {CALIBRATED}. The "
                "plan holds only as far as that learner plays like people in this design."
            )
        if plan.error.outside:
            yield (
                f"This study lies outside what {CALIBRATED} was calibrated on, so the plan is a "
                f"guess. {' '.join(plan.error.outside)}"
            )
        compared = plan.expected[plan.expected["treatment"].isin(comparison.treatments)]
        if alike := list(compared["treatment"][compared["sd"] < 1e-9]):
            verdict = "may be too small" if plan.varies else "cannot be told"
            yield (
                f"In {listed(alike)}, all simulated groups come out alike. People's may not, "
                f"so the least differences {verdict}. Try another --agent or --outcome."
            )

    def for_terminal(self) -> str:
        lines = [
            *self.warnings(),
            self.outcome(),
            f"The least true difference that a study finds with {POWER}:",
            self.sizes().to_string(index=False),
            self.spread(),
            *self.forecasts("\n  "),
            *self.budget(),
        ]
        return "\n".join(lines).replace("±", "+/-")  # not every terminal has that sign


def target(forecast: Forecast) -> str:
    """The difference that the study is sized for, with where it comes from."""
    value = signed(forecast.planned_for)
    if forecast.basis == ASSUMED:
        return f"the assumed difference of {value}"
    if forecast.basis == AGENTS:
        return f"the end of the agents' range that is nearer to zero, {value}"
    return f"people's difference of {value}"


def signed(value: float) -> str:
    return number(value) if value <= 0 else f"+{number(value)}"


def numbers(values: pd.Series, lacking: str) -> list[str]:
    return [lacking if math.isnan(value) else number(value) for value in values]
