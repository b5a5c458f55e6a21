"""Reads the flow export, which counts what became of the people of each session and treatment."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from coordlab.play.columns import FLOW_COUNTS, FLOW_WAITS
from coordlab.reading.cells import refuse_any, require
from coordlab.reading.numbers import numbers
from coordlab.reading.totals import SUMMARY_WORDS
from coordlab.reading.words import flags, is_blank, names, words

_SUMS = {
    "arrived": ("left_reading", "left_waiting", "unmatched", "not_started", "started"),
    "started": ("left_playing", "playing", "finished"),
}


def is_flow(table: pd.DataFrame) -> bool:
    return len(set(FLOW_COUNTS).intersection(table.columns)) > len(FLOW_COUNTS) / 2


def read_flow(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of real sessions, checked."""
    require(table, ["session", *FLOW_COUNTS, *FLOW_WAITS])
    is_total = is_blank(table["session"]) | table["session"].str.contains(SUMMARY_WORDS)
    table = table[~is_total & (flags(table, "demo").astype(str) != "1")]
    flow = pd.DataFrame(
        {"session": words(table, "session"), "treatment": names(table, "treatment")}
    ).astype(str)
    for name in FLOW_COUNTS:
        counts = numbers(table, name)
        cause = f"{name} is a count, so it should be a whole number from 0."
        refuse_any(table, (counts < 0) | (counts % 1 > 0), cause)
        flow[name] = counts.astype(np.int64)
    for total, parts in _SUMS.items():
        wrong = flow[total] != flow[list(parts)].sum(axis=1)
        refuse_any(table, wrong, f"{total} is not the sum of {', '.join(parts)}.")
    too_many = flow[["groups_finished", "groups_with_agents"]].max(axis=1) > flow["groups_started"]
    refuse_any(table, too_many, "groups_started is less than a part of it.")
    return flow.assign(**{name: numbers(table, name, blank_ok=True) for name in FLOW_WAITS})


def joined_flow(tables: Sequence[pd.DataFrame], treatments: Sequence[str]) -> pd.DataFrame:
    """Of two downloads of a session, the later is kept. `treatments` come first, in their order."""
    if not any(map(len, tables)):
        return pd.DataFrame()
    flow = pd.concat([table for table in tables if len(table)], ignore_index=True)
    spelt = {name.casefold(): name for name in (*sorted(flow["treatment"]), *treatments)}
    named = flow["treatment"].str.casefold().map(spelt)
    order = [name for name in dict.fromkeys([*treatments, *sorted(named)]) if name in set(named)]
    flow = flow.assign(treatment=pd.Categorical(named, order), length=flow["session"].str.len())
    flow = flow.assign(settled=-flow["not_started"] - flow["playing"])
    progress = ["arrived", "started", "finished", "settled", *FLOW_WAITS]
    flow = flow.sort_values(["length", "session", "treatment", *progress])
    latest = flow.drop_duplicates(["session", "treatment"], keep="last", ignore_index=True)
    return latest.drop(columns=["length", "settled"])
