"""What was read, who decided, and what was left out."""

from pathlib import Path

import pandas as pd

from coordlab.analysis import who_decided
from coordlab.play.columns import HUMAN
from coordlab.reading import Reading
from coordlab.report.document import Document
from coordlab.report.words import count, some_of


def add_account(document: Document, reading: Reading) -> list[str]:
    """Add the section. Returns its summary, as lines for a terminal."""
    page, decisions = document.page, reading.decisions
    sessions = who_decided(decisions)
    gist = who_took_part(sessions)
    # A report is passed on to others, who should not see the folders on its author's computer.
    paths = sorted(reading.files["file"].unique())
    short = {path: Path(path).name for path in paths}
    if len(set(short.values())) < len(paths):
        short = {path: f"{name} ({place})" for place, (path, name) in enumerate(short.items(), 1)}
    # Sorted, so that the order in which the files were given changes nothing.
    files = reading.files.replace({"file": short}).sort_values("file")
    left_out, notes = _left_out(reading.left_out.replace({"file": short})), sorted(reading.notes)
    reasons = left_out[left_out["rows"] > 0].groupby("reason")["rows"].sum()
    omitted = [f"Left out {count(rows, 'row')}. {reason}." for reason, rows in reasons.items()]

    page.heading("What was read")
    page.text(" ".join([gist, *(omitted or ["No row was left out."])]))
    if notes:
        page.bullets(notes)
    with page.folded("Files, sessions and learners"):
        if len(reading.files):
            document.table("files", files, "The files.")
        add = document.table if len(left_out) else document.save
        add("left_out", left_out, "Rows that were left out.")
        document.table("sessions", sessions, "Who decided in each session.")
        if len(agents := decisions.loc[decisions["source"] != HUMAN, ["agent", "source"]]):
            learners = (
                agents.astype(str).groupby(["agent", "source"]).size().reset_index(name="moves")
            )
            document.table("learners", learners, "The learners that moved.")
    return [gist, *omitted, *notes]


def who_took_part(sessions: pd.DataFrame) -> str:
    """A table of `who_decided` in words."""
    total = sessions.drop(columns=["session", "seed", "design"]).sum()
    absent = count(total["taken_over"], "absent person", "absent people")
    return (
        f"{count(len(sessions), 'session')} with {count(total['people'], 'person', 'people')} and "
        f"{count(total['agents'], 'agent')}. People made {count(total['human_moves'], 'move')}, "
        f"agents made {total['agent_moves']:,}, and takeovers made {total['takeover_moves']:,}"
    ) + (f" for {absent}." if total["taken_over"] else ".")


def _left_out(rows: pd.DataFrame) -> pd.DataFrame:
    reasons = rows.groupby(["file", "reason"])
    return reasons.agg(sessions=("session", some_of), rows=("rows", "sum")).reset_index()
