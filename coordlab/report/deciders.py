"""People and each kind of agent side by side, by the same measures."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from agents.games import ORDER_STATISTIC
from coordlab.analysis.deciders import deciders
from coordlab.analysis.rounds import Mask, Rounds
from coordlab.analysis.treatments import treatment_means
from coordlab.report.cells import means_with_errors
from coordlab.report.course_figures import Line, by_round
from coordlab.report.document import Document
from coordlab.report.parts import Part, comparable, slug
from coordlab.report.study import label, leading

MOST_DECIDERS = 20  # in a part
_COLUMNS = ["outcome", "treatment", "cost", "decider", "units", "mean", "se"]


def add_deciders(document: Document, parts: list[Part]) -> None:
    """For each game in which there is more than one decider."""
    page = document.page
    tables: list[pd.DataFrame] = []
    taken: set[str] = set()
    for family in comparable(parts):
        whose = {part: [deciders(rows) for _, rows in part.tables] for part in family}
        names = {name for each in whose.values() for table in each for name in table}
        if len(names) < 2:
            continue
        found = [(part, *each) for part in family for each in _of(part, whose[part]).items()]
        if not found:
            continue
        if not tables:
            page.heading("People and agents side by side" if parts[0].has_people else "Each agent")
            page.text(
                "Each row counts one decider's own moves. What a group makes together comes from "
                "the groups in which that decider made every move. Moves that a learner made for "
                "an absent person (takeover) or for a model that failed to answer (fallback) have "
                "rows of their own. Deciders who met reacted to each other, so there is no test."
            )
        suffix = f"_{slug(family[0].label, taken)}" if tables else ""
        # A learner may have played both beside people and in sessions of agents alone.
        found.sort(key=lambda each: [part.label for part in family].index(each[0].label))
        lines, rows = [], []
        for part, name, designs in found:
            decider = name if part.has_people == family[0].has_people else f"{name} (agents only)"
            several = len({each.label for each in family}) > 1
            lines.append(Line(f"{part.label}: {decider}" if several else decider, part, [designs]))
            rows += [row | {"decider": decider} for row in _means(part, designs)]
        figure, caption = by_round(lines, leading(family[0].measures))
        averaged = " Costs are averaged." if any(len(part.costs) > 1 for part in family) else ""
        document.figure(f"deciders{suffix}_by_round", figure, caption + averaged)
        tables.append(pd.DataFrame(rows, columns=_COLUMNS))
        labels = {name: label(part, name) for part in family for name in part.measures}
        note = "Means over independent units, with standard errors in brackets."
        if len(names) > MOST_DECIDERS:
            note += f" Only the {MOST_DECIDERS} deciders with most moves in a treatment are shown."
        document.paper_table(f"deciders{suffix}", _side_by_side(tables[-1], labels), note)
    if tables:
        meanings = {"mean": "The mean of the units' means", "se": "Its standard error over units"}
        document.save("deciders", pd.concat(tables), "Outcomes by decider.", meanings, latex=False)


def _of(part: Part, whose: list[dict[str, Mask]]) -> dict[str, list[Rounds]]:
    """Each decider's view of the part, from its rows in each of the part's tables."""
    found: dict[str, list[Rounds]] = {}
    for (design, rows), masks in zip(part.tables, whose, strict=True):
        rounds = Rounds(rows, design, part.block)
        for name, mask in masks.items():
            if (own := rounds.counting(mask)).counts.any():
                found.setdefault(name, []).append(own)
    moves = Counter({name: sum(each.counts.sum() for each in found[name]) for name in found})
    busiest = dict(moves.most_common(MOST_DECIDERS))
    return {name: designs for name, designs in found.items() if name in busiest}


def _means(part: Part, designs: list[Rounds]) -> Iterator[dict[Any, Any]]:
    for name, measure in part.measures.items():
        groups = part.outcome(measure, designs)
        for row in treatment_means(groups.assign(treatment=groups["cost"])).to_dict("records"):
            cost = row["treatment"] if part.design.form == ORDER_STATISTIC else np.nan
            yield row | {"outcome": name, "treatment": part.label, "cost": cost}


def _side_by_side(table: pd.DataFrame, labels: dict[str, str]) -> pd.DataFrame:
    keys = [key for key in ("treatment", "cost") if table[key].nunique() > 1] + ["decider"]
    order = {key: pd.factorize(table[key], sort=key == "cost")[0] for key in keys}
    table = table.assign(row=table.groupby(list(order.values())).ngroup())
    rows = table.groupby("row")
    cells = rows[keys].first().rename(columns=str.capitalize)
    if "cost" in keys:
        cells["Cost"] = cells["Cost"].map("{:g}".format)
    cells["Units"] = rows["units"].max().map("{:,}".format)
    for name, own in table.groupby("outcome", sort=False):
        own = own.drop_duplicates("row").set_index("row").reindex(cells.index)
        cells[labels[str(name)]] = means_with_errors(own["mean"].to_numpy(), own["se"].to_numpy())
    return cells
