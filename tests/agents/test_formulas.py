"""Formulas against Python's own evaluation in exact fractions, and what they refuse."""

import itertools
import math
import pickle
import random
import statistics
from fractions import Fraction

import numpy as np
import pytest

from agents import engines
from agents.definitions import Actions, Draw, GameError, Stage
from agents.formulas import formula_game
from agents.games import Game
from agents.recorded import settle_rounds
from agents.rounds import Round, RoundError

ROLES = ("Boss", "Hand", "Hand", "Hand", "Boss")
RING = tuple((seat % 5 + 1, (seat - 2) % 5 + 1) for seat in range(1, 6))
TENTHS = [Fraction(n, 10) for n in (1, 2, 3, 7, 20)]
PARAMETERS = {"rate": Fraction(3, 10), "costs": [4, 5, 6, 7, 8], "grid": [[1, 2], [3, 4, 5]]}
STAGES = (
    Stage("offer", Actions.among((1, 2, 3)), who=(1,)),
    Stage("vote", Actions.among((0, 1))),
    Stage("action", Actions.among(tuple(map(float, TENTHS))), when="vote or seat == 2"),
)
SETS = ["group", "others", "neighbours", "team", "rivals", "Boss", "Hand"]


def generated(rng, depth, member=False):
    """A formula. A number is written as N(...), which the exact evaluation makes a fraction."""

    def part():
        return generated(rng, depth - 1, member)

    def of_a_set():
        members = rng.choice(SETS) + rng.choice(["", "", ".vote"])
        function = rng.choice(["min", "max", "median", "mean", "sum", "count"])
        if function == "count" or member or rng.random() < 0.5:
            return f"{function}({members})"
        return f"{function}({generated(rng, min(depth, 2), True)} for x in {members})"

    leaves = ["own", "seat", "round", "size", "plays", "rate", "offer", "vote", "N(0.3)", "N(2)"]
    if depth <= 0:
        return rng.choice([*leaves, "x", "x", "x", "x"] if member else leaves)
    return rng.choice([
        of_a_set, of_a_set, of_a_set,
        lambda: f"({part()} {rng.choice(['+', '-', '*', '/', '//', '%'])} {part()})",
        lambda: f"({part()} {rng.choice('+-')} {part()})",
        lambda: f"({part()} {rng.choice(['==', '!=', '<', '<=', '>', '>='])} {part()})",
        lambda: f"({part()} <= {part()} < {part()})",
        lambda: f"({part()} {rng.choice(['and', 'or'])} {part()})",
        lambda: f"({part()} if {part()} else {part()})",
        lambda: f"({part()} if plays else {part()})",
        lambda: f"{rng.choice(['min', 'max'])}({part()}, {part()})",
        lambda: f"{rng.choice(['abs', 'floor', '-', 'not '])}({part()})".join("()"),
        lambda: f"({part()} ** {rng.choice('23')})",
        lambda: rng.choice(["costs[seat]", "grid[vote + 1][offer]", f"costs[{part()}]"]),
    ])()  # fmt: skip


class Items:
    """A list that counts from 1."""

    def __init__(self, items):
        self.items = {
            n: Items(i) if isinstance(i, list) else Fraction(i) for n, i in enumerate(items, 1)
        }

    def __getitem__(self, index):
        return self.items[index]


class Answers(list):
    pass


def exactly(formula, seat, offer, votes, actions):
    """None if Python fails too. Comparisons of fractions give bool, which counts as 0 or 1."""
    everyone = range(1, 6)
    members = {
        "group": everyone,
        "others": [n for n in everyone if n != seat],
        "neighbours": RING[seat - 1],
        "team": [n for n in everyone if ROLES[n - 1] == ROLES[seat - 1]],
        "rivals": [n for n in everyone if ROLES[n - 1] != ROLES[seat - 1]],
        **{role: [n for n in everyone if ROLES[n - 1] == role] for role in ROLES},
    }
    names = {}
    for name, seats in members.items():
        names[name] = Answers(actions[n - 1] for n in seats if actions[n - 1] is not None)
        names[name].vote = [Fraction(votes[n - 1]) for n in seats]
    own = actions[seat - 1]
    names |= {"own": own} if own is not None else {}
    names |= {"seat": seat, "round": 3, "size": 5, "plays": own is not None, "offer": offer}
    names |= {"vote": votes[seat - 1], "rate": PARAMETERS["rate"], "N": lambda n: Fraction(str(n))}
    names |= {"costs": Items(PARAMETERS["costs"]), "grid": Items(PARAMETERS["grid"])}
    names |= {
        "median": lambda values: statistics.median(map(Fraction, values)),
        "mean": lambda values: statistics.mean(map(Fraction, values)),
        "count": len,
        "floor": math.floor,
    }
    try:
        return float(eval(formula.replace(" / ", " * N(1) / "), names))
    except (NameError, ZeroDivisionError, KeyError, ValueError):
        return None


def game_of(payoff, **more):
    settings = {"stages": STAGES, "parameters": PARAMETERS, "seats": ROLES, "neighbours": RING}
    return Game.of(formula_game(players=5, payoff=payoff, **settings | more), 5)


def cases(rng, count):
    for _ in range(count):
        votes = [int(rng.random() < 0.8) for _ in ROLES]
        actions = [
            rng.choice(TENTHS) if vote or n == 2 else None for n, vote in enumerate(votes, 1)
        ]
        yield rng.randint(1, 3), votes, actions


def assert_agrees(formulas, rng):
    """The first formula is the payoff, and the others are results."""
    typed = [formula.replace("N(", "(") for formula in formulas]
    game = game_of(typed[0], feedback={f"r{n}": text for n, text in enumerate(typed)})
    structure, rounds = game.structure, list(cases(rng, 6))
    table = np.full((len(structure.columns), 5 * len(rounds)), np.nan)
    table[structure.column("offer"), ::5] = [offer for offer, _, _ in rounds]
    table[structure.column("vote")] = [vote for _, votes, _ in rounds for vote in votes]
    table[0] = np.array([action for _, _, actions in rounds for action in actions], float)
    settle_rounds(game, table, [3] * len(rounds), [0] * len(rounds))
    valued = 0
    for column, formula in [
        ("payoff", formulas[0]),
        *((f"r{n}", f) for n, f in enumerate(formulas)),
    ]:
        exact = [exactly(formula, seat, *case) for case in rounds for seat in range(1, 6)]
        expected = pytest.approx(np.array(exact, float), rel=1e-9, abs=1e-8, nan_ok=True)
        assert table[structure.column(column)] == expected, formula
        valued += sum(value is not None for value in exact)
    return valued


def test_generated_formulas_in_plain_python(monkeypatch):
    monkeypatch.setattr(engines, "PLAIN_SECONDS", math.inf)
    rng = random.Random(1)
    valued = sum(assert_agrees([generated(rng, 3) for _ in range(3)], rng) for _ in range(60))
    assert valued > 60 * 4 * 30 / 2  # most cases have a value, and the rest fail on both sides


def test_generated_formulas_compiled(monkeypatch):
    monkeypatch.setattr(engines, "PLAIN_SECONDS", 0)
    rng = random.Random(2)
    assert assert_agrees([generated(rng, 3) for _ in range(8)], rng) > 100


@pytest.mark.parametrize("count", range(1, 6))
def test_a_median_with_and_without_ones_own_action(count):
    stages = (Stage("action", Actions.among((1, 2, 5)), when=f"seat <= {count}"),)
    game = Game.of(formula_game(players=5, payoff="median(group)", stages=stages), 5)
    for actions in itertools.product((1, 2, 5), repeat=count):
        round = played(game, action=actions)
        assert set(round.table[1]) == {statistics.median(actions)}


def played(game, **answers):
    round = Round(game)
    round.make_draws(1, 1, 1, 1, range(1, game.players + 1))
    for name, values in answers.items():
        for seat, value in enumerate(values, 1):
            round.put(name, seat, np.nan if value is None else value)
    assert round.complete
    round.settle()
    return round


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("sqrt(rate * 30)", 3), ("exp(log(7))", 7), ("2 ** -1", 0.5), ("2 × own − 1", -0.8),
        ("0.1 + 0.2 == 0.3", 1), ("floor(0.3 / 0.1)", 3), ("costs[0.3 / 0.1]", 6),
        ("True + True", 2), ("sum([x for x in group.vote])", 5), ("own.vote + offer", 3),
    ],
)  # fmt: skip
def test_functions_and_binary_noise(formula, value):
    round = played(game_of(formula), offer=[2], vote=[1] * 5, action=[0.1] * 5)
    assert round.get("payoff", 1) == value


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("own", "this seat was asked for no action"),
        ("1 / (offer - 2)", r"1 / \(offer - 2\) divides by zero"),
        ("1 + grid[1][offer + 1]", "asks for item 3 of a list that has the items 1 to 2"),
        ("min(Boss)", r"min\(Boss\) needs an answer, and nobody gave one"),
        ("1 / 0 if plays else log(vote)", r"log\(vote\) takes the logarithm"),
        ("sum(1 / x for x in group.vote)", "1 / x divides by zero"),
        ("9 ** 9 ** 9", "too large"),
    ],
)
def test_a_failure_names_its_term_and_its_case(formula, reason):
    case = r"The case: seat 1 \(Boss\) in round 1 of block 1; offer = 2, -, -, -, -; vote = 0, 0"
    with pytest.raises(RoundError, match=f"{reason}.*{case}"):
        played(game_of(formula), offer=[2], vote=[0] * 5, action=[None, 0.1])


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("__import__('os')", "there is no function __import__"),
        ("own.__class__", "there is no stage or draw __class__"),
        ("(1).real", "is not allowed"),
        ("(lambda: 1)()", "is not allowed"),
        ("(x := 1)", "is not allowed"),
        ("f'{own}'", "is not allowed"),
        ("game", "the name game is unknown"),
        ("2 * Rate", "at character 5: the name Rate is unknown. Did you mean rate"),
        ("own ^ 2", r"write a power with \*\*"),
        ("2 own", "Write every product with"),
        ("own = 1", "write =="),
        ("0,5 * own", "Write 0.5"),
        ("own # - 1", "cannot hold a # sign"),
        ("own == 'Enter'", "an action's number"),
        ("group", r"group is a set. Use a function of it, as in min\(group\)"),
        ("group[1]", "a set has no order"),
        ("costs", r"costs is a list. Pick an item, as in costs\[1\]"),
        ("rate[1]", "only a list"),
        ("count(x == 1 for x in group)", r"Try sum\(x == 1 for x in group\)"),
        ("sum(sum(y for y in group) for x in group)", "one level of for"),
        ("sum(vote)", r"Try sum\(group.vote\)"),
        ("other", "group of two, not of 5"),
        ("uniform(0, 1)", "belongs in a draw"),
        ("1e999", "is not allowed"),
        ("own+" * 600 + "1", "at most 2,000"),
        ("-" * 100 + "1", "nested at most 60"),
        ("(" * 300 + "1" + ")" * 300, "cannot be read"),
    ],
)
def test_a_formula_reaches_nothing_but_its_names(formula, message):
    with pytest.raises(GameError, match=message):
        game_of(formula)


def test_terms_that_are_used_twice_cost_no_more():
    """Each level doubles the ways through the formula."""
    formula = "own"
    for _ in range(25):
        formula = f"(0 < {formula} < 2) ** 2"
    assert played(game_of(formula), offer=[1], vote=[1] * 5, action=[0.1] * 5).get("payoff", 1) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"stages": (Stage("action", STAGES[2].actions, when="vote"), STAGES[1])},
         "stages.1.when.*uses vote, which has not been answered"),
        ({"stages": (Stage("action", STAGES[2].actions, when="sum(group) < 1"),)}, "uses action"),
        ({"stages": (STAGES[1],)}, 'must have name = "action"'),
        ({"stages": (*STAGES, STAGES[1])}, "Seat 1 is asked for vote twice"),
        ({"draws": (Draw("a", "b"), Draw("b", "1"))}, "b is not drawn yet"),
        ({"draws": (Draw("a", "vote"),)}, "a draw comes before every answer"),
        ({"draws": (Draw("a", "seat"),)}, 'Try each = "seat"'),
        ({"draws": (Draw("a", "1"), Draw("b", "a", every="block"))}, 'Try every = "round"'),
        ({"draws": (Draw("rate", "1"),)}, "The draw rate is already a parameter"),
        ({"parameters": {"lambda": 1}}, "Try my_lambda"),
        ({"parameters": {"size": 1}}, "already a word of the formulas"),
        ({"parameters": {"mixed": [1, [2]]}}, "a list of such lists"),
        ({"neighbours": ((9,),) * 5}, "must fit 5 seats"),
    ],
)  # fmt: skip
def test_a_game_that_cannot_be_played_is_refused(change, message):
    with pytest.raises(GameError, match=message):
        game_of("1", **change)


def test_other_values_and_another_group_size_share_the_compiled_class():
    def rules(players, rate, costs):
        payoff = "rate * costs[1] * sum(x == own for x in others)"
        stages = (Stage("action", Actions.among((1, 2))),)
        parameters = {"rate": rate, "costs": costs}
        return formula_game(
            players=players, payoff=payoff, stages=stages, parameters=parameters
        ).payoffs

    first, second = rules(3, 1, [1]), rules(9, 2.5, [1, 2, 3])
    assert type(first) is type(second)
    assert first != second == pickle.loads(pickle.dumps(second))
