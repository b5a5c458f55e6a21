"""The means and spreads of people's groups in published studies, measured as a report does."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from coordlab.analysis.outcomes import group_outcomes
from coordlab.analysis.scope import Scope
from coordlab.fitting.calibration.corpus import AVOYAN_RAMOS, decisions_in, van_huyck_decisions
from coordlab.fitting.evidence import design_of
from coordlab.reading import read_decisions

Settings = dict[str, Any]


def peoples_outcomes(data: Path) -> list[dict[str, Any]]:
    """For each design, the mean and standard deviation of its groups, by outcome."""
    found = []
    for source, settings, table in _studies(data):
        sessions = (_of_groups(own, settings) for _, own in table.groupby("session"))
        groups = pd.concat(sessions).dropna(axis=1, how="all")
        outcomes = {name: [own.mean(), own.std()] for name, own in groups.items()}
        source = source.format(len(groups))
        found.append(
            {"source": source, "groups": len(groups), "settings": settings, "outcomes": outcomes}
        )
    return found


def _studies(data: Path) -> Iterator[tuple[str, Settings, pd.DataFrame]]:
    """Each has its name, with a place for the number of groups."""
    sixes = {"preset": "van_huyck", "group_size": 6, "costs": 0.04, "constant": 0.18}
    source = f"{AVOYAN_RAMOS} ({{}} groups in each treatment)"
    yield source, sixes, decisions_in(data / "avoyan_ramos_2023.csv")
    talk = decisions_in(data / "avoyan_ramos_2023_cheap_talk.csv")
    yield source, sixes | {"messages": "intent"}, talk
    source = "Van Huyck, Battalio and Beil 1990 ({} groups)"
    yield source, {"preset": "van_huyck"}, van_huyck_decisions(data)
    battles = decisions_in(data / "hawkins_goldstone_2016.csv")
    for rounds, remark in ((30, ", 30 rounds of 60"), (60, "")):
        source = f"Hawkins and Goldstone 2016 ({{}} pairs{remark})"
        settings = {"preset": "battle_of_sexes", "rounds": rounds}
        yield source, settings, battles[battles["round"] <= rounds]
    chicken = decisions_in(data / "friedman_2022_chicken.csv")
    yield "Friedman et al. 2022 ({} pairs)", {"preset": "chicken"}, chicken
    volunteers = decisions_in(data / "goeree_holt_smith_2017.csv")
    for size in (2, 6):
        source = "Goeree, Holt and Smith 2017 ({} sessions at each group size)"
        table = volunteers[volunteers["treatment"] == f"size_{size}"]
        yield source, {"preset": "volunteer", "group_size": size}, table


def _of_groups(session: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """One session's groups, with a column for each outcome."""
    size, people = session["seat"].max(), session["participant"].nunique()
    own = {"group_size": size, "participants": people - people % size}
    design = design_of(settings | own | {"blocks": session["block"].max()})
    with TemporaryDirectory() as folder:
        session.to_csv(file := Path(folder, "session.csv"), index=False)
        decisions = read_decisions(file, design).decisions
    scope = Scope.of([design], None)
    rounds = scope.rounds(decisions, design)
    by_outcome = {
        name: group_outcomes(rounds, measure).set_index(["block", "group"])["mean"]
        for name, measure in scope.measures(design).items()
    }
    return pd.DataFrame(by_outcome)
