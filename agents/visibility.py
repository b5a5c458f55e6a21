"""Who sees which number of a round, and from when. Pages, prompts and learners all go by this."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from agents.definitions import MESSAGE, Audience, Definition, Feedback
from agents.stages import BELIEF_PAYOFF, NEVER, PAYOFFS, REFEREE, Step

Pairs = NDArray[np.bool_]  # at [viewer's index, index of the seat whose number it is]


def first_shown(
    definition: Definition,
    feedback: Feedback,
    steps: Sequence[Step],
    columns: Sequence[str],
    players: int,
) -> NDArray[np.int16]:
    """At [column, viewer, seat index], the first step at which the viewer sees that number."""
    shown_at = np.full((len(columns), players + 1, players), NEVER, np.int16)
    referee, seats, end = shown_at[:, REFEREE], shown_at[:, REFEREE + 1 :], len(steps)
    own = np.eye(players, dtype=bool)

    for draw in definition.draws:
        column = columns.index(draw.name)
        referee[column] = 0
        if draw.shown != "never":
            told = pairs_of(definition, draw.to, players) & (own | (draw.each != "seat"))
            seats[column][told] = 0 if draw.shown == "before" else end

    last_asked = np.full(players, -1)
    for index, step in enumerate(steps):
        last_asked[np.array(step.seats) - 1] = index
    whose = {"all": None, "neighbours": "neighbours", "none": ()}[feedback.actions]
    fed_back = pairs_of(definition, whose, players)  # type: ignore[arg-type]
    after_messages = max((n for n, s in enumerate(steps, 1) if s.stage.name == MESSAGE), default=0)
    audiences = {to: pairs_of(definition, to, players) for to in {s.stage.to for s in steps}}
    for index, step in enumerate(steps):
        stage, asked = step.stage, np.array(step.seats) - 1
        column, told = columns.index(stage.name), audiences[stage.to][:, asked]
        # All messages are sent before any is shown, also if the seats have different actions.
        soon = after_messages if stage.name == MESSAGE else index + 1
        times = np.full(told.shape, {"before": soon, "after": end, "never": NEVER}[stage.shown])
        if stage.name == definition.stages[-1].name:
            # The last stage goes by the feedback, except for those who are yet to answer.
            in_time = (last_asked > index)[:, None] & (stage.shown == "before")
            in_the_end = np.where(fed_back[:, asked], np.maximum(times, end), NEVER)
            times = np.where(in_time, times, in_the_end)
        referee[column, asked] = index + 1
        seats[column][:, asked] = np.where(own[:, asked], index + 1, np.where(told, times, NEVER))

    for column, name in enumerate(columns):
        if column == PAYOFFS or name == BELIEF_PAYOFF or name.startswith("="):
            referee[column] = end
            if feedback.points if column == PAYOFFS else name[1:] in feedback.results:
                seats[column][own] = end
    return shown_at


def pairs_of(definition: Definition, to: Audience, players: int) -> Pairs:
    """Who belongs to the audience of whose answer."""
    told = np.full((players, players), to is None)
    if to == "team":
        roles = np.array(definition.seats or [""] * players)
        return roles[:, None] == roles
    if to == "neighbours":
        for viewer, neighbours in enumerate(definition.neighbours):
            told[viewer, np.array(neighbours, int) - 1] = True
    elif to is not None:
        told[np.array(to, int) - 1] = True
    return told
