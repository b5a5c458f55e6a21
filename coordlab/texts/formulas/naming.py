"""What participants call a game's draws, stages and figures, and their values. It is plain text."""

from collections.abc import Mapping

from agents import Game
from agents.definitions import ACTION, Actions, Stage
from agents.formulas.figures import Figure
from agents.payoffs import advice_column
from coordlab.texts import answers
from coordlab.texts import wording_names as names
from coordlab.texts.formulas import members, plain
from coordlab.texts.formulas.others import COMBINATION, MATCHES, has_words
from coordlab.texts.formulas.quantities import (
    ROUND,
    Payoff,
    Quantity,
    Value,
    actions_of,
    draw_named,
    stage_for,
    stages_named,
)
from coordlab.texts.language import show


def stage_title(stage: Stage) -> str:
    if stage.name == ACTION:
        return names.given(stage) or plain.say("Choice")
    return plain.capital(names.label(stage))


def title(game: Game, name: str, seat: int = 0) -> str:
    """Of a draw, or of the stage of this name that asks `seat`."""
    if draw := draw_named(game, name):
        return plain.capital(names.label(draw))
    return stage_title(stage_for(game, name, seat) or stages_named(game, name)[0])


def whose(label: str, who: str) -> str:
    return plain.say("{label} ({who})", label=label, who=who)


def quoted(name: str) -> str:
    """A name that stands in a sentence."""
    return plain.say("“{name}”", name=name)


def own_title(game: Game, name: str) -> str:
    """Of the seat's own answer."""
    if _is_unlabelled_action(game, name, game.seat):
        return plain.say("Your choice")
    return whose(title(game, name, game.seat), plain.say("you"))


def partners_title(game: Game, name: str) -> str:
    partner = 3 - game.seat
    if _is_unlabelled_action(game, name, partner):
        return plain.say("Your partner's choice")
    return whose(title(game, name, partner), plain.say("your partner"))


def word(game: Game, name: str, seat: int, value: float) -> str:
    """A draw's value, or a seat's answer."""
    if not draw_named(game, name):
        return answers.word(actions_of(game, name, seat), value, name)
    # Where chance changes no payoff, a draw that is always one of the actions names that action.
    program = game.payoffs.program
    used = {each.value for each in program.scalars} | {each.column for each in program.aggregates}
    chance_pays = any(draw.name in used for draw in game.structure.draws)
    if advice_column(game) == game.structure.column(name) and not chance_pays:
        return answers.word(actions_of(game, ACTION, seat), value)
    return show(value)


def name_of(payoff: Payoff, quantity: Quantity) -> str:
    """The heading under which the seat meets a quantity."""
    game, name = payoff.game, quantity.column
    if name == ROUND:
        return plain.say("Round")
    if quantity.figure and quantity.sums_up:
        return _figure_name(game, quantity.figure)
    if not quantity.seats:
        return title(game, name)
    if quantity.seats == (game.seat,):
        return own_title(game, name)
    if game.players == 2:
        return partners_title(game, name)
    (seat,) = quantity.seats
    who = _kind_of_member(payoff, name, seat)
    singles = (q for q in payoff.quantities if q.figure and not q.sums_up and q.column == name)
    alike = [q.seats[0] for q in singles if _kind_of_member(payoff, name, q.seats[0]) == who]
    if len(alike) > 1:
        place = alike.index(seat) + 1
        who = plain.say("{who} {place} of {count}", who=who, place=place, count=len(alike))
    return whose(title(game, name, seat), who)


def value_word(game: Game, quantity: Quantity, value: Value) -> str:
    figure = quantity.figure
    if value is None:
        return plain.say("nobody is asked") if quantity.sums_up else plain.say("not asked")
    if quantity.column == ROUND:
        return show(value)
    if not (figure and quantity.sums_up):
        return word(game, quantity.column, (*quantity.seats, game.seat)[0], value)
    if quantity.bundle and figure.function == COMBINATION:
        chosen = quantity.bundle.combinations[int(value)]
        return plain.listed(word(game, ACTION, figure.seats[0], action) for action in chosen)
    if pair := _counted_pair(game, figure):
        total = value * (len(figure.answers) if figure.function == "mean" else 1)
        first, second = pair.values
        return show(round((total - first * len(figure.answers)) / (second - first)))
    if pair := _any_or_all(game, figure):
        return plain.say("Yes") if value == pair.highest else plain.say("No")
    if figure.function in ("min", "max", "median") and not figure.term:
        return word(game, figure.column, (*figure.seats, game.seat)[0], value)
    return show(value)


def suppose(payoff: Payoff, values: Mapping[Quantity, Value], between: str = "; ") -> str:
    """Some quantities with their values, as in "Bonus (Manager): 8"."""
    named = ((name_of(payoff, q), value_word(payoff.game, q, v)) for q, v in values.items())
    return between.join(f"{name}: {value}" for name, value in named)


def legend(game: Game, quantity: Quantity) -> str:
    """What a reader must know to make sense of a figure."""
    figure = quantity.figure
    if not (figure and quantity.sums_up) or quantity.bundle or draw_named(game, figure.column):
        return ""
    who = "" if figure.sure else plain.say("Only the members who are asked count.")
    return f"{who} {_numbers_behind_labels(game, figure)}".strip()


def _numbers_behind_labels(game: Game, figure: Figure) -> str:
    actions = actions_of(game, figure.column, figure.seats[0])
    is_count = figure.test or figure.function == "count" or _counted_pair(game, figure)
    if is_count or _any_or_all(game, figure) or not actions.labels:
        return ""
    pairs = (f"{answers.word(actions, v, figure.column)} = {show(v)}" for v in actions.values)
    return plain.say("For this, the options count as numbers: {list}.", list=plain.listed(pairs))


def _is_unlabelled_action(game: Game, name: str, seat: int) -> bool:
    stage = stage_for(game, name, seat)
    return name == ACTION and not (stage and names.given(stage))


def _kind_of_member(payoff: Payoff, name: str, seat: int) -> str:
    """A formula treats the members of a set alike, so their own numbers do not matter."""
    game = payoff.game
    if len(members.roles_of(game, [seat])) or game.payoffs.scope.only_seat.get(name) == seat:
        return members.short_name(game, [seat])
    sets = {each.set for each in game.payoffs.payoff_formula(game.role).aggregates}
    kinds = [plain.say("neighbour")] if "neighbours" in sets and seat in game.neighbours else []
    if sets - {"group", "others", "neighbours"}:
        kinds.append(names.role(members.role_at(game, seat)))
    return ", ".join(kinds) or plain.say("other member")


def _labelled_pair(game: Game, figure: Figure) -> Actions | None:
    """The answers that the figure is taken over, if they are two with labels."""
    if figure.term or draw_named(game, figure.column):
        return None
    offered = {actions_of(game, figure.column, seat) for seat in figure.seats}
    pair = offered.pop()
    return pair if not offered and len(pair.labels) == 2 else None


def _counted_pair(game: Game, figure: Figure) -> Actions | None:
    """Their sum or mean is better told as a count of the second."""
    if figure.function not in ("sum", "mean") or not (pair := _labelled_pair(game, figure)):
        return None
    all_answer = not any(stage.when for stage in stages_named(game, figure.column))
    return pair if all_answer or (figure.function == "sum" and not pair.lowest) else None


def _any_or_all(game: Game, figure: Figure) -> Actions | None:
    """Their highest tells whether anyone chose the second, and their lowest whether all did."""
    return _labelled_pair(game, figure) if figure.function in ("min", "max") else None


def _figure_name(game: Game, figure: Figure) -> str:
    among, name = _among(game, figure), figure.column
    seat = (*figure.seats, game.seat)[0]
    if not has_words(figure):
        return plain.say("The figure that the instructions describe")
    if figure.function == MATCHES:
        text = plain.say("How many {among} choose the same as you", among=among)
    elif figure.function == COMBINATION:
        text = plain.say("The choices {among}, in any order", among=among)
    elif figure.function == "count":
        text = plain.say("How many {among} are asked", among=among)
    elif pair := _counted_pair(game, figure):
        answer = answers.word(pair, pair.highest, name)
        text = plain.say("How many {among} choose {answer}", among=among, answer=answer)
    elif pair := _any_or_all(game, figure):
        answer = answers.word(pair, pair.highest, name)
        if figure.function == "max":
            text = plain.say("Whether anyone {among} chooses {answer}", among=among, answer=answer)
        else:
            text = plain.say(
                "Whether everyone {among} chooses {answer}", among=among, answer=answer
            )
    elif figure.test and figure.function == "mean":
        answer = _passing(game, figure, seat)
        text = plain.say("The share {among} who choose {answer}", among=among, answer=answer)
    elif figure.test:
        answer = _passing(game, figure, seat)
        text = plain.say("How many {among} choose {answer}", among=among, answer=answer)
    elif _is_unlabelled_action(game, name, seat):
        return {
            "min": lambda: plain.say("The lowest choice {among}", among=among),
            "max": lambda: plain.say("The highest choice {among}", among=among),
            "median": lambda: plain.say("The median choice {among}", among=among),
            "mean": lambda: plain.say("The average choice {among}", among=among),
            "sum": lambda: plain.say("The sum of the choices {among}", among=among),
        }[figure.function]()
    else:
        text = {
            "min": lambda: plain.say("the lowest {among}", among=among),
            "max": lambda: plain.say("the highest {among}", among=among),
            "median": lambda: plain.say("the median {among}", among=among),
            "mean": lambda: plain.say("the average {among}", among=among),
            "sum": lambda: plain.say("the sum {among}", among=among),
        }[figure.function]()
        return f"{title(game, name, seat)}, {text}"
    return text if name == ACTION else whose(text, title(game, name, seat))


def _passing(game: Game, figure: Figure, seat: int) -> str:
    """The answers that pass the figure's test."""
    assert figure.test
    sign, bound = figure.test
    if not draw_named(game, figure.column):
        actions = actions_of(game, figure.column, seat)
        if actions.labels:
            passing = [value for value in actions.values if figure.of([value])]
            return plain.either([word(game, figure.column, seat, v) for v in passing] or ["–"])
    return compared(sign, show(bound))


def compared(sign: str, bound: str) -> str:
    return {
        "==": lambda: bound,
        "!=": lambda: plain.say("anything but {bound}", bound=bound),
        "<": lambda: plain.say("less than {bound}", bound=bound),
        "<=": lambda: plain.say("at most {bound}", bound=bound),
        ">": lambda: plain.say("more than {bound}", bound=bound),
        ">=": lambda: plain.say("at least {bound}", bound=bound),
    }[sign]()


def _among(game: Game, figure: Figure) -> str:
    seats = set(figure.seats)
    if figure.among == "neighbours":
        return plain.say("among your neighbours")
    if len(seats) == game.players - 1 and figure.with_own:
        return plain.say("in your group, yours included")
    if figure.among == "rivals":
        return plain.say("among the members with another role than yours")
    if figure.among == "others" and len(seats) == game.players - 1:
        return plain.say("among the other members")
    if (roles := members.roles_of(game, seats)) and not figure.with_own:
        role = plain.either(list(map(names.role, roles)))
        return plain.say("among the members with the role {role}", role=role)
    if members.roles_of(game, [*seats, game.seat]) == [game.role]:
        if figure.with_own:
            return plain.say("among the members with your role, yours included")
        return plain.say("among the other members with your role")
    numbers = plain.runs([*seats, game.seat] if figure.with_own else seats)
    return plain.say("among members {numbers}", numbers=numbers)
