"""Runs every study, and gathers what they found."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import pandas as pd

from coordlab.replication import (
    battle,
    costs,
    goeree_holt,
    group_size,
    opponents,
    readings,
    recorded,
    self_play,
)
from coordlab.replication.bench import Bench
from coordlab.replication.claims import Claim, Findings, claims_table

Pending = list[Future[Findings]]


@dataclass(frozen=True)
class Replication:
    seed: int
    claims_by_paper: dict[str, pd.DataFrame]
    tables: dict[str, pd.DataFrame]  # the numbers behind the figures
    recorded_note: str

    @property
    def claims(self) -> pd.DataFrame:
        """All claims. Each one's text starts with its paper's authors."""
        tables = [
            table.assign(claim=f"{paper}, " + table["claim"])
            for paper, table in self.claims_by_paper.items()
        ]
        return pd.concat(tables, ignore_index=True)


def replicate(
    recorded_play: pd.DataFrame | None = None,
    *,
    seed: int = 1,
    progress: Callable[[Pending], Iterable[Future[Findings]]] = iter,
) -> Replication:
    """Both papers' simulations. `recorded_play` is a decisions table of pairs of people."""
    bench = Bench(seed)
    games = [] if recorded_play is None else recorded.complete_games(recorded_play)
    papers: dict[str, list[Callable[[Bench], Findings]]] = {
        "Myung and Romero": [
            goeree_holt.study,
            group_size.study,
            battle.study,
            costs.study,
            costs.search,
            readings.rivals,
            *(partial(readings.pattern, reading=reading) for reading in readings.PATTERN),
        ],
        "Andalman and Kemp": [
            self_play.table_2,
            self_play.study,
            self_play.priors,
            opponents.alternator,
            opponents.stage_strategies,
            partial(recorded.study, games=games),
            *(partial(readings.em, reading=reading) for reading in readings.EM),
        ],
    }
    claims: dict[str, list[Claim]] = {paper: [] for paper in papers}
    tables = defaultdict(list)
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        pending = {pool.submit(study, bench): paper for paper in papers for study in papers[paper]}
        for future in progress(list(pending)):
            claims[pending[future]] += future.result().claims
            for name, table in future.result().tables.items():
                tables[name].append(table)
    finally:
        pool.shutdown(cancel_futures=True)
    return Replication(
        seed,
        {paper: claims_table(claims[paper]) for paper in papers},
        {name: pd.concat(pieces, ignore_index=True) for name, pieces in tables.items()},
        recorded.note(recorded_play, games),
    )
