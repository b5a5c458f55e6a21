"""A plan as a page and tables."""

from collections.abc import Iterator

import pandas as pd

from coordlab.analysis.significance import MANY_SESSIONS
from coordlab.output.figures import styled
from coordlab.output.files import Outputs
from coordlab.output.page import Page
from coordlab.output.tables import as_csv
from coordlab.planning import figures
from coordlab.planning.planner import STUDIES, Plan
from coordlab.planning.power import MANY_TREATMENTS
from coordlab.planning.preregistration import preregistration
from coordlab.planning.wording import Wording, duration, numbers, signed, target

PAGE, PREREGISTRATION = "report.html", "preregistration.html"
_TABLES = (
    "detectable",
    "precision",
    "forecast",
    "power",
    "expected",
    "budget",
    "scenarios",
    "arrivals",
)
FILES = (PAGE, PREREGISTRATION, *(f"{name}.csv" for name in _TABLES))


@styled()
def write(words: Wording, outputs: Outputs) -> None:
    page = Page("Plan of a study")
    page.text(words.outcome())
    for warning in words.warnings():
        page.notice(warning)
    _add_sizes(page, words)
    single = words.plan.pilot.comparison.single
    expected = "What to expect" if single else "What difference to expect"
    page.heading(expected if words.plan.is_calibrated else "What the agents did")
    page.bullets(words.forecasts())
    _add_results(page, words)
    _add_arrivals(page, words)
    _add_budget(page, words)
    _add_scenarios(page, words)
    page.heading("Method")
    page.bullets(_method(words.plan))
    tables = {f"{name}.csv": as_csv(getattr(words.plan, name)) for name in _TABLES}
    outputs.write({PAGE: page.html(), PREREGISTRATION: preregistration(words).html(), **tables})


def _add_sizes(page: Page, words: Wording) -> None:
    plan, table = words.plan, words.sizes()
    if plan.pilot.comparison.single:
        page.heading("How precise each size of study is")
        caption = "The margin is half the width of the mean's 95% interval. (precision.csv)"
    else:
        page.heading("What each size of study can detect")
        caption = "The cost is the payments to people. (detectable.csv)"
    if len(table):
        page.table(table, f"{words.sizes_title()}. {caption}", right=table.columns)
    page.text(" ".join(words.notes_on_sizes()))
    if table.empty or not plan.varies:
        return
    caption = f"The vertical line marks {words.sessions(plan.sessions)}."
    if targets := [target(each) for each in plan.aimed]:
        caption += f" Right: the power for {'; and for '.join(dict.fromkeys(targets))}."
    if not plan.pilot.comparison.of_treatments:
        caption += f" From {MANY_SESSIONS} sessions on, the test clusters by session."
    page.figure(figures.sizes(plan, words.currency), caption)


def _add_results(page: Page, words: Wording) -> None:
    plan = words.plan
    page.figure(
        figures.results(plan),
        "Left: the agents' mean in each treatment. The line shows where the mean of a study of "
        f"{words.sessions(plan.sessions)} falls in 95% of cases, by chance alone. "
        + ("A cross marks people's mean. " if plan.known else "")
        + "Right: the agents' mean in each round, in the same colours.",
    )
    names = {
        "mean": "agents' mean",
        "sd": "standard deviation of groups",
        "people": "people's mean",
    }
    table = plan.expected.dropna(axis=1, how="all").rename(columns=names)
    sources = "; ".join(dict.fromkeys(known.source for known in plan.known.values()))
    caption = "Low and high are the ends of the line in the figure. (expected.csv)"
    page.table(table, f"People: {sources}. {caption}" if sources else caption, table.columns[1:])


def _add_arrivals(page: Page, words: Wording) -> None:
    if (rows := words.plan.arrivals).empty:
        return
    columns = {
        "arrivals an hour": rows["per_hour"].map("{:g}".format),
        "treatment": rows["treatment"],
        "mean wait": rows["mean_wait"].map(duration),
        "95% wait at most": rows["long_wait"].map(duration),
        "left over": rows["left_over"].map("{:.1%}".format),
        "seats without a person": rows["empty_seats"].map("{:.1%}".format),
        "last start after": (60 * rows["minutes"]).map(duration),
        "pay for waiting": rows["waiting_cost"].map(words.money),
        "fees of those left over": rows["left_over_cost"].map(words.money),
    }
    page.heading("Arrivals and waiting")
    page.text(" ".join(words.arrivals()))
    page.table(
        pd.DataFrame(columns),
        "For one session, also at half and at twice the rate. People arrive independently, take "
        "equally long to read, and do not leave the lobby. Slow readers and leavers make real "
        "waits longer. (arrivals.csv)",
        right=list(columns)[2:],
    )


def _add_budget(page: Page, words: Wording) -> None:
    budget = words.plan.budget
    sums = budget.columns[1:]
    page.heading("Budget")
    page.table(
        budget.assign(**{name: budget[name].map(words.money) for name in sums}),
        f"For {words.size()}, including the participation fee. If people earn what the agents "
        "do, 95% of cases lie between low and high. (budget.csv)",
        right=sums,
    )


def _add_scenarios(page: Page, words: Wording) -> None:
    plan, rows = words.plan, words.plan.scenarios
    needed = rows["sessions_needed"].astype("string").fillna(f"over {plan.most}")
    table = rows[["learner", "attendance", "treatment"]].copy()
    if plan.pilot.comparison.single:
        table["mean"] = rows["mean"]
    else:
        table["difference"] = rows["difference"].map(signed)
        table["least difference"] = numbers(rows["detectable"], "none")
    table["power"] = rows["power"].map("{:.0%}".format, na_action="ignore")
    table["sessions needed"] = needed.where(rows["power"].notna())
    table["budget"] = rows["budget"].map(words.money)
    table = table.dropna(axis=1, how="all")
    caption, has_others = f"For {words.sessions(plan.sessions)}. ", rows["learner"].nunique() > 1
    if has_others:
        which = "the other learners" if plan.is_calibrated else "any of these learners"
        caption += (
            f"We do not know how well {which} predict people, so their figures are not forecasts. "
            "They show how much the answer depends on how people learn. "
        )
    if not plan.pilot.comparison.single:
        caption += "Groups are assumed to vary at least as much as in the first row. "
    if "power" in table:
        caption += "Power and sessions are for the difference planned for above. "
    page.heading("Other learners, no-shows and dropouts" if has_others else "No-shows and dropouts")
    page.table(table, f"{caption}(scenarios.csv)", right=table.columns[3:])


def _method(plan: Plan) -> Iterator[str]:
    pilot = plan.pilot
    each = " of each treatment" if pilot.comparison.kinds_of_session > 1 else ""
    yield (
        f"{plan.learner} played the people in {pilot.runs:,} sessions{each}, with seed "
        f"{pilot.seed} and {pilot.attendance}. {PREREGISTRATION} gives the design and the analysis."
    )
    yield (
        "Each person who came gets the fee, and money for the points from their own choices and "
        "guesses. No-shows and agents get nothing. A platform's charges are not included."
    )
    if pilot.comparison.single:
        return
    yield (
        f"Power is the share of {STUDIES:,} studies, drawn from those sessions, in which the "
        "report's preferred test finds a difference at the 5% level. It is accurate to about 3 "
        "percentage points."
    )
    if len(pilot.comparison.designs) > MANY_TREATMENTS:
        yield (
            "With this many treatments, Holm's rule is applied as if the later ones never differed "
            "from each other, so power may be a little higher than shown."
        )
    if plan.error.source:
        yield plan.error.source
    if not plan.aimed:
        yield "power.csv assumes that people differ as the agents do. Do not size a study by it."
