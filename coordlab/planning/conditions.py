"""The preregistration's account of the treatments: their rules, payoff tables and settings."""

from collections.abc import Iterator
from functools import cache

import pandas as pd
from bs4 import BeautifulSoup

from coordlab.design import Block, Design
from coordlab.loading.designs import spell
from coordlab.output.page import Page
from coordlab.planning.comparison import Comparison
from coordlab.report.words import listed
from coordlab.texts import rendering
from coordlab.texts.description import describe
from coordlab.texts.study import NEW_STUDY, Study, reading

_OTHER_KEYS = ("wording", "agent_seats", "points_per_unit", "participation_fee", "cash_unit")
_MOST_TABLES = 12  # sets of payoff tables, each for some treatments and blocks


def add_conditions(page: Page, comparison: Comparison, currency: str) -> None:
    _add_descriptions(page, comparison, currency)
    _add_payoff_tables(page, comparison)
    page.heading("Settings", level=3)
    page.table(_settings(comparison), "The settings, as coordlab's design files name them.")


def _add_descriptions(page: Page, comparison: Comparison, currency: str) -> None:
    """What all treatments share is said once, unless their blocks would then be hard to follow."""
    designs = (design.with_changes({"treatment": ""}) for design in comparison.designs)
    texts = [describe(design, currency) for design in designs]
    shared = [sentence for sentence in texts[0] if all(sentence in other for other in texts)]
    if all(own == texts[0] for own in texts):
        page.bullets(texts[0])
        return
    if not any(design.rules_change for design in comparison.designs):
        page.heading("All treatments", level=3)
        page.bullets(shared)
        texts = [[sentence for sentence in own if sentence not in shared] for own in texts]
    for name, own in zip(comparison.treatments, texts, strict=True):
        page.heading(name, level=3)
        page.bullets(own or ["Nothing is added to the rules above."])


def _add_payoff_tables(page: Page, comparison: Comparison) -> None:
    """Each table stands once, with the treatments and blocks that have it."""
    places: dict[str, list[str]] = {}
    for name, design in zip(comparison.treatments, comparison.designs, strict=False):
        blocks = [block for block in design.each_block if block.number == 1 or block.game.changed]
        for block in blocks[: _MOST_TABLES + 1]:
            place = [name] * (len(comparison.designs) > 1)
            place += [f"block {block.number}"] * (len(blocks) > 1)
            places.setdefault("".join(_tables_of(design, block)), []).append(", ".join(place))
    if not any(places):
        return
    page.heading("Payoffs", level=3)
    page.text("These are the payoff tables as coordlab prints them for a participant.")
    for tables, own in list(places.items())[:_MOST_TABLES]:
        if len(places) > 1:
            page.text(
                f"In {listed(own)}:" if tables else f"In {listed(own)}, no table fits a page."
            )
        page.markup(tables)
    if len(places) > _MOST_TABLES:
        page.text("The other tables follow from the rules above.")


def _tables_of(design: Design, block: Block) -> Iterator[str]:
    """As HTML, without the calculator that stands in for a table that would be too large."""
    if not (NEW_STUDY / design.app / "texts.py").exists():  # the app is a study's own
        return
    with reading(study := _plain_study()):
        texts = study.module(f"{design.app}.texts").Texts(design, block.game)
        for table in texts.all_tables():
            html = rendering.render(texts.template("table"), {"table": table})
            pieces = BeautifulSoup(html, "html.parser").select("h3, figure.payoffs")
            if any(piece.name == "figure" for piece in pieces):
                for heading in (piece for piece in pieces if piece.name == "h3"):
                    heading.name = "h4"
                yield from map(str, pieces)


@cache
def _plain_study() -> Study:
    """Our own words in English. The user's study is not needed, and its settings are not run."""
    study = Study()
    study.folder = study.home = NEW_STUDY
    return study


def _settings(comparison: Comparison) -> pd.DataFrame:
    """A value that all treatments share is given once, and an option not in use is left out."""
    designs, rows = comparison.designs, []
    for key in dict.fromkeys(("game", "continuous", *designs[0].game_keys, *_OTHER_KEYS)):
        field, values = type(designs[0]).model_fields[key], [getattr(one, key) for one in designs]
        if all(_set_by_every_block(one, key) for one in designs):
            continue
        if all((not value or value == "none") and value == field.default for value in values):
            continue
        texts = [spell(value, ", ") for value in values]
        shown = {"all": texts[0]}
        if len(set(texts)) > 1:
            shown = dict(zip(comparison.treatments, texts, strict=True))
        for place, (treatment, text) in enumerate(shown.items()):
            rows.append(
                ("", treatment, text, "") if place else (key, treatment, text, field.description)
            )
    table = pd.DataFrame(rows, columns=["setting", "treatment", "value", "meaning"])
    return table if len(designs) > 1 else table.drop(columns="treatment")


def _set_by_every_block(design: Design, key: str) -> bool:
    return isinstance(design.blocks, tuple) and all(key in block for block in design.blocks)
