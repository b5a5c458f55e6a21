"""Draws small formula games. Between them, they use every key of docs/formulas.md."""

import statistics
from dataclasses import replace

from tests.support.formula_rules import Draw, Formula, Options, Rules, Stage, exact

OWN_WORDING = "own"
OTHER_STAGES = ("offer", "vote", "rating")
_FIGURES = {
    "min": min, "max": max, "sum": sum, "mean": statistics.mean, "median": statistics.median,
}  # fmt: skip
_ACTIONS = (
    Options((1, 2, 3)),
    Options((1, 2, 3)),
    Options((0, 10, 25)),
    Options((-1, 0.5, 2)),
    Options((0, 1), ("Keep", "Join")),
    Options((0, 1), ("Keep", "Join")),
    Options((0, 5), continuous=True),
)
_UNORDERED = Options((1, 2, 3), ("North", "East", "South"))
_ROLES = {
    2: [("Buyer", "Seller")],
    3: [("Chief", "Crew", "Crew"), ("Crew", "Chief", "Crew")],
    4: [("Chief", "Crew", "Crew", "Crew"), ("Owl", "Owl", "Fox", "Fox"), ("Owl", "Fox") * 2],
}
_YES_OR_NO = Options((0, 1), ("Nay", "Aye"))


def draw_study(chance):
    """A whole design, with blocks and a way of matching, for tests that need no people."""
    design = draw_game(chance)
    size, blocks = design["group_size"], [{}]
    design |= {"participants": 2 * size, "rounds": chance.choice([2, 3])}
    design |= {"matching": chance.choice(["block", "round"]), "history": chance.random() < 0.3}
    design |= {"roles": chance.choice(["random", "random", "fixed"])}
    if chance.random() < 0.5:
        blocks.append(draw_changes(chance, design["rules"]))
        blocks[-1] |= chance.choice([{}, {"matching": "round"}, {"matching": "block"}])
        design |= chance.choice([{}, {"block_order": "random", "matching_group": size}])
    elif size == 2 and chance.random() < 0.6:
        design |= {"participants": 6, "matching": "perfect_stranger"}
    return design | {"blocks": blocks}


def draw_game(chance):
    """A game's settings, with its `Rules` under the key "rules"."""
    rules = _draw_round(chance, _frame(chance))
    return rules.settings() | {"rules": rules} | _talk(chance, rules)


def draw_changes(chance, rules):
    """A block's settings: another value of a parameter, or another game for the same seats."""
    if chance.random() < 0.5:
        changed = _draw_round(chance, rules)
        return changed.block_settings() | {"rules": changed} | _talk(chance, changed)
    rate = {"rate": chance.choice([1, 6])}
    return {"parameters": rate, "rules": replace(rules, parameters=rules.parameters | rate)}


def _talk(chance, rules):
    messages = ["none", "none", "intent", "leader"] if _is_plain(rules) else ["none"] * 6
    talk = {"messages": chance.choice([*messages, "chat"]), "beliefs": bool(rules.guessed)}
    return talk | ({"belief_prize": 3} if rules.guessed else {})


def _frame(chance):
    size = chance.choice([2, 2, 3, 3, 3, 4, 4])
    line = [[other for other in (s - 1, s + 1) if 1 <= other <= size] for s in range(1, size + 1)]
    one_way = [[seat % size + 1] for seat in range(1, size + 1)]
    networks = ["ring", "ring", "star", line, one_way]
    return Rules(
        size,
        chance.choice([*_ACTIONS, _UNORDERED]),
        roles=chance.choice(_ROLES[size]) if chance.random() < 0.45 else (),
        network=chance.choice(networks) if size > 2 and chance.random() < 0.45 else None,
        parameters={
            "rate": chance.choice([2, 3, 4.5]),
            "dues": [chance.randint(0, 9) for _ in range(size)],
            "grid": [[chance.randint(-9, 40) for _ in range(3)] for _ in range(3)],
        },
    )


def _draw_round(chance, frame):
    """Other draws, stages, payoffs and feedback for the same seats and actions."""
    if chance.random() < 0.15:  # only such a game has messages and guesses
        rules = replace(frame, draws=(), stages=(Stage("action", frame.actions),))
    else:
        rules = replace(frame, draws=tuple(_draws(chance, frame)))
        rules = replace(rules, stages=tuple(_stages(chance, rules)))
    return replace(rules, feedback=_feedback(chance, rules), **_payoffs(chance, rules))


def create_session(server, config, participants, **settings):
    """A game that no table can state is refused until it has the researcher's instructions."""
    created = server.request_session(config, participants, **settings)
    if not created.ok and "instructions.md" in created.text:
        return server.create(config, participants, wording=OWN_WORDING, **settings)
    assert created.ok, f"{config}: {created.text}"
    return server.session(created.json()["code"])


def write_wording(study):
    """A researcher's own instructions and quiz, which suit any of these games."""
    folder = study / "wording" / OWN_WORDING
    folder.mkdir(parents=True)
    (folder / "instructions.md").write_text(
        "## The harbour\n\nYour crew has {{ group_size }} members, and the rate is {{ rate }}.\n\n"
        "{{ payoff_table }}\n"
    )
    (folder / "quiz.toml").write_text('[sum]\ntext = "What is 2 + 3?"\nanswer = 5\n')


def _is_plain(rules):
    """Whether everyone chooses an action at once, and nothing else happens."""
    return rules.stages == (Stage("action", rules.actions),) and not rules.draws


def _someone(chance, rules):
    """A `who` or `to` that leaves somebody out."""
    if rules.roles and chance.random() < 0.7:
        return chance.choice(rules.roles)
    return chance.choice([1, rules.size, sorted(chance.sample(rules.seats, rules.size - 1))])


def _draws(chance, rules):
    def sight():
        shown = chance.choice(["before", "before", "after", "never"])
        is_limited = shown != "never" and chance.random() < 0.35
        return {"shown": shown, "to": _someone(chance, rules) if is_limited else None}

    if chance.random() < 0.45:
        return
    sharing = {
        "each": chance.choice(["group", "group", "seat", "matching_group"]),
        "every": chance.choice(["round", "round", "round", "block"]),
    }
    if chance.random() < 0.5:
        yield Draw(
            "state", "pick(2, 5, 8)",
            lambda seat: seat.value("state") in (2, 5, 8), **sharing, **sight(),
        )  # fmt: skip
    else:
        # With four decimals, a number is found in a page only if it was put there.
        yield Draw(
            "state", "uniform(1, 9)",
            lambda seat: 1 <= seat.value("state") <= 9, decimals=4, **sharing, **sight(),
        )  # fmt: skip
    if chance.random() < 0.45:
        yield Draw(
            "hint", chance.choice(["state + uniform(-1, 1)", "state + normal(0, 0.1)"]),
            lambda seat: abs(seat.value("hint") - seat.value("state")) <= 1,
            each="seat", decimals=4, **sight(),
        )  # fmt: skip


def _sight(chance, rules):
    shown = chance.choice(["before", "before", "before", "after", "never"])
    audiences = [_someone(chance, rules)]
    audiences += ["team"] * bool(rules.roles) + ["neighbours"] * 2 * bool(rules.network)
    is_limited = shown != "never" and chance.random() < 0.35
    return {"shown": shown, "to": chance.choice(audiences) if is_limited else None}


def _stages(chance, rules):
    opening = chance.choice([None, None, None, "offer", "vote"])
    closing = chance.random() < 0.25
    conditions = [Formula("seat <= round + 1", lambda seat: seat.number <= seat.round + 1)]
    who = _someone(chance, rules) if chance.random() < 0.15 else None
    if rules.draws:
        conditions.append(Formula("state > 3", lambda seat: seat.value("state") > 3))
    if opening == "offer":
        single = [role for role in rules.roles if rules.roles.count(role) == 1]
        proposer = chance.choice(single or [1, rules.size])
        yield Stage("offer", Options((2, 4, 6)), who=proposer, **_sight(chance, rules))
        conditions = [Formula("offer > 2", lambda seat: seat.value("offer") > 2)]
        who = chance.choice([None, _all_but(rules, proposer), _all_but(rules, proposer)])
    elif opening == "vote":
        yield Stage("vote", _YES_OR_NO, in_turn=chance.random() < 0.3, **_sight(chance, rules))
        conditions = [
            Formula("vote == 1", lambda seat: seat.value("vote") == 1),
            Formula("sum(group.vote) >= 1", lambda seat: any(seat.answers("group", "vote"))),
        ]
    when = chance.choice(conditions) if chance.random() < (0.5 if opening else 0.2) else None
    order = chance.choice(["at once", "at once", "at once", "in turn", "leader"])
    sight = _sight(chance, rules) if closing or order != "at once" else {}
    if order == "leader" and not (who or when):
        leader = _someone(chance, rules)
        yield Stage("action", rules.actions, who=leader, **sight)
        yield Stage("action", rules.actions, who=_all_but(rules, leader))
    else:
        yield Stage("action", rules.actions, who, when, order == "in turn", **sight)
    if closing:
        rater = _someone(chance, rules) if chance.random() < 0.5 else None
        scale = chance.choice([Options((0, 1, 3)), Options((0, 2), continuous=True)])
        yield Stage("rating", scale, who=rater)


def _all_but(rules, who):
    return [seat for seat in rules.seats if seat not in rules.named(who)]


def _all_play(rules):
    own = (rules.stage_of("action", seat) for seat in rules.seats)
    return all(stage and not stage.when for stage in own)


def _sets(rules):
    local = ["neighbours"] * 4 * bool(rules.network)
    return [
        "group",
        "others",
        "others",
        *local,
        *(["team", "rivals", *rules.roles] if rules.roles else []),
    ]


def _figure(chance, rules, among):
    """A figure of a set of actions, which is 0 if nobody in the set was asked."""
    if rules.actions is _UNORDERED or (not rules.actions.continuous and chance.random() < 0.2):
        value = chance.choice(rules.actions.values)
        text = f"sum(x == {value} for x in {among})"
        return Formula(text, lambda seat: seat.answers(among).count(exact(value)))
    name = chance.choice(list(_FIGURES))
    text = f"{name}({among})"
    return Formula(
        text if _all_play(rules) or name == "sum" else f"({text} if count({among}) else 0)",
        lambda seat: _FIGURES[name](seat.answers(among) or [0]),
    )


def _of_own_action(chance, rules):
    """What a seat earns by its action, and the figure that `beliefs` would ask for, if any."""
    among = chance.choice(_sets(rules))
    if rules.actions.values == (1, 2, 3) and _all_play(rules) and chance.random() < 0.5:
        if rules.size == 2:
            return _from_grid("other", "others", min), min
        if rules.actions is not _UNORDERED:
            return _from_grid(f"max({among})", among, max), max if among == "others" else None
    if rules.actions is _UNORDERED or (not rules.actions.continuous and chance.random() < 0.25):
        text = f"rate * sum(x == own for x in {among})"
        return Formula(text, lambda seat: _rate(seat) * seat.answers(among).count(seat.own)), None
    figure = _figure(chance, rules, among)
    guessed = _FIGURES.get(figure.text.removesuffix("(others)"))
    return chance.choice([
        Formula(
            f"rate * {figure.text} - own",
            lambda seat: _rate(seat) * figure.of(seat) - seat.own,
        ),
        Formula(
            f"own * (rate - {figure.text})",
            lambda seat: seat.own * (_rate(seat) - figure.of(seat)),
        ),
        Formula(
            f"rate - abs(own - {figure.text})",
            lambda seat: _rate(seat) - abs(seat.own - figure.of(seat)),
        ),
    ]), guessed if guessed in (min, max, sum) else None  # fmt: skip


def _rate(seat):
    return exact(seat.parameter("rate"))


def _from_grid(text, among, figure):
    def points(seat):
        row = seat.parameter("grid")[int(seat.own) - 1]
        return _rate(seat) + row[int(figure(seat.answers(among))) - 1]

    return Formula(f"rate + grid[own][{text}]", points)


def _further_terms(chance, rules):
    names = rules.columns
    if "state" in names and chance.random() < 0.7:
        yield Formula("state", lambda seat: seat.value("state"))
    if "offer" in names and chance.random() < 0.7:
        yield Formula("offer", lambda seat: seat.value("offer"))
    for name in (name for name in ("vote", "rating") if name in names and chance.random() < 0.5):
        yield Formula(
            f"sum(others.{name})", lambda seat, name=name: sum(seat.answers("others", name))
        )
    if chance.random() < 0.15:
        yield Formula("dues[seat]", lambda seat: seat.parameter("dues")[seat.number - 1])
    if not _is_plain(rules) and chance.random() < 0.1:
        yield Formula("round", lambda seat: seat.round)


def _payoff(chance, rules):
    chosen, guessed = _of_own_action(chance, rules)
    terms, base = [chosen, *_further_terms(chance, rules)], chance.choice([0, 20, 50])
    if not _all_play(rules):
        figure = _figure(chance, rules, "group")
        idle = chance.choice([Formula("7", lambda seat: 7), figure])
        terms[0] = Formula(
            f"({chosen.text} if plays else {idle.text})",
            lambda seat: (idle if seat.own is None else chosen).of(seat),
        )
    text = " + ".join([str(base), *(term.text for term in terms)])
    return Formula(text, lambda seat: base + sum(term.of(seat) for term in terms)), guessed


def _payoffs(chance, rules):
    if rules.roles and chance.random() < 0.6:
        by_role = {role: _payoff(chance, rules)[0] for role in dict.fromkeys(rules.roles)}
        return {"payoffs": by_role, "guessed": None}
    payoff, guessed = _payoff(chance, rules)
    return {"payoffs": {None: payoff}, "guessed": guessed if _is_plain(rules) else None}


def _feedback(chance, rules):
    results = {"Tally": _figure(chance, rules, chance.choice(_sets(rules)))}
    local = ["neighbours"] * 3 * bool(rules.network)
    return chance.choice(["all", "all", "payoff", "none", "none", results, *local])
