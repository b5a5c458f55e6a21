"""A block's game in plain English for the experimenter, who may read its formulas."""

from collections.abc import Iterator

from agents import Game
from agents.definitions import Actions, Audience, Draw, Stage
from coordlab.design import Block
from coordlab.inputs.spelling import inline_toml
from coordlab.texts import answers
from coordlab.texts.formulas import members, plain
from coordlab.texts.formulas.network import shape_of
from coordlab.texts.language import fill, show
from coordlab.texts.tables import formula

_LONGEST_LIST = 12  # of actions that are evenly spaced
_NETWORKS = {
    "ring": "The seats form a ring.",
    "star": "The seats form a star around seat 1.",
    "lattice": "The seats form a square lattice whose opposite edges are joined.",
}


def describe_game(block: Block) -> Iterator[str]:
    """Each kind of game is stated by the numbers that its researcher has set."""
    game = block.game
    if "payoff" in block.design.payoff_keys:
        yield from _by_formulas(block)
    elif "statistic" in game.structure.definition.results:
        yield from _by_statistic(block)
    elif game.payoffs.has_favourites:
        choice = "red or green" if game.levels else "any number from 0 to 1"
        yield fill(
            "Partners choose {choice}. Meeting at one's own favourite pays {high} "
            "{high:point|points}, meeting at the partner's {low}, and not meeting {miss}.",
            {**game.parameters, "choice": choice}.__getitem__,
        )
    else:
        yield from _by_table(game)


def _by_statistic(block: Block) -> Iterator[str]:
    game, numbers, several = block.game, block.game.payoffs, len(block.costs) > 1
    yield f"An effort is {_actions(game.question)}."
    statistic = f"the group's {numbers.statistic_name}"
    terms = [
        (numbers.benefit, statistic),
        (-1.0, "cost × own effort") if several else (-game.cost, "own effort"),
        (-numbers.penalty, f"(own effort − {statistic})²"),
        (numbers.constant, ""),
    ]
    yield f"A round's points are {formula(terms)}."
    if several:
        costs = "; ".join(map(show, block.costs))
        yield f"{len(block.costs)} costs are dealt to the groups, for a whole block: {costs}."


def _by_table(game: Game) -> Iterator[str]:
    first, second = game.for_seat(1), game.for_seat(2)
    if first.labels == second.labels:
        yield f"The actions are {', '.join(first.labels)}."
    else:
        yield f"Seat 1's actions are {', '.join(first.labels)}."
        yield f"Seat 2's actions are {', '.join(second.labels)}."
    sides = [(first, second), (second, first)]
    for own, other in sides[:1] if game.payoffs.symmetric else sides:
        whose = "One's" if game.payoffs.symmetric else f"Seat {own.seat}'s"
        points = "; ".join(
            f"{' / '.join(show(own.payoff(action, [each])) for each in other.actions)} for {label}"
            for action, label in zip(own.actions, own.labels, strict=True)
        )
        yield f"{whose} points, against each of the other's actions in turn, are {points}."


def _by_formulas(block: Block) -> Iterator[str]:
    game = block.game
    definition = game.structure.definition
    for role, seats in members.seats_by_role(game).items():
        yield f"The role {role} has {_seats(seats)}."
    if neighbours := definition.neighbours:
        listed = "; ".join(f"{seat}: {plain.runs(own)}" for seat, own in enumerate(neighbours, 1))
        yield _NETWORKS.get(shape_of(neighbours), f"The neighbours of each seat are {listed}.")
    yield from (_draw(game, draw) for draw in definition.draws)
    for number, stage in enumerate(definition.stages, 1):
        place = f"Stage {number}: " if len(definition.stages) > 1 else ""
        is_last = stage.name == definition.stages[-1].name
        yield plain.capital(place + _stage(game, stage, is_last))
    for key, each in game.payoffs.formulas.items():
        name, _, role = key.partition(".")
        if name == "payoff":
            yield f"A round's points{f' for {role}' if role else ''} are: {each.text}"
    for name, value in game.parameters.items():
        yield f"The parameter {name} is {inline_toml(_whole(value))}."


def _draw(game: Game, draw: Draw) -> str:
    whose = draw.each.replace("_", " ")
    how = f"{draw.name} = {draw.value} is drawn for each {whose} in each {draw.every}"
    to = "that seat" if draw.each == "seat" and draw.to is None else _audience(game, draw.to)
    shown = {
        "before": f"shown to {to} at the start",
        "after": f"shown to {to} with the result",
        "never": "never shown",
    }
    return f"The number {how}, and is {shown[draw.shown]}."


def _stage(game: Game, stage: Stage, is_last: bool) -> str:
    """Who sees the last stage's answers in the end is a matter of the feedback."""
    asked = f"{_audience(game, stage.who)} is asked for {stage.name}"
    if stage.who and len(stage.who) > 1:
        asked = f"each of {_seats(stage.who, game)} is asked for {stage.name}"
    asked += ", one after another" if stage.in_turn else ""
    asked += f", if {stage.when}" if stage.when else ""
    to = _audience(game, stage.to)
    shown = {
        "before": f" It is shown to {to} before the next question.",
        "after": f" It is shown to {to} with the result.",
        "never": " It is shown to nobody else.",
    }
    is_plain = is_last and stage.shown == "before" and stage.to is None
    is_plain = is_plain and stage is game.structure.definition.stages[-1] and not stage.in_turn
    return (
        f"{asked}. An answer is {_actions(stage.actions)}.{'' if is_plain else shown[stage.shown]}"
    )


def _audience(game: Game, to: Audience) -> str:
    if isinstance(to, str):
        return f"the seat's {to}"
    return "everyone" if to is None or len(to) == game.players else _seats(to, game)


def _seats(seats: list[int] | tuple[int, ...], game: Game | None = None) -> str:
    """With `game`, their roles are named too."""
    roles = members.roles_of(game, seats) if game else []
    numbers = f"{'seat' if len(seats) == 1 else 'seats'} {plain.runs(seats)}"
    return f"{numbers} ({', '.join(roles)})" if roles else numbers


def _actions(actions: Actions) -> str:
    ends = f"from {show(actions.lowest)} to {show(actions.highest)}"
    if not actions.values:
        return f"any number {ends}"
    if actions.labels:
        pairs = zip(actions.labels, actions.values, strict=True)
        return "one of " + ", ".join(f"{label} ({show(value)})" for label, value in pairs)
    if answers.are_whole_numbers(actions):
        return f"a whole number {ends}"
    if (step := answers.even_step(actions)) and len(actions.values) > _LONGEST_LIST:
        return f"a number {ends}, in steps of {show(step)}"
    return "one of " + plain.listed(map(show, actions.values))


def _whole(value: object) -> object:
    """A parameter's numbers without ".0", as they were probably typed."""
    if isinstance(value, tuple):
        return list(map(_whole, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value
