"""The design, and how the numbers were made, for a reader who has only the page."""

from importlib.metadata import version

import pandas as pd

from coordlab.analysis.significance import MANY_SESSIONS
from coordlab.design import Design
from coordlab.report.document import Document
from coordlab.report.opening import count

_EFFORT = (
    "The preferred test takes one number from each group and compares groups within their block "
    "and session, by least squares with a fixed effect for each block. With one group at each "
    "cost in a block, that is the paired t test over blocks. It is two-sided. From "
    f"{MANY_SESSIONS} sessions on, its errors are clustered by session; “p by session” shows that "
    "version for fewer. Costs that seldom share a block are compared within sessions, with "
    "a block's groups at one cost counted as one, and costs that seldom share a session by "
    "Welch's test on sessions' means.",
    "The paper's test (“naive” in the tables) counts each decision as independent, and is "
    "one-sided in the observed direction."
    " Members of a group copy each other and repeat themselves, so it finds differences "
    "far too often. It is here for comparison, and no verdict rests on it.",
    "Hypotheses 1 and 2 are supported if the trend over the costs' ranks is significant at 5% in "
    "the predicted direction, and no trend or step is significant against it. Hypothesis 2 may "
    "rest on either of its measures. Hypothesis 3 is supported by one significant rise, and "
    "contradicted by a significant fall at every step. Steps are judged by Holm's adjusted p. "
    "Inconclusive means that the data do not decide, not that there is no effect.",
    "SE is clustered by group. Bars in the figures are 95% intervals for each mean; they include "
    "differences between sessions and blocks, which the test removes.",
)
_SOURCES = {
    "min_effort": "The minimum effort analyses follow Myung and Romero (2010).",
    "battle_of_sexes": "The battle of the sexes analyses follow Andalman and Kemp (2004).",
}


def describe(design: Design, decisions: pd.DataFrame) -> str:
    rules, effort = design.rules, design.game == "min_effort"
    who = f"Groups of {design.group_size}" if effort else "Pairs"
    stay = "are redrawn after each of" if design.matching == "round" else "stay together for"
    play = (
        f"{count(decisions['session'].nunique(), 'session')}. "
        f"{who} {stay} a block's {count(design.rounds, 'round')}."
    )
    if not effort:
        return (
            f"{play} Meeting at one's own favourite pays {rules.high:g}, meeting at the other's "
            f"{rules.low:g}, and missing {rules.miss:g}."
            + f" Moves are any number from 0 to 1, with b = {design.b:g}."
            * design.continuous
        )
    costs = ", ".join(f"{cost:g}" for cost in sorted(decisions["cost"].unique()))
    return (
        f"{play} Efforts are {'any number' if design.continuous else 'whole numbers'} from "
        f"{design.lowest:g} to {design.highest:g}. A round pays {design.benefit:g} × the group's "
        f"minimum − cost × own effort{f' + {design.constant:g}' * bool(design.constant)}, where "
        f"the cost is {'one of ' * (',' in costs)}{costs}."
    )


def add_methods(document: Document, games: list[str]) -> None:
    page = document.page
    page.heading("Methods")
    if "min_effort" in games:
        page.bullets(_EFFORT)
    page.text(
        f"{' '.join(_SOURCES[game] for game in games)} Made by coordlab {version('coordlab')}. "
        "Beside this page, each table is a CSV and a LaTeX file, and each figure a PDF and a PNG."
    )
    document.codebook()
