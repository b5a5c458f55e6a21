"""The variables of a round's pages, from what one seat knows. `past` is its block so far."""

from collections.abc import Sequence

from agents.games import LEADER, SHOW_NOTHING
from coordlab.play.chat import LONGEST_LINE
from coordlab.texts.game_texts import GameTexts, Played, Variables
from coordlab.texts.language import say, show
from coordlab.texts.outline import blocks_are_marked, shown_round, shown_total


def frame(texts: GameTexts, past: Sequence[Played]) -> Variables:
    """For `lab/Round.html`, and any other page that names the round."""
    design, game = texts.design, texts.game
    count: Variables = {
        "round_number": shown_round(design, game.block, game.round),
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
        "table": texts.table(),
        "table_template": texts.template("table"),
        "choice_template": texts.choice_template,
        "past": _history(texts, past) if design.history and past else None,
        "talk": {},
    }


def message(texts: GameTexts, past: Sequence[Played]) -> Variables:
    control = texts.control("message", say("Your message: what do you intend to choose?"), True)
    return frame(texts, past) | {"choice": control, "leads": texts.game.messages == LEADER}


def chat(texts: GameTexts, past: Sequence[Played], label: str) -> Variables:
    page = {"label": label, "longest_line": LONGEST_LINE, "chat_lines": [], "chat_url": ""}
    return frame(texts, past) | page


def belief(
    texts: GameTexts, past: Sequence[Played], said: float | None = None, heard: Sequence[float] = ()
) -> Variables:
    return frame(texts, past) | {
        "choice": texts.control("belief", texts.guess_prompt()),
        "talk": _talk(texts, said, heard),
        "belief_prize": texts.game.belief_prize,
    }


def decision(
    texts: GameTexts, past: Sequence[Played], said: float | None = None, heard: Sequence[float] = ()
) -> Variables:
    return frame(texts, past) | {
        "choice": texts.control("action", texts.prompt(), True),
        "talk": _talk(texts, said, heard),
    }


def outcome(texts: GameTexts, past: Sequence[Played]) -> Variables:
    """The last of `past` is the round that is shown."""
    hidden = texts.game.feedback == SHOW_NOTHING
    return {
        **frame(texts, past),
        **texts.outcome(past),
        "seen": texts.seen(past[-1]),
        "points": None if hidden else past[-1].points,
    }


def _place(texts: GameTexts) -> str:
    """The line below the title: the block, whether it is practice, and the seat's role."""
    facts = []
    if blocks_are_marked(texts.design):
        count = len(texts.design.each_block)
        facts.append(say("Block {number} of {blocks}", number=texts.game.block, blocks=count))
    if not texts.block.paid:
        facts.append(say("Practice: these points do not count"))
    if texts.role:
        facts.append(say("You have role {role}", role=texts.role))
    return " · ".join(facts)


def _talk(texts: GameTexts, said: float | None, heard: Sequence[float]) -> dict[str, list[str]]:
    """This round's messages under their headings."""
    theirs = say("The other {count:member's message|members' messages}", count=len(heard))
    if texts.game.messages == LEADER:
        theirs = say("The sender's message")
    talk = {say("Your message"): [] if said is None else [said], theirs: heard}
    return {heading: list(map(texts.label, named)) for heading, named in talk.items() if named}


def _history(texts: GameTexts, past: Sequence[Played]) -> Variables:
    """The latest round comes first, nearest to the choice."""
    rows = []
    for played in reversed(past):
        number = shown_round(texts.design, texts.game.block, played.round)
        row = {say("Round"): [show(number) + ("*" if played.taken_over else "")]}
        row |= texts.seen(played)
        if texts.game.feedback != SHOW_NOTHING:
            row[say("Your points")] = [show(played.points)]
        rows.append(row)
    return {
        "headings": list(rows[0]),
        "rows": [list(row.values()) for row in rows],
        "taken_over": any(played.taken_over for played in past),
    }
