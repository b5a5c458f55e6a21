"""For the scripts that rewrite the measured parts of a page in docs/."""

import os
import platform
import re
import time
from pathlib import Path

from coordlab.output.page import number
from tests.support.commands import run

DOCS = Path(__file__).parents[2] / "docs"
MACHINE = f"{os.cpu_count()} {platform.machine()} cores"


def timed(folder, *arguments, **variables):
    """What a `coordlab` command printed, and how long it took, in words."""
    before, start = os.times(), time.perf_counter()
    printed = run(folder, "coordlab", *arguments, **variables).stdout
    wall, after = time.perf_counter() - start, os.times()
    cpu = sum(after[2:4]) - sum(before[2:4])
    return printed, f"{wall:.0f} s ({cpu:.0f} s of CPU)"


def markdown(table):
    rows = [table.columns, ["---"] * table.shape[1], *table.itertuples(index=False)]
    cells = [[number(c) if isinstance(c, float) else str(c) for c in row] for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def rewrite(page, blocks):
    """Put each block between `<!-- its name -->` and the next `<!-- end -->`."""
    text = (DOCS / page).read_text("utf-8")
    for name, block in blocks.items():
        start = f"<!-- {name} -->"
        old = re.search(f"(?s){re.escape(start)}.*?(?=<!-- end -->)", text)
        text = f"{text[: old.start()]}{start}\n\n{block}\n\n{text[old.end() :]}"
    (DOCS / page).write_text(text, "utf-8")
