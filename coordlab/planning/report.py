"""A plan as a page and tables."""

from coordlab.analysis.significance import MANY_SESSIONS
from coordlab.output.figures import styled
from coordlab.output.files import Outputs
from coordlab.output.page import Page
from coordlab.output.tables import as_csv
from coordlab.planning import figures
from coordlab.planning.planner import STUDIES, Plan
from coordlab.planning.power import MANY_TREATMENTS
from coordlab.planning.preregistration import preregistration
from coordlab.planning.wording import POWER, Wording, numbers, signed, target

PAGE, PREREGISTRATION = "report.html", "preregistration.html"
_TABLES = ("detectable", "forecast", "power", "expected", "budget", "scenarios")
FILES = (PAGE, PREREGISTRATION, *(f"{name}.csv" for name in _TABLES))


@styled()
def write(words: Wording, outputs: Outputs) -> None:
    page = Page("Plan of a study")
    page.text(words.outcome())
    for warning in words.warnings():
        page.notice(warning)
    _add_sizes(page, words)
    page.heading("What difference to expect")
    page.bullets(words.forecasts())
    _add_results(page, words)
    _add_budget(page, words)
    _add_scenarios(page, words)
    page.heading("Method")
    page.bullets(_method(words.plan))
    tables = {f"{name}.csv": as_csv(getattr(words.plan, name)) for name in _TABLES}
    outputs.write({PAGE: page.html(), PREREGISTRATION: preregistration(words).html(), **tables})


def _add_sizes(page: Page, words: Wording) -> None:
    plan, table = words.plan, words.sizes()
    page.heading("What each size of study can detect")
    page.table(
        table,
        f"The least true difference found with {POWER}, and the payments to people. It does not "
        "depend on the difference that the agents show. (detectable.csv)",
        right=table.columns,
    )
    page.text(words.spread())
    if not plan.varies:
        return
    caption = f"The vertical line marks {words.sessions(plan.sessions)}."
    if targets := [target(each) for each in plan.aimed]:
        caption += f" Right: the power for {'; and for '.join(dict.fromkeys(targets))}."
    if not plan.pilot.comparison.between_sessions:
        caption += f" From {MANY_SESSIONS} sessions on, the test clusters by session."
    page.figure(figures.sizes(plan, words.currency), caption)


def _add_results(page: Page, words: Wording) -> None:
    plan = words.plan
    page.figure(
        figures.results(plan),
        "Left: the agents' mean in each treatment, with the range that chance alone gives it in a "
        f"study of {words.sessions(plan.sessions)}"
        + (", and a cross at people's mean. " if plan.known else ". ")
        + "Right: the agents' course of play, in the same colours.",
    )
    names = {
        "mean": "agents' mean",
        "sd": "standard deviation of groups",
        "people": "people's mean",
    }
    table = plan.expected.dropna(axis=1, how="all").rename(columns=names)
    sources = "; ".join(dict.fromkeys(known.source for known in plan.known.values()))
    caption = "Low and high bound that range. (expected.csv)"
    page.table(table, f"People: {sources}. {caption}" if sources else caption, table.columns[1:])


def _add_budget(page: Page, words: Wording) -> None:
    budget = words.plan.budget
    sums = budget.columns[1:]
    page.heading("Budget")
    page.table(
        budget.assign(**{name: budget[name].map(words.money) for name in sums}),
        f"For {words.size()}, with the fee. 95% of cases lie between low "
        "and high, if people earn what the agents do. (budget.csv)",
        right=sums,
    )


def _add_scenarios(page: Page, words: Wording) -> None:
    plan, rows = words.plan, words.plan.scenarios
    needed = rows["sessions_needed"].astype("string").fillna(f"over {plan.most}")
    table = rows[["learner", "attendance", "treatment"]].copy()
    table["its difference"] = rows["difference"].map(signed)
    table["least difference"] = numbers(rows["detectable"], "none")
    table["power"] = rows["power"].map("{:.0%}".format, na_action="ignore")
    table["sessions needed"] = needed.where(rows["power"].notna())
    table["budget"] = rows["budget"].map(words.money)
    table = table.dropna(axis=1, how="all")
    caption = (
        f"For {words.sessions(plan.sessions)}. The other learners' errors on people are not known, "
        "so their differences forecast nothing: they show how much the answer depends on how "
        "people learn. No row's groups are taken to vary less than the first's. "
    )
    if "power" in table:
        caption += "Power and sessions are for the difference planned for above. "
    page.heading("Other learners, no-shows and dropouts")
    page.table(table, f"{caption}(scenarios.csv)", right=table.columns[3:])


def _method(plan: Plan) -> list[str]:
    pilot = plan.pilot
    lines = [
        f"{plan.learner} played the people in {pilot.runs:,} sessions of each design, with seed "
        f"{pilot.seed}. Attendance: {pilot.attendance}.",
        f"Power is the share of {STUDIES:,} studies, drawn from those sessions, in which the "
        f"report's preferred test finds a difference at 5%. It is good to 3 points. "
        f"{PREREGISTRATION} gives the designs, the test and the exclusions.",
        "Those who came get the fee, and what the payment rule makes of their own moves and "
        "beliefs. No-shows and agents get nothing. A platform's charges come on top.",
    ]
    if len(pilot.comparison.designs) > MANY_TREATMENTS:
        lines.append(
            "With this many treatments, Holm's rule is applied as if the later ones never differed "
            "from each other, so power may be a little higher than shown."
        )
    if plan.error.source:
        lines.append(
            f"The agents' error: {plan.error.source} The range holds 95% of cases if the two "
            "treatments' errors are normal and independent."
        )
    if not plan.aimed:
        lines.append(
            "power.csv takes the agents' difference at its word. Do not size a study by it."
        )
    return lines
