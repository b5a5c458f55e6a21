"""A plan in sentences, for the terminal and the pages."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from coordlab.design import DEFAULT_AGENT
from coordlab.fitting.trust import COVERAGE
from coordlab.output.page import number
from coordlab.planning.expectations import ONE_PERSON
from coordlab.planning.forecasts import AGENTS, ASSUMED, Forecast
from coordlab.planning.planner import Plan
from coordlab.planning.power import WANTED
from coordlab.report.words import listed
from coordlab.simulation.unused import CHAT, UNUSED, has_chat

POWER = f"{WANTED:.0%} power"
_RULES_OF_ABSENCE = {"absent", "lost_round_points"}  # a plan follows these, unlike a simulation
_SHOWN_SIZES = (2, 3, 5, 10, 20, 50)  # sessions of each design


@dataclass(frozen=True)
class Wording:
    plan: Plan
    currency: str

    def money(self, amount: float) -> str:
        return f"{amount:,.2f} {self.currency}".strip()

    def sessions(self, count: int) -> str:
        designs = self.plan.pilot.comparison.kinds_of_session
        text = f"{count} sessions" if count > 1 else "1 session"
        return f"{text} ({count // designs} of each treatment)" if designs > 1 else text

    def size(self) -> str:
        return ("an example of " if self.plan.example else "") + self.sessions(self.plan.sessions)

    def outcome(self) -> str:
        pilot = self.plan.pilot
        first, *later = pilot.comparison.treatments
        text = f"Outcome: {pilot.outcome.meaning(pilot.comparison.designs[0])}."
        where = ", within sessions" if pilot.comparison.shares_sessions else ""
        return f"{text} The plan compares {listed(later)} with {first}{where}." if later else text

    def direction(self) -> str:
        """Which differences the least detectable difference holds for."""
        signs = {np.sign(each.target or 0) for each in self.plan.forecasts}
        if signs in ({1}, {-1}):
            side = "higher" if signs == {1} else "lower"
            return f"if the outcome is {side} than under {self.plan.pilot.comparison.treatments[0]}"
        return "in either direction" if signs == {0} else "in the direction planned for"

    def sizes_title(self) -> str:
        if self.plan.pilot.comparison.single:
            return "The margin of error that a study can expect for its mean"
        return f"The least true difference that a study finds with {POWER}, {self.direction()}"

    def sizes(self) -> pd.DataFrame:
        """A few sizes of study, as text. Those that are too small to tell anything are left out."""
        plan, single = self.plan, self.plan.pilot.comparison.single
        rows = plan.precision if single else plan.detectable
        shown = [size * plan.pilot.comparison.kinds_of_session for size in _SHOWN_SIZES]
        rows = rows[rows["sessions"].isin([*shown, plan.sessions, plan.fewest])]
        rows = rows.dropna() if plan.varies else rows
        name, column = ("margin", "margin") if single else ("least difference", "difference")
        return pd.DataFrame(
            {
                "sessions": rows["sessions"],
                "people": rows["people"].map("{:,}".format),
                name: numbers(rows[column], "not known"),
                "cost": rows["cost"].map(self.money),
            }
        )

    def too_small(self) -> str:
        if self.plan.fewest:
            fewest = self.sessions(self.plan.fewest)
            return f"It takes at least {fewest} to detect any difference at all with {POWER}."
        return (
            f"Even {self.sessions(self.plan.most)} cannot detect any difference at all with "
            f"{POWER}. Put more matching groups in a session, or give more --runs."
        )

    def notes_on_sizes(self) -> Iterator[str]:
        plan, text = self.plan, "These figures depend on how much groups vary."
        if plan.varies and not plan.too_small and plan.detectable["difference"].isna().any():
            yield self.too_small()
        if plan.widened:
            yield (
                f"{text} In {listed(plan.widened)}, people are known to vary more than "
                f"{plan.learner} does, so people's spread is used."
            )
        else:
            yield (
                f"{text} That is taken from {plan.learner}. If people's groups vary more, a study "
                "needs more sessions."
            )

    def forecasts(self, between: str = " ") -> Iterator[str]:
        if self.plan.pilot.comparison.single:
            yield between.join(self._mean())
        for forecast, needed in zip(self.plan.forecasts, self.plan.needed, strict=True):
            sentences = [*self._agents(forecast), *self._people(forecast)]
            if forecast in self.plan.aimed:
                sentences.append(self._size(forecast, needed))
            if sentences:
                yield between.join(sentences)
        if self.plan.forecasts and not self.plan.varies:
            yield "The groups do not vary, so the plan cannot recommend a number of sessions."
        elif unsized := [each.second for each in self.plan.forecasts if not each.basis]:
            yield (
                f"For {listed(unsized)}, no difference is known well enough to recommend a number "
                "of sessions. Give the least difference that would matter to you as --effect."
            )

    def _mean(self) -> Iterator[str]:
        (row,) = self.plan.expected.to_dict("records")
        yield f"The agents' mean was {number(row['mean'])}."
        yield (
            f"By chance alone, the mean of {self.sessions(self.plan.sessions)} is likely to fall "
            f"between {number(row['low'])} and {number(row['high'])}. People may play differently."
        )
        for known in self.plan.known.values():
            yield f"In {known.source}, people's mean was {number(known.mean)}."

    def _agents(self, forecast: Forecast) -> Iterator[str]:
        if self.plan.pilot.comparison.copied:
            return
        if abs(forecast.agents) <= forecast.margin:
            yield (
                f"Among the agents, the outcome did not clearly differ between {forecast.first} "
                f"and {forecast.second}: the difference was {signed(forecast.agents)}, and the "
                f"simulation's own margin is ±{number(forecast.margin)}."
            )
        else:
            yield self._agents_difference(forecast)
        if math.isnan(forecast.low):
            yield f"We do not know how well {self.plan.learner} predicts this outcome for people."
            return
        yield (
            f"From the agents' errors on studies that they had not seen, the {COVERAGE:.0%} range "
            f"for people's difference is {signed(forecast.low)} to {signed(forecast.high)}"
            + (", which includes zero." if forecast.includes_zero else ".")
        )
        if self.plan.error.outside:
            yield "This design is unlike those studies, so the error may be larger."

    def _agents_difference(self, forecast: Forecast) -> str:
        side = "higher" if forecast.agents >= 0 else "lower"
        return (
            f"Among the agents, the outcome was {number(abs(forecast.agents))} {side} under "
            f"{forecast.second} than under {forecast.first}."
        )

    def _people(self, forecast: Forecast) -> Iterator[str]:
        if not math.isnan(forecast.people):
            yield (
                f"In {self.plan.known[forecast.first].source}, people's difference was "
                f"{signed(forecast.people)}, with a margin of ±{number(forecast.people_margin)}."
            )
            if forecast.people_margin > abs(forecast.people):
                yield "So the true difference may be smaller than that, or zero."

    def _size(self, forecast: Forecast, needed: int | None) -> str:
        size = f"more than the {self.plan.most} sessions that were searched"
        if needed:
            cost = self.plan.detectable.set_index("sessions")["cost"][needed]
            size = f"{self.sessions(needed)}, which cost {self.money(cost)}"
        return f"For {target(forecast)}, {POWER} needs {size}."

    def arrivals(self) -> Iterator[str]:
        rows, rate = self.plan.arrivals, self.plan.pilot.attendance.arrivals
        design = self.plan.pilot.comparison.designs[0]
        if not rate:
            if any(each.waiting_pay for each in self.plan.pilot.comparison.designs):
                yield "To budget for the time that people wait, give --arrivals."
            return
        row = rows[rows["per_hour"] == rate].to_dict("records")[-1]
        yield (
            f"With {rate:g} arrivals an hour, the expected wait is {duration(row['mean_wait'])}, "
            f"and the last group of a session starts after {duration(60 * row['minutes'])}."
        )
        if design.absent == "agent":
            yield f"Nobody is left over, and agents fill {row['empty_seats']:.1%} of the seats."
        else:
            yield f"Of those who come, {row['left_over']:.1%} are left over without a group."
        costs = {"pay for waiting": "waiting_cost", "fees for those left over": "left_over_cost"}
        if spent := [
            f"{self.money(row[key])} of {what}" for what, key in costs.items() if row[key]
        ]:
            yield f"The budget includes {listed(spent)} in each session."
        if design.start == "together":
            yield 'All wait for one start. With start = "when_full", each group would start alone.'

    def budget(self) -> Iterator[str]:
        person, _, study, *by_role = self.plan.budget.to_dict("records")
        rows = {f"The budget for {self.size()} is": study} | {
            f"Someone who finishes{row['payment to'].removeprefix(ONE_PERSON)} earns": row
            for row in by_role or [person]
        }
        for who, row in rows.items():
            likely = f"likely {row['low']:,.2f} to {row['high']:,.2f}"
            yield f"{who} {self.money(row['expected'])} ({likely})."
        if not self.plan.is_calibrated:
            yield "These sums are what the agents earned. People may earn more or less."

    def warnings(self) -> Iterator[str]:
        plan, comparison = self.plan, self.plan.pilot.comparison
        if comparison.single:
            yield (
                "This design has one treatment, so the plan describes it and compares nothing. For "
                "a comparison, give --versus key=value, or write treatments in the design file."
            )
        if comparison.copied:
            yield (
                "No second treatment differs from this design. The plan assumes a second whose "
                "groups vary and earn as much. Give your own with --versus, or as treatments in "
                "the design file."
            )
        if plan.too_small:
            yield f"A study of {self.sessions(plan.sessions)} is too small. {self.too_small()}"
        if note := plan.pilot.outcome.scope.scale_note(plan.pilot.outcome.name):
            yield note
        yield from self._ignored_settings()
        if not plan.is_calibrated:
            yield self._not_calibrated()
        if plan.error.outside:
            yield (
                f"This design is unlike the studies that {DEFAULT_AGENT} was calibrated on, so the "
                f"plan is uncertain. {' '.join(plan.error.outside)}"
            )
        compared = plan.expected[plan.expected["treatment"].isin(comparison.treatments)]
        if alike := list(compared["treatment"][compared["sd"] < 1e-9]):
            verdict = "may be too small" if plan.varies else "cannot be computed"
            yield (
                f"In {listed(alike)}, all simulated groups have the same outcome. People's groups "
                f"may differ, so the figures by size {verdict}. Try another --agent or --outcome."
            )

    def _not_calibrated(self) -> str:
        return (
            f"The people are played by {self.plan.learner}, not by the calibrated {DEFAULT_AGENT}. "
            "The plan holds only as far as that learner plays like people in this design."
        )

    def _ignored_settings(self) -> Iterator[str]:
        designs = self.plan.pilot.comparison.designs
        if any(map(has_chat, designs)):
            yield f"{CHAT} So the agents show no effect of chat."
        for key in sorted(UNUSED.keys() - _RULES_OF_ABSENCE):
            if len({getattr(design, key) for design in designs}) > 1:
                yield (
                    f"The treatments differ in {key}. The agents show no effect of that, because "
                    f"{UNUSED[key]}."
                )
        named = designs[0].agent
        if named not in ("", self.plan.learner) and not any(one.agent_seats for one in designs):
            yield (
                f"The design's agent, {named}, does not play the people in this plan. If it "
                "should, give it as --agent."
            )

    def for_terminal(self) -> str:
        sizes = self.sizes()
        lines = [
            *self.warnings(),
            self.outcome(),
            *([f"{self.sizes_title()}:", sizes.to_string(index=False)] if len(sizes) else []),
            *self.notes_on_sizes(),
            *self.forecasts("\n  "),
            *self.arrivals(),
            *self.budget(),
        ]
        return "\n".join(lines).replace("±", "+/-")  # not every terminal has that sign


def target(forecast: Forecast) -> str:
    """The difference that the study is sized for, with where it comes from."""
    value = signed(forecast.planned_for)
    if forecast.basis == ASSUMED:
        return f"the assumed difference of {value}"
    if forecast.basis == AGENTS:
        return f"the smallest difference in the agents' range, {value}"
    return f"people's difference of {value}"


def duration(seconds: float) -> str:
    return f"{seconds:.0f} seconds" if seconds < 120 else f"{number(seconds / 60)} minutes"


def signed(value: float) -> str:
    return number(value) if value <= 0 else f"+{number(value)}"


def numbers(values: pd.Series, lacking: str) -> list[str]:
    return [lacking if math.isnan(value) else number(value) for value in values]
