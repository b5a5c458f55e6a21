"""Reads what participants are told, with no server."""

import re
from contextlib import chdir, contextmanager
from html import unescape

from agents import forms
from agents.rounds import Round
from coordlab import Design
from coordlab.texts import handout as sheets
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
    return sheets.handout(texts, design)


def played(game, chance, answer=None):
    """Play one group's round, at random unless `answer(question)` is given.

    Returns the settled round, and every question that was asked.
    """
    round, questions = Round(game), []
    round.make_draws(chance.randrange(1000), 1, 1, 1, range(1, game.players + 1))
    while not round.complete:
        seats = range(1, game.players + 1)
        asked = next(filter(None, map(round.question, seats)))
        options = asked.actions or [asked.lowest, asked.highest]
        round.put(asked.stage, asked.seat, answer(asked) if answer else chance.choice(options))
        questions.append(asked)
    round.settle()
    return round, questions


def a_round(design, questions, past, group=1):
    """One seat's pages, by stage and as "result". The last of `past` is this round."""
    kind, (*earlier, last) = texts_of(design), past
    shown = {game.stage: screens.question(kind(design, game, group), earlier) for game in questions}
    shown["result"] = screens.result(kind(design, last.game, group), past)
    facts = instructions.facts(design)
    return {
        name: rendering.page_alone(screen.template, facts | screen.variables)
        for name, screen in shown.items()
    }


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
