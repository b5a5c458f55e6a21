"""Whether treatments lose different shares of their people, from the flow table."""

from typing import cast

import numpy as np
import pandas as pd

from agents.kernels import Ints
from coordlab.analysis.significance import holm

SHUFFLES = 20_000
_SEED = 1
_BEFORE = "left_reading + left_waiting + unmatched"

# Who was lost at each stage, and of how many. Those whose fate is still open are in neither.
# When one member leaves, others often follow, so the last stage counts groups.
STAGES = {
    "overall": (f"{_BEFORE} + left_playing", "arrived - not_started - playing"),
    "before the start": (_BEFORE, "arrived - not_started"),
    "during play": ("groups_started - groups_finished", "groups_started"),
}


def attrition(flow: pd.DataFrame) -> pd.DataFrame:
    """A row for each stage and treatment. `p` tests all the treatments together."""
    tables, within = [], are_dealt(flow)
    for stage, (lost, of) in STAGES.items():
        counts = cast(pd.DataFrame, flow.eval(f"lost = {lost}\nof = {of}"))
        # The export does not tell a group that still plays from one that has lost a member.
        counts = counts[flow["playing"] == 0] if stage == "during play" else counts
        by_session = counts.assign(session=counts["session"] if within else "").pivot_table(
            ["lost", "of"], "session", "treatment", "sum", fill_value=0, observed=True
        )
        if len(counts):
            p = equal_shares(*(by_session[name].to_numpy(np.int64) for name in ("lost", "of")))
            totals = counts.groupby("treatment", observed=True)[["lost", "of"]].sum().reset_index()
            tables.append(totals.assign(stage=stage, share=totals["lost"] / totals["of"], p=p))
    table = pd.concat(tables, ignore_index=True)
    each_stage = table.groupby("stage")["p"].first()
    table["p_holm"] = table["stage"].map(pd.Series(holm(each_stage), each_stage.index))
    return table[["stage", "treatment", "lost", "of", "share", "p", "p_holm"]]


def are_dealt(flow: pd.DataFrame) -> bool:
    """Whether at least half of the people came to a session that had several treatments."""
    shared = flow.groupby("session", observed=True)["treatment"].transform("nunique") > 1
    return bool(2 * flow["arrived"][shared].sum() >= flow["arrived"].sum())


def equal_shares(lost: Ints, of: Ints) -> float:
    """The p for counts at [session, treatment], by shuffling who was lost within each session.

    The statistic is Pearson's, for each treatment's total. This is the Mantel-Haenszel test without
    its approximation, which is poor for the few leavers of a usual study.
    """
    shared = (of > 0).sum(axis=1) > 1
    if not shared.any():
        return np.nan
    lost, of, generator = lost[shared], of[shared], np.random.default_rng(_SEED)
    expected = (of * (lost.sum(axis=1) / of.sum(axis=1))[:, None]).sum(axis=0)
    shuffled = sum(
        generator.multivariate_hypergeometric(sizes, own.sum(), SHUFFLES)
        for own, sizes in zip(lost, of, strict=True)
    )
    totals = np.vstack([lost.sum(axis=0), shuffled])
    distance = ((totals - expected) ** 2 / np.maximum(of.sum(axis=0), 1)).sum(axis=1)
    return float(np.mean(distance >= distance[0] * (1 - 1e-9)))
