"""How many people and agents decided in each session."""

import pandas as pd

from coordlab.play.columns import AGENT, HUMAN, TAKEOVER


def who_decided(decisions: pd.DataFrame) -> pd.DataFrame:
    """For each session, its people, agents and takeovers, and the moves of each."""
    moves = pd.DataFrame(
        {f"{source}_moves": decisions["source"] == source for source in (HUMAN, AGENT, TAKEOVER)}
    )
    seats = moves.groupby([decisions["session"], decisions["participant"]]).sum()
    held = (seats > 0).set_axis(["people", "agents", "taken_over"], axis=1)
    sessions = decisions.groupby("session")[["seed"]].first()
    games = decisions[["session", "design"]].drop_duplicates().astype({"design": str})
    sessions["design"] = games.sort_values("design").groupby("session")["design"].agg("; ".join)
    return sessions.join(held.join(seats).groupby("session").sum()).reset_index()
