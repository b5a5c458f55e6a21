"""A round's pages, made from what one seat is shown. `past` is its block so far."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape
from typing import NamedTuple

from agents.definitions import ACTION, BELIEF, MESSAGE
from coordlab.play.chat import LONGEST_LINE
from coordlab.texts.game_texts import Facts, GameTexts, Played, Variables
from coordlab.texts.language import say, show
from coordlab.texts.outline import blocks_are_marked, shown_round, shown_total
from coordlab.texts.study import current_study

_NOTHING = "–"
_TEMPLATES = {MESSAGE: "lab/Message.html", BELIEF: "lab/Belief.html"}


class Screen(NamedTuple):
    template: str
    variables: Variables


def question(texts: GameTexts, past: Sequence[Played], field: str = "") -> Screen:
    """Asks the game's present question. The form's field is by default the stage's name."""
    game = texts.game
    template = _TEMPLATES.get(game.stage, "lab/Decision.html")
    variables = _frame(texts, past) | _with_table(texts)
    variables |= {
        "choice": texts.control(field or game.stage, texts.question(), game.stage != BELIEF),
        "notes": texts.notes(),
        "talk": texts.talk(),
        "leads": game.structure.messages == "leader",
        "belief_prize": game.belief_prize,
        "missed_last_round": False,
    }
    return Screen(_own_or_ours(texts, "Decision") if game.stage == ACTION else template, variables)


def waiting(texts: GameTexts, past: Sequence[Played]) -> Screen:
    """It never says whose turn it is, since that may depend on something hidden."""
    return Screen("lab/Waiting.html", _frame(texts, past) | {"started": True, "missed": False})


def chat(texts: GameTexts, past: Sequence[Played], label: str) -> Screen:
    page = {"label": label, "longest_line": LONGEST_LINE, "chat_lines": [], "chat_url": ""}
    return Screen("lab/Chat.html", _frame(texts, past) | _with_table(texts) | page)


def result(texts: GameTexts, past: Sequence[Played]) -> Screen:
    """The last of `past` is the round that is shown."""
    variables = {
        **_frame(texts, past),
        **_with_table(texts.choosing()),
        **texts.outcome(past),
        "result_template": texts.result_template,
        "seen": texts.seen(past[-1]),
        "points": past[-1].points,
    }
    return Screen(_own_or_ours(texts, "Outcome"), variables)


def _own_or_ours(texts: GameTexts, page: str) -> str:
    """An app has a template of its own if the researcher has added to the page."""
    own = texts.template(page)
    return own if (current_study().folder / own).exists() else f"lab/{page}.html"


def _frame(texts: GameTexts, past: Sequence[Played]) -> Variables:
    design, game = texts.design, texts.game
    count: Variables = {
        "round_number": shown_round(design, game.position, game.round),
        "periods": shown_total(design, game),
    }
    if count["periods"]:
        title = say("Round {round_number} of {periods}", **count)
        result_title = say("Result of round {round_number} of {periods}", **count)
    else:
        title = say("Round {round_number}", **count)
        result_title = say("Result of round {round_number}", **count)
    return {
        "title": title,
        "result_title": result_title,
        "place": _place(texts),
        "known": texts.known(),
        "network_picture": texts.network(),
        "past": _history(texts, past) if design.history and past else None,
    }


def _with_table(texts: GameTexts) -> Variables:
    return {
        "table": texts.table(),
        "table_template": texts.template("table"),
        "choice_template": texts.choice_template,
    }


def _place(texts: GameTexts) -> str:
    """The line below the title: the block, whether it is practice, and who the reader is."""
    facts = []
    if blocks_are_marked(texts.design):
        count = len(texts.design.each_block)
        facts.append(say("Block {number} of {blocks}", number=texts.game.position, blocks=count))
    if not texts.block.paid:
        facts.append(say("Practice: these points do not count"))
    return " · ".join([*facts, *texts.place()])


def _history(texts: GameTexts, past: Sequence[Played]) -> Variables:
    """The latest round comes first, nearest to the choice."""
    rows: list[Facts] = []
    roles = {texts.game.role, *(played.game.role for played in past)}
    for played in reversed(past):
        number = shown_round(texts.design, texts.game.position, played.round)
        row = {say("Round"): [show(number) + ("*" if played.taken_over else "")]}
        if len(roles) > 1:
            row[say("Your role")] = [escape(replace(texts, game=played.game).role_name)]
        rows.append(row | texts.seen(played))
    # Rounds differ in what they show, as when a person did not choose in one of them.
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    table = [[row.get(heading, [_NOTHING]) for heading in headings] for row in rows]
    if texts.game.structure.feedback.points:
        headings.append(say("Your points"))
        for cells, played in zip(table, reversed(past), strict=True):
            cells.append([show(played.points)])
    return {
        "headings": headings,
        "rows": table,
        "taken_over": any(played.taken_over for played in past),
    }
