"""Rewrite the figures of docs/replication.md.

Usage: python -m tests.replication.refresh_docs PAIRS.csv
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from agents.evolutionary import Evolutionary
from agents.fictitious import Fictitious
from agents.pattern import Pattern
from coordlab.loading.designs import spell
from coordlab.replication.report import readable, tally
from tests.support.doc_figures import MACHINE, markdown, rewrite, timed

CHOSEN = {
    Pattern: ("moving_start", "on_progress", "on_failure", "longest"),
    Fictitious: ("random_ties",),
    Evolutionary: ("spread",),
}


def blocks(folder, recorded):
    def replicated(seed):
        options = ["--out", seed, "--seed", seed, "--recorded", recorded]
        _, took = timed(folder, "replicate", *options, NUMBA_CACHE_DIR=str(folder / "compiled"))
        claims = pd.read_csv(folder / str(seed) / "claims.csv", dtype={"paper": str})
        return claims.merge(pd.read_csv(folder / str(seed) / "claim_kinds.csv")), took

    (other, first), (claims, later) = replicated(2), replicated(1)
    yield (
        "time",
        f"On {MACHINE} it takes {later}.\nA first run, which also compiles the learners, takes "
        f"{first}.",
    )
    changed = other[other["verdict"] != claims["verdict"]]
    changes = "".join(f"\n- {row.claim}: {row.verdict}" for row in changed.itertuples())
    counts = "".join(f"- {line}\n" for line in tally(claims))
    yield "tally", f"{counts}\nVerdicts that seed 2 changes: {len(changed)}.\n{changes}".strip()
    parts = claims["claim"].str.partition(", ")
    for paper, rows in claims.assign(claim=parts[2]).groupby(parts[0]):
        yield paper, markdown(readable(rows))
    for name in ("clear_rises", "readings_pattern", "readings_rivals", "readings_em"):
        yield name, markdown(pd.read_csv(folder / "1" / "tables" / f"{name}.csv"))
    constants = [
        (f"`{kind.name}`", ", ".join(f"`{key}={spell(getattr(kind(), key))}`" for key in keys))
        for kind, keys in CHOSEN.items()
    ]
    yield "constants", markdown(pd.DataFrame(constants, columns=["Learner", "Constants"]))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        rewrite("replication.md", dict(blocks(Path(scratch), Path(sys.argv[1]).resolve())))
