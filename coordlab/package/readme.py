"""The package's README, in the order of the Social Science Data Editors' template."""

import io
import platform
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from coordlab.analysis import who_decided
from coordlab.package.anonymous import FEWEST_ALIKE
from coordlab.package.data_files import Table
from coordlab.reading import Reading
from coordlab.report.account import who_took_part
from coordlab.report.words import count, listed
from coordlab.scaffold.record import release

TO_FILL = "**TO FILL IN:**"
_WHOLE_SENTENCES = r".{40,}?\.(?= [A-Z“])"  # enough of a caption to know the table by
_OTHER_FILES = {
    "data/codebook.csv": "The meaning and the values of every column of the data",
    "design.toml": "The game, the treatments and the analysis plan, as coordlab reads them",
    "games/": "The code of the game",
    "materials/wording/": "The study's texts, such as its consent form and its survey",
    "materials/preview.html": "Every screen that the design shows to a participant",
    "materials/preregistration": "The preregistration",
    "run.py": "Makes `results/` from `data/`",
    "check.R": "Works out the main means and tests in R, without coordlab",
    "requirements.txt": "The version of every Python library",
    "vendor/": "coordlab, under the MIT licence. The wheel is a zip file of its source code.",
    "tables.sha256": "The checksum of each table, with which `run.py` compares its own",
    "results/report.html": "All results on one page, with their methods",
}


@dataclass(frozen=True)
class Contents:
    reading: Reading  # as it was before it was made anonymous
    tables: list[Table]
    files: Mapping[str, str | bytes]
    r_outcomes: list[str]
    withheld: dict[str, int]  # the people whose answers were replaced, by covariate
    gaps: list[str]  # what this study's author must add, besides what every author must


def readme(contents: Contents) -> str:
    sections = (_overview, _data, _files, _running, _results)
    return "\n\n".join(piece for section in sections for piece in section(contents)) + "\n"


def _overview(contents: Contents) -> Iterator[str]:
    yield "# Replication package"
    yield f"{TO_FILL} The paper's title, its authors, and an address for questions."
    yield (
        "This package holds the data and the materials of an experiment, and the code that makes "
        "every table and figure in `results/` from those data."
    )
    yield from (f"{TO_FILL} {_plain(gap)}" for gap in contents.gaps)


def _data(contents: Contents) -> Iterator[str]:
    reading = contents.reading
    yield "## Data and their origin"
    yield f"The data cover {who_took_part(who_decided(reading.decisions))}"
    yield f"{TO_FILL} Who collected the data, where and when, and how people were recruited."
    yield f"{TO_FILL} The ethics approval, and that participants agreed to this publication."
    yield f"{TO_FILL} That you have the right to publish the data, and under which licence."
    yield (
        "The data hold no names, labels, recruitment IDs, payments or chat. Sessions have been "
        "renamed, and a participant is a number within a session. Of the answers to a survey, only "
        "the covariates of the analysis plan are included."
    )
    for name, people in contents.withheld.items():
        yield (
            f"In the column {_plain(name)}, the words of {count(people, 'person', 'people')} are "
            f"replaced by “withheld” and a number, because fewer than {FEWEST_ALIKE} people gave "
            "them. The same words have the same number."
        )
    reasons = reading.left_out.groupby("reason")["rows"].sum()
    if reasons.any():
        yield "These rows of the original files are not in the data:"
        rows = [(reason, f"{rows:,}") for reason, rows in reasons.items() if rows]
        yield _table(["Reason", "Rows"], rows)
    else:
        yield "Every decision in the original files is included."


def _files(contents: Contents) -> Iterator[str]:
    rows = [
        (f"`{table.path}`, `.dta`", f"{table.about} ({count(len(table.rows), 'row')})")
        for table in contents.tables
    ]
    for start, about in _OTHER_FILES.items():
        if found := [name for name in contents.files if name.startswith(start)]:
            rows.append((f"`{start if start.endswith('/') else found[0]}`", about))
    yield "## Files"
    yield _table(["File", "Holds"], rows)
    yield "Each `.dta` file has the same data as the CSV file, with labels, for Stata 14 or later."


def _running(contents: Contents) -> Iterator[str]:
    python = ".".join(platform.python_version_tuple()[:2])
    yield "## Making the results again"
    yield (
        f"The results were made by coordlab {release()} with Python {platform.python_version()}, "
        f"on {platform.system()} ({platform.machine()}). With Python {python}, run these commands "
        "in this folder. On Windows, write `.venv\\Scripts\\python` for `.venv/bin/python`."
    )
    yield (
        "```text\npython -m venv .venv\n.venv/bin/python -m pip install -r requirements.txt\n"
        ".venv/bin/python run.py\n```"
    )
    yield (
        "Only the installation needs the internet. `run.py` replaces the files in `results/`, and "
        "says whether every table is the same to the byte. It usually takes less than a minute. "
        "Every test that draws random numbers has a fixed seed. Another kind of computer may round "
        "a last digit differently."
    )
    if contents.r_outcomes:
        yield (
            "`Rscript check.R` prints the means and the tests of "
            f"{listed(map(_plain, contents.r_outcomes))}, from `data/decisions.csv` and with base "
            "R alone. Where coordlab resamples a p, R's own may differ a little."
        )


def _results(contents: Contents) -> Iterator[str]:
    codebook = contents.files["results/codebook.csv"]
    assert isinstance(codebook, bytes)
    book = pd.read_csv(io.BytesIO(codebook), dtype=str)
    captions = book[book["column"].isna()].groupby(book["file"].str[:-4], sort=False)["meaning"]
    rows = []
    for stem, texts in captions:
        kinds = [k for k in ("tex", "csv", "pdf", "png") if f"results/{stem}.{k}" in contents.files]
        start = re.match(_WHOLE_SENTENCES, texts.iloc[-1], re.DOTALL)
        about = start[0] if start else texts.iloc[-1]
        rows.append((f"`{stem}.{'`, `.'.join(kinds)}`", _plain(about), ""))
    yield "## Tables and figures"
    yield (
        "`run.py` makes all of these files in `results/`. The paper's main table is "
        "`treatments.tex`. `results/codebook.csv` explains every column."
    )
    yield (
        f"{TO_FILL} The number that each table or figure has in the paper, and the code for any "
        "that is not listed here."
    )
    yield _table(["File", "Shows", "In the paper"], rows)


def _table(header: list[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


def _plain(text: str) -> str:
    """Text that may hold a user's words, with nothing that Markdown would take for markup."""
    return re.sub(r"[\\`*<\[|]|\b_", r"\\\g<0>", " ".join(text.split()))
