"""Splits decisions into the parts that may be pooled, and reports each."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from coordlab.analysis.samples import by_design, each_once
from coordlab.columns import HUMAN
from coordlab.design import Design
from coordlab.design_files import from_signature, load_design
from coordlab.errors import InputError
from coordlab.output.figures import styled
from coordlab.output.files import Outputs
from coordlab.reading import Reading
from coordlab.report.document import PAGE, Document
from coordlab.report.effort import EffortReport, save_headline_tables
from coordlab.report.methods import add_methods, describe
from coordlab.report.opening import add_opening
from coordlab.report.pairs import add_pairs

MAX_PARTS = 30
_GAMES = {"min_effort": "Minimum effort", "battle_of_sexes": "Battle of the sexes"}


class Report(NamedTuple):
    path: Path
    summary: list[str]  # what was read, and the findings


class _Part(NamedTuple):
    design: Design
    decisions: pd.DataFrame
    has_people: bool


def write_report(data: Reading | pd.DataFrame, out: str | Path, *, force: bool = False) -> Report:
    """Write report.html and its files, from `read_decisions` or from a decisions table."""
    reading = (
        data if isinstance(data, Reading) else Reading.of(each_once(data.reset_index(drop=True)))
    )
    if reading.decisions.empty:
        raise InputError("There are no decisions to report.")
    outputs = Outputs("report", out, [PAGE], inputs=reading.files["file"], force=force)
    parts = sorted(_parts(reading.decisions), key=lambda part: not part.has_people)
    if len(parts) > MAX_PARTS:
        raise InputError(f"These are {len(parts)} designs, and a report holds {MAX_PARTS}.")
    games = [game for game in _GAMES if any(part.design.game == game for part in parts)]
    document = Document(" and ".join(_GAMES[game] for game in games).capitalize() + ": results")
    document.page.contents()
    summary = add_opening(document, reading)
    with styled():
        for game in games:
            ours = [part for part in parts if part.design.game == game]
            summary += _add_game(document, ours, any_people=parts[0].has_people)
    add_methods(document, games)
    return Report(document.write(outputs), summary)


def _add_game(document: Document, parts: list[_Part], any_people: bool) -> list[str]:
    """The part with people takes the report's own folder, if there is just one such part."""
    game, summary = parts[0].design.game, []
    main = [part for part in parts if part.has_people == parts[0].has_people]
    for number, part in enumerate(parts, 1):
        title = _GAMES[game] + f", part {number}" * (len(parts) > 1)
        title += " (agents only)" * (any_people and not part.has_people)
        document.folder = "" if number == len(main) == 1 else f"{game}_{number}/"
        document.page.heading(title)
        document.page.text(describe(part.design, part.decisions))
        as_published = _pooling_key(part.design) == _pooling_key(load_design(game))
        if game == "min_effort":
            findings = EffortReport(document, part.decisions, part.design, as_published).add()
        else:
            findings = add_pairs(document, part.decisions, part.design, as_published)
        summary += [f"{title}:", *(f"  {finding}" for finding in findings)]
    document.folder = ""
    if game == "min_effort" and len(main) > 1:
        save_headline_tables(document, pd.concat(part.decisions for part in main))
        document.page.notice(
            "The designs differ, so each has its own part and folder. Only effort_by_cost.csv and "
            "payoff_by_cost.csv beside this page pool them."
        )
    return summary


def _parts(decisions: pd.DataFrame) -> Iterator[_Part]:
    """Sessions of agents alone stand apart; in the battle of the sexes, pairs' kinds do that."""
    keys = by_design(decisions, lambda design: repr(_pooling_key(design)))
    for _, rows in decisions.groupby(keys, sort=False):
        design = from_signature(rows["design"].iloc[0])
        human = rows["source"] == HUMAN
        if design.game != "min_effort" or not human.any():
            yield _Part(design, rows, bool(human.any()))
            continue
        for has_people, part in rows.groupby(human.groupby(rows["session"]).transform("any")):
            yield _Part(design, part, bool(has_people))


def _pooling_key(design: Design) -> dict[str, Any]:
    """Sessions may differ in size, in length and in their costs, and still be one experiment."""
    free = {"participants", "blocks", "costs"}
    if design.game == "battle_of_sexes":
        free.add("feedback")  # both settings show the same
    return design.model_dump(include={"game", "continuous", *design.game_keys} - free)
