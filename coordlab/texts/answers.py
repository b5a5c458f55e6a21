"""The possible answers to a question: what people call them, and how a page asks for one."""

from itertools import pairwise

from agents.definitions import ACTION, Actions
from coordlab.texts import wording_names as names
from coordlab.texts.language import say, show


def word(actions: Actions, answer: float, stage: str = ACTION) -> str:
    """An answer's label or, if it has none, its number, as plain text."""
    if actions.labels and answer in actions.values:
        return names.action(actions.labels[actions.values.index(answer)], stage)
    return show(answer)


def even_step(actions: Actions) -> float | None:
    """The distance between listed answers, if it is the same throughout."""
    gaps = {round(higher - lower, 9) for lower, higher in pairwise(actions.values)}
    return gaps.pop() if len(gaps) == 1 else None


def are_whole_numbers(actions: Actions) -> bool:
    """Whether they are all the whole numbers of their range."""
    return even_step(actions) == 1 and actions.lowest % 1 == 0


def refusal(actions: Actions) -> str:
    """What a person is told whose answer is missing or not allowed."""
    limits = {"lowest": actions.lowest, "highest": actions.highest}
    if not actions.values:
        return say("Please choose a number from {lowest} to {highest}.", **limits)
    if actions.labels or not (step := even_step(actions)):
        return say("Please choose one of the options.")
    if are_whole_numbers(actions):
        return say("Please choose a whole number from {lowest} to {highest}.", **limits)
    return say(
        "Please choose a number from {lowest} to {highest}, in steps of {step}.",
        step=step,
        **limits,
    )
