"""Rewrite the tables of docs/replication.md from the folder that `coordlab replicate` wrote.

Usage: python tests/replication/refresh_docs.py DIR
"""

import re
import sys
from pathlib import Path

import pandas as pd

from coordlab.output.page import number
from coordlab.replication.report import readable, tally

DOCS = Path(__file__).parents[2] / "docs" / "replication.md"


def markdown(table):
    rows = [table.columns, ["---"] * table.shape[1], *table.itertuples(index=False)]
    cells = [[number(cell) if isinstance(cell, float) else cell for cell in row] for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def blocks(folder):
    claims = pd.read_csv(folder / "claims.csv", dtype={"paper": str})
    yield "tally", tally(claims)
    parts = claims["claim"].str.partition(", ")
    for paper, rows in claims.assign(claim=parts[2]).groupby(parts[0]):
        yield paper, markdown(readable(rows))
    for path in (folder / "tables").glob("readings_*.csv"):
        yield path.stem, markdown(pd.read_csv(path))


if __name__ == "__main__":
    text = DOCS.read_text("utf-8")
    for name, block in blocks(Path(sys.argv[1])):
        start = f"<!-- {name} -->"
        text = re.sub(f"(?s){start}.*?<!-- end -->", f"{start}\n\n{block}\n\n<!-- end -->", text)
    DOCS.write_text(text, "utf-8")
