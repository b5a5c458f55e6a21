"""What became of the people who arrived, and whether attrition differs between treatments."""

import pandas as pd

from coordlab.analysis.attrition import SHUFFLES, are_dealt, attrition
from coordlab.analysis.significance import LEVEL
from coordlab.play.columns import FLOW_COUNTS, FLOW_MEANINGS
from coordlab.reading import Reading
from coordlab.report.document import Document
from coordlab.report.words import count, listed, p_in_words, some_of

_ROWS = {
    "arrived": "Took a seat",
    "left_reading": "Left while reading",
    "left_waiting": "Left while waiting",
    "unmatched": "Got no group",
    "not_started": "Had not started yet",
    "started": "Started",
    "left_playing": "Left during play",
    "playing": "Were still playing",
    "finished": "Finished",
    "groups_started": "Groups that started",
    "groups_with_agents": "Groups that started with an agent",
    "groups_finished": "Groups that finished with all their people",
    "mean_wait": "Mean wait (seconds)",
    "longest_wait": "Longest wait (seconds)",
}
_STILL_OPEN = ["not_started", "playing"]
_ATTRITION = {
    "stage": "When people were lost: overall, before the start, or during play",
    "lost": "People who did not finish, or did not start; during play, groups that lost a person",
    "of": "The people, or the groups, that could have been lost at that stage",
    "share": "lost divided by of",
    "p": "The p of the test that all the treatments lose the same share at that stage",
    "p_holm": "p after Holm's adjustment for the stages",
}


class FlowSection:
    def __init__(self, reading: Reading) -> None:
        self._flow, self._sessions = reading.flow, reading.decisions["session"]
        self._totals = _totals(reading.flow)
        is_tested = len(self._totals) > 1 and self._totals["arrived"].any()
        self._tests = attrition(reading.flow) if is_tested else None

    def _finding(self) -> str:
        totals, tests = self._totals, self._tests
        if tests is None:
            arrived, finished = totals[["arrived", "finished"]].sum()
            return f"Of {count(arrived, 'person', 'people')} who came, {finished:,} finished."
        overall = tests[(tests["stage"] == "overall") & (tests["of"] > 0)]
        if not overall["lost"].any():
            return "Nobody was lost in any treatment."
        shares = (f"{row.share:.0%} in {row.treatment}" for row in overall.itertuples())
        said = f"The share of people who did not finish was {listed(shares)}"
        return said + ("." if pd.isna(p := overall["p"].iloc[0]) else f" ({p_in_words(p)}).")

    def cautions(self) -> list[str]:
        said = []
        if self._tests is not None and len(clear := self._tests[self._tests["p_holm"] < LEVEL]):
            said.append(
                f"Attrition differs between the treatments ({listed(clear['stage'].unique())}; "
                f"Holm {p_in_words(clear['p_holm'].min())}). The people who stayed may then differ "
                "too, which could explain a difference in their play."
            )
        if lacking := set(map(str, self._sessions.unique())) - set(self._flow["session"]):
            said.append(f"The flow table lacks these sessions: {some_of(lacking)}.")
        if still := int(self._totals[_STILL_OPEN].to_numpy().sum()):
            said.append(
                f"{count(still, 'person was', 'people were')} still taking part when the flow "
                "table was downloaded. They count as neither lost nor finished."
            )
        return said

    def add(self, document: Document) -> str:
        """Add the section. Returns its finding, for a terminal."""
        totals, finding = self._totals, self._finding()
        document.page.heading("Arrivals and attrition")
        document.page.text(finding)
        caption = "What became of the people who took a seat, over all sessions."
        document.save("flow", totals, caption, FLOW_MEANINGS, latex=False)
        rows = [
            [label, *totals[name].map("{:,.0f}".format, na_action="ignore").fillna("")]
            for name, label in _ROWS.items()
            if name not in _STILL_OPEN or totals[name].any()
        ]
        headings = [name or "All" for name in totals["treatment"]]
        note = f"{caption} Waits are for the first round, among those who passed the quiz."
        document.paper_table("flow", pd.DataFrame(rows, columns=["", *headings]), note)
        if self._tests is not None:
            how = (
                "within each session"
                if are_dealt(self._flow)
                else "over all sessions, so a difference may come from the sessions themselves"
            )
            caption = (
                "Attrition by treatment. The last stage counts groups, since a group's members "
                f"often leave together. p comes from {SHUFFLES:,} shuffles of who was lost, {how}."
            )
            document.table("attrition", self._tests, caption, _ATTRITION)
        return finding


def _totals(flow: pd.DataFrame) -> pd.DataFrame:
    passed = (flow["arrived"] - flow["left_reading"]) * flow["mean_wait"].notna()
    arms = flow.assign(passed=passed, waited=passed * flow["mean_wait"]).groupby(
        "treatment", observed=True
    )
    return (
        arms[list(FLOW_COUNTS)]
        .sum()
        .assign(
            mean_wait=arms["waited"].sum() / arms["passed"].sum(),
            longest_wait=arms["longest_wait"].max(),
        )
        .reset_index()
    )
