"""The preregistration: a page that answers AsPredicted's questions, in their order."""

from collections.abc import Iterator
from datetime import date
from importlib.metadata import version
from pathlib import Path

from pandas import notna

from coordlab.analysis.least_squares import DRAWS
from coordlab.analysis.regressions import FEW_CLUSTERS
from coordlab.analysis.significance import MANY_SESSIONS
from coordlab.analysis.treatments import TEST, TEST_WITHIN_SESSIONS
from coordlab.design import Design
from coordlab.loading.designs import load_design
from coordlab.output.page import Page, number
from coordlab.planning.comparison import Comparison, comparison_for
from coordlab.planning.conditions import add_conditions
from coordlab.planning.forecasts import PEOPLE
from coordlab.planning.outcomes import Outcome
from coordlab.planning.planner import STUDIES
from coordlab.planning.wording import POWER, Wording, target
from coordlab.report.words import listed

TO_FILL_IN = "To fill in:"


def preregistration(words: Wording) -> Page:
    """The page that `plan` writes, with today's date and the sample size."""
    pilot, page = words.plan.pilot, Page("Preregistration")
    page.text(f"Written on {date.today().isoformat()} with coordlab {version('coordlab')}.")
    for reason in _reasons_to_wait(words):
        page.notice(f"Do not register this yet: {reason}")
    page.heading("1. Data collection")
    page.text(
        "No data have been collected for this study yet. The figures under “Sample size” come "
        "from a simulation."
    )
    _add_answers(page, pilot.comparison, pilot.outcome, words.currency)
    page.heading("7. Sample size")
    page.text(" ".join(_sample_size(words)))
    _add_other(page, pilot.outcome)
    return page


def from_design(design: str | Path | Design, currency: str = "") -> Page:
    """The same page without a simulation. It has no date, and leaves the sample size open."""
    comparison, page = comparison_for(load_design(design)), Page("Analysis plan")
    outcome = Outcome.named(None, None, None, comparison.designs)
    page.text(
        f"Written from the design file with coordlab {version('coordlab')}. This page does not "
        "show that the plan was registered."
    )
    page.heading("1. Data collection")
    page.notice(f"{TO_FILL_IN} where and when the plan was registered, if it was.")
    _add_answers(page, comparison, outcome, currency)
    page.heading("7. Sample size")
    page.notice(f"{TO_FILL_IN} the number of sessions, and how it was chosen.")
    _add_other(page, outcome)
    return page


def _add_answers(page: Page, comparison: Comparison, outcome: Outcome, currency: str) -> None:
    page.heading("2. Hypothesis")
    if hypotheses := outcome.scope.analysis.hypotheses:
        for line in filter(str.strip, hypotheses.splitlines()):
            page.text(line)
    else:
        page.notice(f"{TO_FILL_IN} what you expect. Write it as hypotheses under [analysis].")
    page.heading("3. Dependent variable")
    page.text(" ".join(_outcomes(comparison, outcome)))
    page.heading("4. Conditions")
    page.text(_assignment(comparison))
    add_conditions(page, comparison, currency)
    page.heading("5. Analyses")
    for sentences in (_unit(comparison), _test(comparison), _regressions(comparison, outcome)):
        if text := " ".join(sentences):
            page.text(text)
    page.heading("6. Outliers and exclusions")
    page.text(" ".join(_exclusions(comparison, outcome)))


def _add_other(page: Page, outcome: Outcome) -> None:
    choices, command = outcome.scope.choices, "coordlab report FILES --out results"
    command += " --design DESIGN" if choices.registered else ""
    if choices.outcomes or not choices.registered:
        command += f" --outcome {outcome.name}"
    for option in ("window", "block"):
        command += f" --{option} {value}" if (value := getattr(choices, option)) else ""
    page.heading("8. Other")
    page.text(
        f"Any other outcome or analysis that we report is exploratory. We will run: {command}"
    )


def _reasons_to_wait(words: Wording) -> Iterator[str]:
    plan, choices = words.plan, words.plan.pilot.outcome.scope.choices
    if choices.registered and choices.analysis != choices.registered:
        yield (
            "the options differ from the design's [analysis] table, so the report would mark them "
            "as departures. Write them in that table, and plan again."
        )
    if plan.pilot.comparison.copied:
        yield (
            "the second treatment is only a copy of the first. Give your own with --versus, or as "
            "treatments in the design file."
        )
    if plan.too_small:
        yield f"the study is too small to test. {words.too_small()}"
    elif plan.example:
        options = "--sessions" if plan.pilot.comparison.single else "--sessions or --effect"
        yield (
            "the sample size is only an example. Choose one from report.html, and plan again with "
            f"{options}."
        )


def _assignment(comparison: Comparison) -> str:
    names = "; ".join(comparison.treatments)
    if comparison.single:
        return "There is one treatment, which every session plays."
    if comparison.shares_sessions:
        who = "matching groups" if comparison.designs[0].start == "when_full" else "people"
        return (
            f"There are {len(comparison.treatments)} treatments: {names}. They are dealt to {who} "
            "within each session, in randomly permuted blocks, before anyone reads the "
            "instructions. Someone who leaves before the start is replaced by the next to arrive."
        )
    if comparison.of_treatments:
        return (
            f"There are {len(comparison.treatments)} treatments: {names}. Each session plays one "
            "of them, and each treatment gets the same number of sessions."
        )
    return (
        "Costs of effort are dealt at random over the groups of each block, within every session. "
        f"Two are compared: {names}."
    )


def _outcomes(comparison: Comparison, outcome: Outcome) -> Iterator[str]:
    scope, design = outcome.scope, comparison.designs[0]
    names = scope.choices.among(scope.measures(design)) or [outcome.name]
    formulas = scope.analysis.measures
    for name in names:
        rank = "The primary outcome" if name == outcome.name else "A secondary outcome"
        meaning = Outcome(name, scope).meaning(design)
        yield f"{rank} is {meaning}." if name in formulas else f"{rank} is {name}: {meaning}."
        if note := scope.scale_note(name):
            yield note
    if set(names) & set(formulas):
        yield "A formula is worked out for each round of each group, and then averaged."
    if any(design.shuffles_blocks for design in comparison.designs):
        yield "Blocks have the numbers under which they are listed, whenever they are played."


def _unit(comparison: Comparison) -> Iterator[str]:
    if comparison.of_treatments:
        yield (
            "The unit of analysis is a set of people who can be matched only with each other: a "
            "group that stays together, or else a matching group or a session. Its value is the "
            "mean of its groups."
        )
        return
    yield "The unit of analysis is a group in a block, which is what a cost is dealt to."
    if comparison.designs[0].rules.rematched:
        yield "As groups are redrawn every round, all who play at one cost in a block count as one."


def _test(comparison: Comparison) -> Iterator[str]:
    if comparison.single:
        yield "We test no difference. We report the mean of the units, with its standard error."
        return
    if not comparison.of_treatments:
        yield (
            "We regress the groups' outcomes on which of the two costs they had, with a fixed "
            "effect for each block of each session, and test the difference two-sided at 5%. With "
            f"{MANY_SESSIONS} sessions or more, standard errors are clustered by session. If the "
            "two costs seldom share a block, they are compared within sessions, or else "
            "between sessions. This is one planned comparison, so its p is not adjusted."
        )
        return
    yield TEST_WITHIN_SESSIONS if comparison.shares_sessions else TEST
    yield "An adjusted p below 0.05 counts as a difference."
    if comparison.designs[0].is_dealt:
        yield "We report what became of all who came, and test if attrition differs by treatment."


def _regressions(comparison: Comparison, outcome: Outcome) -> Iterator[str]:
    covariates = outcome.scope.analysis.covariates
    factor = "the treatment" if comparison.of_treatments else "the cost"
    if terms := [*[factor] * (not comparison.single), *covariates]:
        yield (
            "As a check, we regress each decision in the primary outcome's rounds, and its payoff, "
            f"on {listed(terms)}. We use least squares, with and without the round as a further "
            "term. A cluster for the standard errors is a set of people who can be matched only "
            f"with each other. With up to {FEW_CLUSTERS} clusters, we use the p of a wild cluster "
            f"bootstrap with {DRAWS:,} draws."
        )
    if covariates:
        yield "We report each covariate's mean by treatment."


def _exclusions(comparison: Comparison, outcome: Outcome) -> Iterator[str]:
    designs = comparison.designs
    yield "Demonstration sessions are left out."
    if any(not block.paid for design in designs for block in design.each_block):
        yield "So are practice rounds."
    if any(design.agents_can_move for design in designs):
        yield outcome.scope.exclusions
    yield (
        "A session is left out if fewer than half of the expected people play in it, and they are "
        "too few to fill one group."
    )
    if any(design.absent != "agent" for design in designs):
        yield "If a member's absence ends a group, the rounds that it did not play give no data."
    if outcome.scope.analysis.covariates:
        yield "A person who lacks a covariate is left out of the regressions, and of nothing else."
    yield "Nobody is left out for what they chose."


def _sample_size(words: Wording) -> Iterator[str]:
    plan, single = words.plan, words.plan.pilot.comparison.single
    if plan.too_small:
        yield "The sample size is yet to be chosen."
        return
    table = plan.precision if single else plan.detectable
    row = table.set_index("sessions").to_dict("index")[plan.sessions]
    yield (
        f"We will run {words.sessions(plan.sessions)}, with about {row['people']:,.0f} people. We "
        "will not stop early or add sessions because of the results."
    )
    noun, place = ("units", "in") if plan.pilot.comparison.of_treatments else ("groups", "at")
    counts = (f"{count:,.0f} {place} {name}" for name, count in plan.observations.items())
    yield f"We expect about these numbers of {noun}: {'; '.join(counts)}."
    if not plan.varies:
        yield "The simulated groups did not vary, so we cannot say how precise the study is."
    elif not single:
        yield (
            f"That gives at least {POWER} for a true difference of {number(row['difference'])} or "
            f"more, {words.direction()}."
        )
    elif notna(row["margin"]):
        yield f"We expect a 95% interval of ±{number(row['margin'])} around the mean."
    for forecast in plan.aimed:
        source = f", as in {plan.known[forecast.first].source}" if forecast.basis == PEOPLE else ""
        power = plan.curves[forecast.second][plan.sessions]
        yield f"In {forecast.second}, power is {power:.0%} for {target(forecast)}{source}."
    spread = f", with people's published spread for {listed(plan.widened)}" if plan.widened else ""
    simulated = (
        f"{plan.pilot.runs:,} simulated sessions" if single else f"{STUDIES:,} simulated studies"
    )
    yield (
        f"These figures come from {simulated}, in which coordlab's learner "
        f"{plan.learner} played the people{spread} ({plan.pilot.attendance}; "
        f"seed {plan.pilot.seed})."
    )
    if plan.error.outside:
        yield (
            "This design is unlike the studies that the learner was calibrated on. If people's "
            "groups vary more than its groups do, the study is less precise than stated here."
        )
