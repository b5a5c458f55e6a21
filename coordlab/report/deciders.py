"""People and each kind of agent side by side, by the same measures."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from coordlab.analysis.deciders import deciders
from coordlab.analysis.measures import leading
from coordlab.analysis.moves import Mask
from coordlab.analysis.rounds import Rounds
from coordlab.analysis.rules import has_costs
from coordlab.analysis.treatments import treatment_means
from coordlab.report.arms import Arm, Cast, groups_of
from coordlab.report.cells import means_with_errors
from coordlab.report.codebook import OVER_UNITS
from coordlab.report.comparison import comparable
from coordlab.report.course_figures import Line, by_round, panels_of
from coordlab.report.document import Document
from coordlab.report.naming import slug

MOST_DECIDERS = 20  # in one arm
_COLUMNS = ["outcome", "treatment", "cost", "decider", "units", "mean", "se"]


def add_deciders(document: Document, arms: list[Arm]) -> None:
    """Add a figure and a table for each game that had more than one decider."""
    page = document.page
    tables: list[pd.DataFrame] = []
    taken: set[str] = set()
    for family in comparable([arm for arm in arms if arm.all_rounds]):
        whose = {arm: [deciders(each.moves.decisions) for each in arm.all_rounds] for arm in family}
        names = {name for each in whose.values() for masks in each for name in masks}
        if len(names) < 2:
            continue
        if not tables:
            has_people = any(arm.cast != Cast.AGENTS for arm in arms)
            page.heading("People and agents side by side" if has_people else "Each agent")
            page.text(
                "Each row counts one decider's own moves. What a group makes together comes from "
                "the groups in which that decider made every move. Moves that a learner made for "
                "an absent person (takeover) or for a model that failed to answer (fallback) have "
                "rows of their own. Deciders who met reacted to each other, so there is no test."
            )
        suffix = f"_{slug(family[0].label, taken)}" if tables else ""
        labels = list(dict.fromkeys(arm.label for arm in family))
        lines, rows = [], []
        # A learner may have played both beside people and in sessions of agents alone.
        for arm in sorted(family, key=lambda arm: labels.index(arm.label)):
            cast = "" if arm.cast == family[0].cast else arm.name.removeprefix(arm.label)
            for name, designs in _own_rounds(arm, whose[arm]).items():
                decider = name + cast
                title = f"{arm.label}: {decider}" if len(labels) > 1 else decider
                lines.append(Line(title, arm, [designs]))
                rows += [means.assign(decider=decider) for means in _means(arm, designs)]
        figure, caption, _ = by_round(lines, panels_of(lines, leading(family[0].measures)))
        averaged = " Costs are averaged." if any(len(arm.costs) > 1 for arm in family) else ""
        document.figure(f"deciders{suffix}_by_round", figure, caption + averaged)
        tables.append(pd.concat(rows, ignore_index=True)[_COLUMNS])
        measures = {name: (m, arm) for arm in reversed(family) for name, m in arm.measures.items()}
        windows: dict[str, list[str]] = {}
        for measure, arm in measures.values():
            windows.setdefault(arm.scope.when(measure), []).append(measure.noun)
        note = "Means over independent units, with standard errors in brackets."
        note += "".join(
            f" {when.capitalize()}: {', '.join(each)}." for when, each in windows.items()
        )
        if len(names) > MOST_DECIDERS:
            note += f" Only the {MOST_DECIDERS} deciders with most moves in a treatment are shown."
        headings = {name: measure.label for name, (measure, _) in measures.items()}
        document.paper_table(f"deciders{suffix}", _side_by_side(tables[-1], headings), note)
    if tables:
        document.save(
            "deciders", pd.concat(tables), "Outcomes by decider.", OVER_UNITS, latex=False
        )


def _own_rounds(arm: Arm, whose: list[dict[str, Mask]]) -> dict[str, list[Rounds]]:
    """For each decider, the arm's rounds with only that decider's moves counting."""
    found: dict[str, list[Rounds]] = {}
    for rounds, masks in zip(arm.all_rounds, whose, strict=True):
        for name, mask in masks.items():
            if (own := rounds.counting(mask)).counts.any():
                found.setdefault(name, []).append(own)
    moves = Counter({name: sum(each.counts.sum() for each in found[name]) for name in found})
    busiest = dict(moves.most_common(MOST_DECIDERS))
    return {name: designs for name, designs in found.items() if name in busiest}


def _means(arm: Arm, designs: list[Rounds]) -> Iterator[pd.DataFrame]:
    for name, measure in arm.measures.items():
        groups = groups_of(designs, measure).sort_values("cost", kind="stable")
        if len(means := treatment_means(groups.assign(treatment=groups["cost"]))):
            cost = means["treatment"] if has_costs(arm.block) else np.nan
            yield means.assign(outcome=name, cost=cost, treatment=arm.label)


def _side_by_side(table: pd.DataFrame, labels: dict[str, str]) -> pd.DataFrame:
    keys = [key for key in ("treatment", "cost") if table[key].nunique() > 1] + ["decider"]
    order = {key: pd.factorize(table[key], sort=key == "cost")[0] for key in keys}
    table = table.assign(row=table.groupby(list(order.values())).ngroup())
    rows = table.groupby("row")
    cells = rows[keys].first().rename(columns=str.capitalize)
    if "cost" in keys:
        cells["Cost"] = cells["Cost"].map("{:g}".format)
    fewest, most = rows["units"].min().map("{:,}".format), rows["units"].max().map("{:,}".format)
    cells["Units"] = most.where(fewest == most, fewest + "–" + most)
    for name, own in table.groupby("outcome", sort=False):
        own = own.drop_duplicates("row").set_index("row").reindex(cells.index)
        cells[labels[str(name)]] = means_with_errors(own["mean"].to_numpy(), own["se"].to_numpy())
    return cells
