"""Reads what participants are told, with no server."""

import re
from contextlib import chdir, contextmanager
from html import unescape
from pathlib import Path

from agents import forms
from coordlab import Design
from coordlab.texts import instructions, rendering, screens
from coordlab.texts.language import speaking
from coordlab.texts.study import Study, current_study, reading


class WeakLink(Design):
    """A kind of game with none of the settings that ours have."""

    game: str = "weak_link"
    stake: float = 1

    def lower(self):
        return forms.order_statistic(lowest=0, highest=2, benefit=self.stake, cost=1, penalty=1)


@contextmanager
def reader(folder):
    """Gives `read(function, *arguments, language="en")`, for the functions of this file."""
    with chdir(folder):
        study = Study()
        rendering.prepare(study)

    def read(function, *arguments, language="en"):
        with reading(study), speaking(language):
            return function(*arguments)

    yield read


def texts_of(design):
    return current_study().module(f"{design.app}.texts").Texts


def before_play(design, currency=""):
    """The consent, the debriefing, the quiz, and the rules under the number of each block."""
    texts = texts_of(design)
    first = instructions.first_rules(texts, design, currency)
    told = {
        name: rendering.render(f"wording/{name}.html", first) for name in ("consent", "debriefing")
    }
    told |= {
        "quiz": instructions.quiz(texts, design),
        1: rendering.render(first["rules_template"], first),
    }
    for block in design.each_block:
        if instructions.announces(design, block):
            told[block.number] = rendering.page_alone(
                "lab/NewRules.html", instructions.new_rules(texts, design, block)
            )
    return told


def handout(design):
    texts = texts_of(design)
    return instructions.handout(texts, design)


def a_round(design, game, group, past, said, heard):
    """A round's pages by name. The last of `past` is this round."""
    texts = texts_of(design)(design, game, group)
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
