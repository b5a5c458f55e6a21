"""A round's stages in words: who chooses among what, and who sees it when."""

import numpy as np

from agents import Game
from agents.definitions import Actions, Stage
from agents.visibility import Pairs, pairs_of
from coordlab.texts import answers
from coordlab.texts import wording_names as names
from coordlab.texts.formulas import members, plain
from coordlab.texts.formulas.conditions import NoWordsError, who_is_asked

_LONGEST_LIST = 12  # of numbers that are evenly spaced


def stage_sentences(game: Game, stage: Stage, rounds: range) -> list[str]:
    seats = stage.who or members.everyone(game)
    try:
        who = who_is_asked(game, stage, rounds)
    except NoWordsError:
        who = [plain.say("Who may be asked: {who}.", who=members.full_name(game, seats))]
    how = ""
    if len(seats) > 1 and stage.in_turn:
        how = plain.say("They do so one after another, starting with the lowest-numbered.")
    elif len(seats) > 1:
        how = plain.say("They do so without seeing each other's choices.")
    return [names.about(stage), *who, how, options(stage.actions, stage.name), *_sight(game, stage)]


def options(actions: Actions, stage: str) -> str:
    ends = {"lowest": actions.lowest, "highest": actions.highest}
    step = answers.even_step(actions)
    if not actions.values:
        return plain.say("Any number from {lowest} to {highest} can be chosen.", **ends)
    if not actions.labels and len(actions.values) > 2 and answers.are_whole_numbers(actions):
        return plain.say("Any whole number from {lowest} to {highest} can be chosen.", **ends)
    if not actions.labels and step and len(actions.values) > _LONGEST_LIST:
        return plain.say(
            "Any number from {lowest} to {highest}, in steps of {step}, can be chosen.",
            step=step,
            **ends,
        )
    words = (answers.word(actions, value, stage) for value in actions.values)
    return plain.say("The options are: {options}.", options=plain.listed(words))


def _sight(game: Game, stage: Stage) -> list[str]:
    """These sentences are read off the table that hides answers from pages and agents."""
    structure = game.structure
    asked = np.zeros((game.players, game.players), bool)
    asked[:, np.array(stage.who or members.everyone(game)) - 1] = True
    np.fill_diagonal(asked, False)
    first_shown = structure.shown_at[structure.column(stage.name), 1:]
    early, in_the_end = (
        asked & (first_shown < structure.end),
        asked & (first_shown <= structure.end),
    )
    if not in_the_end.any():
        return [plain.say("What a member chooses here is shown to nobody else.")]
    sentences = []
    if early.any():
        sentences.append(_shown_to(game, stage, early, asked, plain.say("Before the next step")))
    if (in_the_end != early).any():
        sentences.append(_shown_to(game, stage, in_the_end, asked, plain.say("After the round")))
    return sentences


def _shown_to(game: Game, stage: Stage, sees: Pairs, asked: Pairs, when: str) -> str:
    """Both arrays are at [viewer's index, chooser's index]."""
    definition, size = game.structure.definition, game.players

    def is_just(pairs: Pairs) -> bool:
        return bool((sees == asked & pairs).all())

    if is_just(asked):
        return plain.say("{when}, all members see what was chosen.", when=when)
    if definition.neighbours and is_just(pairs_of(definition, "neighbours", size)):
        return plain.say(
            "{when}, each member sees only what their neighbours chose here.", when=when
        )
    if definition.seats and is_just(pairs_of(definition, "team", size)):
        return plain.say(
            "{when}, each member sees only what those with the same role chose here.", when=when
        )
    last_asked, asked_here = np.full(size, -1), np.zeros(size, int)  # steps, by seat index
    for index, step in enumerate(game.structure.steps):
        last_asked[np.array(step.seats) - 1] = index
        if step.stage == stage:
            asked_here[np.array(step.seats) - 1] = index
    viewers = np.asarray(sees.any(axis=1, keepdims=True))
    if is_just(viewers):
        who = members.full_name(game, (np.flatnonzero(viewers) + 1).tolist())
        return plain.say("{when}, what was chosen is shown to: {who}.", when=when, who=who)
    if is_just(last_asked[:, None] > asked_here):
        return plain.say("{when}, those whose turn comes later see what was chosen.", when=when)
    return plain.say("{when}, some of the other members see what was chosen.", when=when)
