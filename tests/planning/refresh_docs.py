"""Rewrite the figures of docs/plan.md. Usage: python -m tests.planning.refresh_docs"""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from tests.support.doc_figures import MACHINE, markdown, rewrite, timed

EXAMPLE = "plan min_effort --outcome payoff --costs 950,990 --out pilot"
SIZES = (1, 3, 5, 10)


def blocks(folder):
    def planned(options, **variables):
        command = f"{EXAMPLE} {options}".split()
        printed, took = timed(folder, *command, **variables)
        transcript = f"```text\n$ coordlab {' '.join(command)}\n{printed}```"
        return transcript, took, pd.read_csv(folder / "pilot" / "power.csv", index_col="sessions")

    cache = {"NUMBA_CACHE_DIR": str(folder / "compiled")}
    agents, first, _ = planned("", **cache)
    people, later, power = planned("--effect 90", **cache)
    *_, null = planned("--effect 0", **cache)
    rows = [
        [name, *(f"{table.loc[size, 'power']:.1%}" for size in SIZES)]
        for name, table in {"90": power, "0": null}.items()
    ]
    return {
        "agents": agents,
        "people": people,
        "power": markdown(pd.DataFrame(rows, columns=["True difference", *SIZES])),
        "time": f"On {MACHINE}, the example takes {later}.\nA first run, which also compiles the "
        f"learners, takes {first}.",
    }


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        rewrite("plan.md", blocks(Path(scratch)))
