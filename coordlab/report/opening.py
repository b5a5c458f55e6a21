"""The first section: what was read, who decided, and what was left out."""

from pathlib import Path

import pandas as pd

from coordlab.analysis import who_decided
from coordlab.columns import HUMAN
from coordlab.reading import Reading
from coordlab.report.document import Document

_NAMED = 8  # sessions, for each reason


def count(number: int, one: str, several: str = "") -> str:
    return f"{number:,} {one if number == 1 else several or one + 's'}"


def add_opening(document: Document, reading: Reading) -> list[str]:
    """Returns its gist, in lines for a terminal."""
    page, decisions = document.page, reading.decisions
    sessions = who_decided(decisions)
    total = sessions.drop(columns=["session", "seed", "design"]).sum()
    gist = (
        f"{count(len(sessions), 'session')} with {count(total['people'], 'person', 'people')} and "
        f"{count(total['agents'], 'agent')}. People made {count(total['human_moves'], 'move')}, "
        f"agents made {total['agent_moves']:,}, and takeovers made {total['takeover_moves']:,}"
        + f" for {count(total['taken_over'], 'absent person', 'absent people')}"
        * bool(total["taken_over"])
        + "."
    )
    page.heading("What was read")
    page.text(gist)
    if not total["people"]:
        page.notice("No person decided anything in these data. Every result is about agents.")
    for note in reading.notes:
        page.notice(note)

    # A report travels, and a full path says more about its author's computer than it need.
    paths = reading.files["file"].unique()
    short = {path: Path(path).name for path in paths}
    if len(set(short.values())) < len(paths):
        short = {path: f"{name} ({place})" for place, (path, name) in enumerate(short.items(), 1)}
    if len(reading.files):
        document.table("files", reading.files.replace({"file": short}), "The files.")
    left_out = _left_out(reading.left_out.replace({"file": short}))
    if left_out.empty:
        page.text("No row was left out: there are no demo sessions, unplayed rows or repeats.")
        document.save("left_out", left_out, "Rows that were left out.")
    else:
        document.table("left_out", left_out, "Rows that were left out.")
    if len(sessions) <= 10:
        document.table("sessions", sessions, "Who decided in each session.")
    else:
        with page.folded(f"Who decided in each of the {len(sessions):,} sessions"):
            document.table("sessions", sessions, "Who decided in each session.")
    if len(agents := decisions.loc[decisions["source"] != HUMAN, ["agent", "source"]]):
        learners = agents.groupby(["agent", "source"]).size().reset_index(name="moves")
        document.table("learners", learners, "The learners that moved.")
    reasons = left_out.groupby("reason")["rows"].sum()
    omitted = [f"Left out {count(rows, 'row')}. {reason}." for reason, rows in reasons.items()]
    return [gist, *omitted, *reading.notes]


def _left_out(rows: pd.DataFrame) -> pd.DataFrame:
    def some(names: pd.Series) -> str:
        more = f" and {len(names) - _NAMED:,} more" * (len(names) > _NAMED)
        return ", ".join(names.head(_NAMED)) + more

    reasons = rows.groupby(["file", "reason"], sort=False)
    return reasons.agg(sessions=("session", some), rows=("rows", "sum")).reset_index()
