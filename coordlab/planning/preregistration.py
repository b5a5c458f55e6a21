"""The analysis plan, as a page that can go into a preregistration."""

from collections.abc import Iterator

import pandas as pd

from coordlab.analysis.significance import MANY_SESSIONS
from coordlab.analysis.treatments import TEST
from coordlab.design import Design
from coordlab.loading.designs import spell
from coordlab.output.page import Page, number
from coordlab.planning.forecasts import PEOPLE
from coordlab.planning.planner import STUDIES, Plan
from coordlab.planning.wording import POWER, Wording, target
from coordlab.report.words import listed
from coordlab.texts.description import describe

_OTHER_KEYS = ("wording", "agent_seats", "points_per_unit", "participation_fee", "cash_unit")


def preregistration(words: Wording) -> Page:
    plan = words.plan
    page = Page("Analysis plan")
    for reason in _reasons_to_wait(words):
        page.notice(f"Do not register this yet: {reason}")
    page.heading("Design")
    page.text(_assignment(plan))
    _add_descriptions(page, words)
    page.table(_settings(plan), "The settings, as coordlab's design files name them.")
    sections = {
        "Outcome": _outcome(plan),
        "Unit of analysis": _unit(plan),
        "Test": _test(plan),
        "Exclusions": _exclusions(plan),
        "Sample size": _sample_size(words),
    }
    for heading, sentences in sections.items():
        page.heading(heading)
        page.text(" ".join(sentences))
    return page


def _reasons_to_wait(words: Wording) -> Iterator[str]:
    plan = words.plan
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


def _assignment(plan: Plan) -> str:
    comparison = plan.pilot.comparison
    names = "; ".join(comparison.treatments)
    if comparison.single:
        return "There is one treatment, which every session plays."
    if comparison.between_sessions:
        return (
            f"There are {len(comparison.treatments)} treatments: {names}. Each session plays one "
            "of them, and each treatment gets the same number of sessions."
        )
    return (
        "Costs of effort are dealt at random over the groups of each block, within every session. "
        f"Two are compared: {names}."
    )


def _add_descriptions(page: Page, words: Wording) -> None:
    """What all treatments share is said once, unless their blocks would then be hard to follow."""
    comparison = words.plan.pilot.comparison
    designs = (design.with_changes({"treatment": ""}) for design in comparison.designs)
    texts = [describe(design, words.currency) for design in designs]
    shared = [sentence for sentence in texts[0] if all(sentence in other for other in texts)]
    if all(own == texts[0] for own in texts):
        page.bullets(texts[0])
        return
    if not any(design.rules_change for design in comparison.designs):
        page.heading("All treatments", level=3)
        page.bullets(shared)
        texts = [[sentence for sentence in own if sentence not in shared] for own in texts]
    for name, own in zip(comparison.treatments, texts, strict=True):
        page.heading(name, level=3)
        page.bullets(own or ["Nothing is added to the rules above."])
    page.heading("Settings", level=3)


def _settings(plan: Plan) -> pd.DataFrame:
    """A value that all treatments share is given once, and an option not in use is left out."""
    comparison = plan.pilot.comparison
    designs, rows = comparison.designs, []
    for key in dict.fromkeys(("game", "continuous", *designs[0].game_keys, *_OTHER_KEYS)):
        field, values = type(designs[0]).model_fields[key], [getattr(one, key) for one in designs]
        if all(_set_by_every_block(one, key) for one in designs):
            continue
        if all((not value or value == "none") and value == field.default for value in values):
            continue
        texts = [spell(value, ", ") for value in values]
        shown = {"all": texts[0]}
        if len(set(texts)) > 1:
            shown = dict(zip(comparison.treatments, texts, strict=True))
        for place, (treatment, text) in enumerate(shown.items()):
            rows.append(
                ("", treatment, text, "") if place else (key, treatment, text, field.description)
            )
    table = pd.DataFrame(rows, columns=["setting", "treatment", "value", "meaning"])
    return table if len(designs) > 1 else table.drop(columns="treatment")


def _set_by_every_block(design: Design, key: str) -> bool:
    return isinstance(design.blocks, tuple) and all(key in block for block in design.blocks)


def _outcome(plan: Plan) -> Iterator[str]:
    outcome, designs = plan.pilot.outcome, plan.pilot.comparison.designs
    yield f"The primary outcome is {outcome.name}: {outcome.meaning(designs[0])}."
    if note := outcome.scope.scale_note(outcome.name):
        yield note
    if any(design.shuffles_blocks for design in designs):
        yield "Blocks have the numbers under which they are listed, whenever they are played."
    yield "Any other outcome that we report is exploratory."


def _unit(plan: Plan) -> Iterator[str]:
    if plan.pilot.comparison.between_sessions:
        yield (
            "The unit is a set of people who can be matched only with each other: a group that "
            "stays together, or else a matching group or a session. Its value is the mean of its "
            "groups."
        )
        counts = (f"{count:,.0f} in {name}" for name, count in plan.observations.items())
        yield f"We expect about these numbers of units: {'; '.join(counts)}."
        return
    yield "The unit is a group in a block, which is what a cost is dealt to."
    if plan.pilot.comparison.designs[0].rules.rematched:
        yield "As groups are redrawn every round, all who play at one cost in a block count as one."
    counts = (f"{count:,.0f} at {name}" for name, count in plan.observations.items())
    yield f"We expect about these numbers of groups: {'; '.join(counts)}."


def _test(plan: Plan) -> Iterator[str]:
    comparison = plan.pilot.comparison
    if comparison.single:
        yield "We test no difference. We report the mean of the units, with its standard error."
        return
    if not comparison.between_sessions:
        yield (
            "We regress the groups' outcomes on which of the two costs they had, with a fixed "
            "effect for each block of each session, and test the difference two-sided at 5%. With "
            f"{MANY_SESSIONS} sessions or more, standard errors are clustered by session. If the "
            "two costs seldom share a block, they are compared within sessions, or else "
            "between sessions. This is one planned comparison, so its p is not adjusted."
        )
        return
    yield TEST
    yield "An adjusted p below 0.05 counts as a difference."


def _exclusions(plan: Plan) -> Iterator[str]:
    designs: tuple[Design, ...] = plan.pilot.comparison.designs
    yield "Demonstration sessions are left out."
    if any(not block.paid for design in designs for block in design.each_block):
        yield "So are practice rounds."
    if any(design.agents_can_move for design in designs):
        yield plan.pilot.outcome.scope.exclusions
    yield (
        "A session is left out if fewer than half of the expected people play in it, and they are "
        "too few to fill one group."
    )
    if any(design.absent != "agent" for design in designs):
        yield "If a member's absence ends a group, the rounds that it did not play give no data."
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
    if not plan.varies:
        yield "The simulated groups did not vary, so we cannot say how precise the study is."
    elif not single:
        yield (
            f"That gives at least {POWER} for a true difference of {number(row['difference'])} or "
            f"more, {words.direction()}."
        )
    elif pd.notna(row["margin"]):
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
    if plan.uses_default_agent and not plan.is_calibrated:
        yield (
            "That learner is not calibrated on people for this kind of game. If people's groups "
            "vary more than its groups do, the study is less precise than stated here."
        )
