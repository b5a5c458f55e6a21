"""Reads what participants are told, with no server.

Importing an app runs the study's settings and opens its database, so a process of its own does it.
"""

import os
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from html import unescape
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

from agents import forms
from coordlab import Design
from coordlab.texts.language import speaking
from tests.support.commands import environment


class WeakLink(Design):
    """A kind of game with none of the settings that ours have."""

    game: str = "weak_link"
    stake: float = 1

    def lower(self):
        return forms.order_statistic(lowest=0, highest=2, benefit=self.stake, cost=1, penalty=1)


@contextmanager
def reader(study):
    """Gives `read(function, *arguments, language="en")`, for the functions of this file."""
    with ProcessPoolExecutor(1, get_context("spawn"), _enter, (study, environment())) as pool:
        yield lambda *call, language="en": pool.submit(_spoken, language, *call).result()


def _enter(study, variables):
    os.chdir(study)
    sys.path.insert(0, str(study))
    os.environ.clear()
    os.environ.update(variables)


def _spoken(language, function, *arguments):
    with speaking(language):
        return function(*arguments)


def before_play(design, currency=""):
    """The consent, the debriefing, the quiz, and the rules under the number of each block."""
    texts = import_module(f"{design.app}.texts").Texts
    from coordlab.texts import instructions as lab
    from coordlab.texts import rendering

    first = lab.first_rules(texts, design, currency)
    told = {name: lab.render(f"wording/{name}.html", first) for name in ("consent", "debriefing")}
    told |= {"quiz": lab.quiz(texts, design), 1: lab.render(first["rules_template"], first)}
    for block in design.each_block:
        if lab.announces(design, block):
            told[block.number] = rendering.page_alone(
                "lab/NewRules.html", lab.new_rules(texts, design, block)
            )
    return told


def handout(design):
    texts = import_module(f"{design.app}.texts").Texts
    from coordlab.texts import instructions as lab

    return lab.handout(texts, design, [])


def a_round(design, game, group, past, said, heard):
    """A round's pages by name. The last of `past` is this round."""
    texts = import_module(f"{design.app}.texts").Texts(design, game, group)
    from coordlab.texts import instructions, rendering, screens

    *earlier, _ = past
    pages = {
        "lab/Message.html": screens.message(texts, earlier),
        "lab/Belief.html": screens.belief(texts, earlier, said, heard),
        texts.template("Decision"): screens.decision(texts, earlier, said, heard),
        texts.template("Outcome"): screens.outcome(texts, past),
    }
    facts = instructions.facts(design)
    return {
        Path(name).stem: rendering.page_alone(name, facts | page) for name, page in pages.items()
    }


def review(design, scores, drawn):
    import_module(design.app)
    from coordlab.texts import rendering, screens

    return rendering.render("lab/review.html", screens.review(design, scores, drawn))


def plain(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def number(text):
    return float(text.replace(",", "").replace("−", "-"))


def numbers(text):
    return [number(found) for found in re.findall(r"−?\d+(?:,\d{3})*(?:\.\d+)?", text)]


def rows(html, kind):
    """The text of each cell of the first table in an element of the class `kind`, by row."""
    table = re.search(rf'class="{kind}[" ].*?</table>', html, re.DOTALL)
    return [
        [plain(cell) for cell in re.findall(r"<t[hd]\b.*?</t[hd]>", row, re.DOTALL)]
        for row in re.findall(r"<tr.*?</tr>", table[0] if table else "", re.DOTALL)
    ]


def cells(html):
    """The first payoff table, as {(row's heading, column's heading): the cell's numbers}."""
    _, columns, *body = rows(html, "payoffs")
    return {
        (heading, column): numbers(cell)
        for heading, *row in body
        for column, cell in zip(columns, row, strict=True)
    }
