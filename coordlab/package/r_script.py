"""check.R, and the columns of decisions.csv that tell it which rows the main table rests on."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from coordlab.analysis.measure import FIRST, Measure
from coordlab.package.r_terms import in_r
from coordlab.report.comparison import Comparison

MEANINGS = {
    "table_column": "The row's column in the main table, from 1; empty if the table omits the row",
    "table_unit": "The independent unit, from 1, by which errors are clustered",
    "table_group": "The group over the block, from 1; a unit's redrawn groups count as one",
    "table_move_counts": "1 if the move enters the outcomes; 0 for an agent's move among people",
    "table_group_counts": "1 if what the group made together enters the outcomes",
    "table_rounds": "The length of the block, from whose end the last rounds are counted",
}
_TEMPLATE = Path(__file__).with_name("templates") / "check.R"


class Script(NamedTuple):
    text: str
    outcomes: list[str]
    columns: pd.DataFrame  # to stand beside the decisions, with their index
    meanings: dict[str, str]


def r_script(comparison: Comparison) -> Script:
    """The script covers the outcomes with which the report leads."""
    names = [name for name in comparison.leading if name in comparison.outcomes]
    lines, meanings, given = [], dict(MEANINGS), []
    for name in names:
        label = re.sub(r"\s+", " ", comparison.outcomes[name].label)
        lines.append(f"  # {label} ({comparison.outcomes[name].when})")
        if not (expression := _expression(comparison, name)):
            given.append(name)
            meanings[f"table_{name}"] = f"The outcome {name} of the row's table_group"
            lines[-1] += ". coordlab worked out each group's value."
            expression = f"`table_{name}`"
        lines.append(f"  {_text(name)} = {expression},")
    blanks = {
        "COLUMNS": ", ".join(map(_text, comparison.columns)),
        "OUTCOMES": "\n".join(lines).removesuffix(","),
        "TESTED": str(comparison.factor == "treatment").upper(),
    }
    text = re.sub(r"@([A-Z]+)@", lambda blank: blanks[blank[1]], _TEMPLATE.read_text("utf-8"))
    return Script(text, names, _columns(comparison, given), meanings)


def _expression(comparison: Comparison, name: str) -> str | None:
    """It is None unless one expression gives the outcome in all the arms."""
    formula = comparison.scope.analysis.measures.get(name)
    found = set()
    for arm in comparison.arms:
        if name not in arm.measures:
            return None
        call = in_r(arm.measures[name], arm.block.game, formula)
        found.add(call and f"{call[:-1]}{_window(arm.measures[name])})")
    return found.pop() if len(found) == 1 else None


def _window(measure: Measure) -> str:
    if measure.window is None:
        return ""
    if measure.end == FIRST:
        return f", round <= {measure.window}"
    return f", round > table_rounds - {measure.window}"


def _columns(comparison: Comparison, given: list[str]) -> pd.DataFrame:
    tables, groups_so_far = [], 0
    for place, arm in enumerate(comparison.arms):
        for rounds in arm.rounds:
            by_cost = np.searchsorted(arm.costs, rounds.cost)
            by_entry = {
                "table_column": 1 + (by_cost if comparison.factor == "cost" else place),
                "table_unit": 1 + rounds.unit,
                "table_group": 1 + groups_so_far + rounds.lasting,
                "table_group_counts": rounds.has_joint_outcome,
                "table_rounds": rounds.length,
            }
            for name in (name for name in given if name in arm.measures):
                mean, weight = arm.measures[name].by_group(rounds)
                by_entry[f"table_{name}"] = np.where(weight > 0, mean, np.nan)[rounds.lasting]
            table = pd.DataFrame(by_entry).iloc[np.arange(len(rounds)).repeat(rounds.sizes)]
            table = table.set_axis(rounds.moves.decisions.index[rounds.table_rows])
            tables.append(table.assign(table_move_counts=rounds.counts))
            groups_so_far += len(rounds.first_entries)
    columns = [*MEANINGS, *(f"table_{name}" for name in given)]
    joined = pd.concat(tables) if tables else pd.DataFrame()
    return joined.reindex(columns=columns).astype(dict.fromkeys(MEANINGS, "Int64"))


def _text(text: str) -> str:
    """A string in R, in which no letter of a user's can be taken for code."""
    return '"' + re.sub(r"[^\w ,.=()-]", lambda c: f"\\U{{{ord(c[0]):x}}}", text, flags=re.A) + '"'
