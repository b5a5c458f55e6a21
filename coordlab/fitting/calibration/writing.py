"""Writes a calibration's results into the project: the defaults, the evidence and the manual."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from agents import Learner
from agents.humanlike import calibrated
from coordlab.fitting.evidence import FILE

MANUAL = Path(calibrated.__file__).parents[2] / "docs" / "humanlike.md"
_LEARNERS = ["left out", "fitted", "ewa", "random"]
_HEADINGS = ["`humanlike`, left out", "As a fit", "`ewa`", "`random`"]


def write_results(fitted: Learner, found: Mapping[str, Any]) -> str:
    """Returns the tables of scores. The manual is rewritten if this is a copy of the source."""
    text = json.dumps(_rounded(found), indent=1)
    # An entry of the second level takes one line.
    FILE.write_text(re.sub(r"\n {3,}|\n {2}(?=[}\]])", "", text) + "\n", encoding="utf-8")
    lines = "".join(f'    "{name}": {value},\n' for name, value in asdict(fitted).items())
    Path(calibrated.__file__).write_text(
        '"""The defaults of `humanlike`, as `coordlab.fitting.calibration` wrote them."""'
        f"\n\nDEFAULTS = {{\n{lines}}}\n",
        encoding="utf-8",
    )
    made = tables(fitted, json.loads(text))
    if MANUAL.is_file():
        page = MANUAL.read_text(encoding="utf-8")
        for name, table in made.items():
            page = re.sub(f"(?s)(?<=<!-- {name} -->).*?(?=<!-- end -->)", f"\n\n{table}\n\n", page)
        MANUAL.write_text(page, encoding="utf-8")
    return "\n\n".join(table for name, table in made.items() if name != "parameters")


def _rounded(value: object) -> object:
    if isinstance(value, Mapping):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_rounded, value))
    return float(f"{value:.5g}") if isinstance(value, float) else value


def tables(fitted: Learner, found: Mapping[str, Any]) -> dict[str, str]:
    """The manual's tables, by the name that marks each one's place."""
    studies = pd.DataFrame(found["studies"]).T.drop(columns="parameters").astype(float)
    scored = studies.dropna(subset="noise")[[*_LEARNERS, "noise"]]
    scored.loc[f"**Mean of {len(scored)} studies**"] = scored.mean()
    further = studies[studies["noise"].isna()][_LEARNERS].dropna()
    efforts = studies[[f"effort, {name}" for name in _LEARNERS]].dropna()
    ranges = [
        (kind.capitalize(), f"{own['pairs']} in {own['studies']} studies",
         f"±{own['half width']:.2f}", f"{own['held']:.0%}", f"{own['sign right']:.0%}")
        for kind, own in found["ranges"].items()
    ]  # fmt: skip
    parameters = [
        (f"`{spec.name}`", f"{getattr(fitted, spec.name):g}",
         f"{spec.metadata['low']:g} to {spec.metadata['high']:g}", spec.metadata["meaning"])
        for spec in fitted.parameters()
    ]  # fmt: skip
    checks = ["Outcome", "Pairs", "Mean range", "Range holds people's difference", "Sign is right"]
    return {
        "scores": _markdown(["Study", *_HEADINGS, "Noise"], _rows(scored, 3)),
        "further scores": _markdown(["Study", *_HEADINGS], _rows(further, 3)),
        "efforts": _markdown(["Study", *_HEADINGS], _rows(efforts, 2)),
        "ranges": _markdown(checks, ranges),
        "parameters": _markdown(["Parameter", "Default", "Range", "Meaning"], parameters),
    }


def _rows(table: pd.DataFrame, decimals: int) -> list[list[str]]:
    return [[name, *(f"{cell:.{decimals}f}" for cell in row)] for name, *row in table.itertuples()]


def _markdown(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (headings, *rows)]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])
