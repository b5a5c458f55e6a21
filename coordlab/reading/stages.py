"""Checks a file's draws, answers and roles against the stages of its design."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from agents.definitions import BELIEF, MESSAGE, Actions, Draw, Stage
from agents.games import Game
from coordlab.design import Block, Design
from coordlab.inputs.spelling import spell
from coordlab.reading.cells import refuse, refuse_any
from coordlab.reading.checks import design_in_words
from coordlab.reading.game_columns import given_in, held_as
from coordlab.reading.payoffs import GROUP_ROUND, PRECISION, allows
from coordlab.reading.settling import seats_asked

Note = Callable[[str], None]

_MOST_LISTED = 10  # possible answers, in a message


def with_roles(moves: pd.DataFrame, game: Game, note: Note) -> pd.DataFrame:
    """Each seat's role as the design spells it. A file's own roles must agree with its seats."""
    seats = game.structure.definition.seats
    if not seats:
        return moves.assign(role=pd.Categorical([""]).repeat(len(moves)))
    given = moves["role"].map(str.casefold).astype(object)
    if not moves["has_seat"].iloc[0] and (given != "").any():
        moves = moves.assign(seat=_seats_by_role(moves, given, seats))
    elif not moves["has_seat"].iloc[0]:
        note("has no seats and no roles, so roles go by the order of the participants' numbers.")
    roles = pd.Series(pd.Categorical(seats)[moves["seat"].to_numpy() - 1], moves.index)
    refuse_any(
        moves,
        (given != "") & (given != roles.map(str.casefold).astype(object)),
        lambda row: (
            f"role is {row.role[:40]!r}, but in the design seat {row.seat} is "
            f"{seats[row.seat - 1]}. To give the seats by role, add --column seat= with no name. "
            "To ignore the file's roles, add --column role= with no name."
        ),
    )
    return moves.assign(role=roles)


def _seats_by_role(moves: pd.DataFrame, given: pd.Series, roles: tuple[str, ...]) -> pd.Series:
    """For a file with roles and no seats: a role's members take its seats in their own order."""
    design_roles = pd.Series([role.casefold() for role in roles])
    places = pd.MultiIndex.from_arrays(
        [design_roles, design_roles.groupby(design_roles).cumcount()]
    )
    nth = (
        moves["seat"].groupby([given, *(moves[key] for key in GROUP_ROUND)]).rank().astype(int) - 1
    )
    seats = places.get_indexer(pd.MultiIndex.from_arrays([given, nth])) + 1
    refuse_any(
        moves,
        pd.Series(seats == 0, moves.index),
        lambda row: (
            f"role is {row.role[:40]!r}, and group {row.group} has no free seat of that role. The "
            f"design's seats are {', '.join(roles)[:200]}. To give seats "
            "in the order of the participants' numbers, add --column role=."
        ),
    )
    return pd.Series(seats, moves.index)


def with_columns(moves: pd.DataFrame, block: Block, note: Note) -> pd.DataFrame:
    """The moves with this block's draws and stages, and with no others."""
    names = given_in(block.game)
    for name in (name for name in names if held_as(name) not in moves):
        if name in block.game.payoffs.reads:
            refuse(
                moves,
                moves.attrs["header_row"],
                f"the header has no column {name}, which the design's formulas need. If it has "
                f"another name, give that as --column {name}=NAME.",
            )
        if name not in (MESSAGE, BELIEF):
            note(f"has no column {name}, so it is left empty. Name one with --column {name}=NAME.")
    others = {name for name in moves.columns if name.startswith("game.")} | {MESSAGE, BELIEF}
    return moves.drop(columns=list(others - set(map(held_as, names))), errors="ignore")


def with_draws(moves: pd.DataFrame, game: Game) -> pd.DataFrame:
    drawn = (draw for draw in game.structure.draws if held_as(draw.name) in moves)
    return moves.assign(**{held_as(draw.name): _drawn(moves, draw, game) for draw in drawn})


def _drawn(moves: pd.DataFrame, draw: Draw, game: Game) -> pd.Series:
    """A group's draw may stand in every member's row, or in only some of them."""
    name, values = draw.name, moves[held_as(draw.name)]
    if draw.each != "seat":
        shared = _by_group(values, moves).transform("first")
        refuse_any(
            moves,
            (values - shared).abs() > PRECISION,
            lambda row: (
                f"{name} is {row[held_as(name)]:g}, and another member of group {row.group} has "
                f'another value. If each seat has its own, set draws.{name}.each = "seat".'
            ),
        )
        values = shared
    if name in game.payoffs.reads:
        refuse_any(moves, values.isna(), f"{name} is blank, and a formula needs it.")
    return values


def with_answers(moves: pd.DataFrame, block: Block, note: Note) -> tuple[pd.DataFrame, pd.Series]:
    """The moves with an answer only where one was asked, and the rows that lack a needed answer.

    Other software often writes a group's one answer in every member's row, or a 0 for no answer.
    """
    game, lacking = block.game, pd.Series(False, moves.index)
    is_ours = bool(moves["design"].iloc[0])
    stages = [stage for stage in game.structure.stages if held_as(stage.name) in moves]
    for name in dict.fromkeys(stage.name for stage in stages) if not is_ours else ():
        moves = _given_to_the_one_asked(moves, [each for each in stages if each.name == name])
    asked_for = seats_asked(moves, game)
    for name in dict.fromkeys(stage.name for stage in stages):
        column, asked = held_as(name), asked_for[name]
        unasked = moves[column].notna() & ~asked
        if unasked.any() and is_ours:
            cause = f"{name} has an answer, but the design does not ask this seat for one."
            refuse(moves, moves["row"][unasked].iloc[0], cause)
        elif unasked.any():
            note(f"has values of {name} for seats that the design does not ask. They are ignored.")
            moves = moves.assign(**{column: moves[column].where(asked)})
            asked_for = seats_asked(moves, game)  # a later `when` may have read those values
        if name in game.payoffs.reads:
            lacking |= asked & moves[column].isna()
    for stage in (stage for stage in stages if stage.when):
        if not any(_overlap(stage, other) for other in stages):
            _refuse_illegal(moves, stage, block.design)
    return moves, lacking


def refuse_illegal(moves: pd.DataFrame, block: Block, design: Design) -> None:
    """For the stages that are always asked. `with_answers` checks the others."""
    for stage in block.game.structure.stages:
        if held_as(stage.name) in moves and not stage.when:
            _refuse_illegal(moves, stage, design)


def _overlap(stage: Stage, other: Stage) -> bool:
    """Whether a seat may be asked either of two stages of one name, with different answers."""
    same_seats = not stage.who or not other.who or bool(set(stage.who) & set(other.who))
    return stage.name == other.name and stage.actions != other.actions and same_seats


def _given_to_the_one_asked(moves: pd.DataFrame, stages: list[Stage]) -> pd.DataFrame:
    """Where one seat answers for the group, the same answer in the others' rows is only a copy."""
    if len(stages) > 1 or len(stages[0].who or ()) != 1:
        return moves
    column, is_asked = held_as(stages[0].name), moves["seat"].isin(stages[0].who or ())
    values = moves[column]
    answer = _by_group(values.where(is_asked), moves).transform("first")
    return moves.assign(**{column: values.where(is_asked | (values != answer))})


def _by_group(values: pd.Series, moves: pd.DataFrame) -> "pd.api.typing.SeriesGroupBy":
    return values.groupby([moves[key] for key in GROUP_ROUND], sort=False)


def _refuse_illegal(moves: pd.DataFrame, stage: Stage, design: Design) -> None:
    moves = moves[moves["seat"].isin(stage.who)] if stage.who else moves
    answers = moves[held_as(stage.name)]
    refuse_any(
        moves,
        answers.notna() & ~allows(stage.actions, answers),
        lambda row: (
            f"{stage.name} {row[held_as(stage.name)]:g} is impossible. "
            f"The {design_in_words(design)} allows {_in_words(stage.actions)}. "
            "If the file numbers its actions differently, map them with --recode THEIRS=OURS."
        ),
    )


def _in_words(actions: Actions) -> str:
    span, steps = f"numbers from {actions.lowest:g} to {actions.highest:g}", np.diff(actions.values)
    if not actions.values:
        return span
    if (steps == 1).all() and actions.lowest % 1 == 0:
        return f"whole {span}"
    if len(actions.values) <= _MOST_LISTED:
        return spell(actions.values, ", ")
    return f"{span} in steps of {steps[0]:g}" if np.allclose(steps, steps[0]) else f"some {span}"
