"""Draws a small design from a seed. Between them, the seeds use every feature of a live session."""

import random

from tests.support import formula_games

FIRST_ONLINE_SEED = 1000  # from here on, groups start when full or arms are dealt, or both
ARMS = ("arm_quince", "arm_medlar")
ACTION_LABELS = ["Hunt", "Gather", "Stay out"]
SECOND_RATE = 13  # its `points_per_unit` shows in the instructions who was dealt the second arm
SECOND_LABELS = ["Sow", "Reap", "Rest"]  # for seat 2 of a rectangular matrix


def draw_design(seed):
    """The settings of a design file. Unless they are dealt, only the first of `ARMS` is played.

    Odd seeds give formula games. These have their `Rules` in plain Python under the key "rules".
    """
    chance, turn = random.Random(f"design {seed}"), seed // 2
    # Games and absence rules go by turns, so that a few seeds cover all pairs of them.
    design, draw_payoffs = (_formula_game if seed % 2 else _GAMES[turn % len(_GAMES)])(chance)
    if "rules" not in design:
        design |= draw_payoffs() | _talk_and_feedback(chance, design)
    design |= _seats(chance, design)
    design |= _absence(
        chance, design, ("end_group", "agent", "end_group", "agent", "wait")[turn % 5]
    )
    design |= _rounds(chance, design, draw_payoffs)
    design = _with_order(chance, design, draw_payoffs)
    design |= _money(chance, design) | _clocks(chance) | {"seed": chance.randrange(10**8, 10**9)}
    if chance.random() < 0.3:
        played = {"participation_fee": design["participation_fee"] + 1}
        design |= {
            "treatment": ARMS[0],
            "treatments": {ARMS[0]: played, ARMS[1]: {"history": True}},
        }
    for block in design["blocks"] if isinstance(design["blocks"], list) else ():
        if "belief_prize" in block:  # it cannot differ by block
            design["belief_prize"] = block.pop("belief_prize")
    return _with_arrivals(seed, design)


def starts_when_full(design):
    return design.get("start") == "when_full"


def deals_arms(design):
    return design.get("assign") == "matching_group"


def arm_settings(design, arm):
    return design | design.get("treatments", {}).get(arm, {})


def set_size(settings):
    """The seats that must be there for play to start."""
    return settings.get("matching_group") or max(b["group_size"] for b in block_settings(settings))


def block_settings(design):
    """The settings that hold in each block."""
    blocks = design["blocks"]
    return [design | changes for changes in ([{}] * blocks if isinstance(blocks, int) else blocks)]


def _formula_game(chance):
    game = formula_games.draw_game(chance)
    game |= {"wording": formula_games.OWN_WORDING} if chance.random() < 0.3 else {}
    return game, lambda: formula_games.draw_changes(chance, game["rules"])


def _effort_game(chance):
    statistic = chance.choice(["minimum", "minimum", "median", "maximum"])
    lowest = chance.choice([0, 1, 1])
    game = {
        "game": "min_effort",
        "statistic": statistic,
        "group_size": 3 if statistic == "median" else chance.choice([2, 2, 3]),
        "continuous": chance.random() < 0.2,
        "lowest": lowest,
        "highest": lowest + chance.choice([1, 4, 4, 6]),
        "penalty": chance.choice([0, 0, 2]),
    }

    def draw_payoffs():
        return {
            "benefit": chance.choice([20, 30, 45]),
            "costs": chance.sample([2, 5.5, 11, 19], chance.choice([1, 2, 3])),
            "constant": chance.choice([-10, 40, 75]),
        }

    return game, draw_payoffs


def _battle(chance):
    continuous = chance.random() < 0.25

    def draw_payoffs():
        if continuous:
            return {"b": chance.choice([0.2, 0.5, 0.8])}
        return {
            "high": chance.randint(30, 60),
            "low": chance.randint(10, 29),
            "miss": chance.randint(-5, 5),
        }

    return {"game": "battle_of_sexes", "group_size": 2, "continuous": continuous}, draw_payoffs


def _matrix(chance):
    size = chance.choice([2, 3])
    game = {"game": "matrix", "group_size": 2, "actions": ACTION_LABELS[:size]}
    shapes = {"payoffs": (size, size)}
    if chance.random() < 0.35:
        game["actions_2"] = SECOND_LABELS[: 5 - size]
        shapes = {"payoffs": (size, 5 - size), "payoffs_2": (5 - size, size)}
    elif chance.random() < 0.5:
        shapes["payoffs_2"] = size, size

    def draw_table(rows, columns):
        return [chance.sample(range(-9, 90), columns) for _ in range(rows)]

    return game, lambda: {name: draw_table(*shape) for name, shape in shapes.items()}


_GAMES = (_effort_game, _battle, _effort_game, _matrix)


def _talk_and_feedback(chance, design):
    return {
        "messages": chance.choice(["none", "none", "none", "intent", "leader", "chat"]),
        "beliefs": chance.random() < 0.3,
        "feedback": chance.choice(["all", design.get("statistic", "all"), "none"]),
    }


def _seats(chance, design):
    size = design["group_size"]
    groups = chance.choice([1, 2, 2, 3, 3, 4] if size == 2 else [1, 2, 2])
    seats = {
        "participants": groups * size,
        "matching": chance.choice(["block", "block", "block", "round", "round"]),
        "roles": chance.choice(["random", "random", "fixed"]),
        "history": chance.random() < 0.3,
    }
    if groups % 2 == 0 and chance.random() < (0.8 if groups == 4 else 0.25):
        seats["matching_group"] = groups * size // 2
    return seats


def _absence(chance, design, absent):
    settings = {"absent": absent}
    if chance.random() < (0.6 if absent == "agent" else 0.15):
        settings["agent_seats"] = chance.randint(1, design["participants"] // 2)
        settings["agent_placement"] = chance.choice(["pack", "spread"])
    # A page lists only some of a slider's numbers, too few to work out the default from.
    is_unknown = design.get("continuous") or "rules" in design
    if absent != "agent" and (is_unknown or chance.random() < 0.3):
        settings["lost_round_points"] = chance.choice([0, 13, 27.5])
    return settings


def _rounds(chance, design, draw_payoffs):
    settings = {"rounds": chance.choice([2, 2, 3]), "blocks": chance.choice([1, 2, 2, 3])}
    if chance.random() < 0.3:
        settings |= {"continuation": chance.choice([0.4, 0.6]), "rounds": chance.choice([1, 2])}
    size, pool = design["group_size"], design.get("matching_group", design["participants"])
    partners = design["matching"] == "block"
    may_merge = design.get("statistic") in ("minimum", "maximum") and design["roles"] != "fixed"
    merges = partners and may_merge and pool % (2 * size) == 0 and chance.random() < 0.7
    if not merges and (settings["blocks"] == 1 or chance.random() < 0.35):
        return settings
    blocks = [{"paid": False, "rounds": chance.choice([1, 2])} if chance.random() < 0.4 else {}]
    for _ in range(max(settings["blocks"] - 1, 1)):
        block = draw_payoffs() if chance.random() < 0.5 else {}
        if "rules" not in design and chance.random() < 0.3:
            block |= _talk_and_feedback(chance, design)
        blocks.append(block | ({"regroup": False} if partners and chance.random() < 0.5 else {}))
    if merges:
        blocks[-1] |= {"regroup": False, "group_size": 2 * size}
    return settings | {"blocks": blocks}


def _with_order(chance, design, draw_payoffs):
    """Some designs get perfect strangers, a matching for each block, or blocks in random order."""
    kinds = [None, None, None, "by block", "random order", "random order"]
    kind = chance.choice(kinds + ["strangers"] * 3 * (design["group_size"] == 2))
    if kind == "strangers":
        design = {k: v for k, v in design.items() if k not in ("continuation", "matching_group")}
        blocks = 1 if design["roles"] == "fixed" else chance.choice([1, 2])
        lengths = {"blocks": blocks, "rounds": 3 if blocks == 1 else 2}
        return design | lengths | {"matching": "perfect_stranger", "participants": 6}
    if kind == "by block":
        other = "round" if design["matching"] == "block" else "block"
        return design | {"blocks": [{}, draw_payoffs() | {"matching": other}]}
    if kind == "random order":
        practice = [{"paid": False, "rounds": 1}] if chance.random() < 0.3 else []
        last = draw_payoffs() | chance.choice([{}, {"rounds": 1}])
        return design | {"block_order": "random", "blocks": [*practice, {}, last]}
    return design


def _with_arrivals(seed, design):
    """Some sessions pay for waiting, start each matching group by itself, or deal two arms."""
    chance = random.Random(f"arrivals {seed}")
    if chance.random() < 0.4:
        design |= {"waiting_pay": chance.choice([0.25, 1.2, 6])}
    if seed < FIRST_ONLINE_SEED:
        return design
    when_full, dealt = chance.choice([(True, False), (False, True), (True, True), (True, True)])
    design = {key: value for key, value in design.items() if not key.startswith("treatment")}
    design = _in_two_sets(chance, design)
    if when_full:
        design |= {"start": "when_full", "lobby_seconds": 9}
    return design | _second_arm(chance, design) if dealt else design


def _in_two_sets(chance, design):
    """Seats for two matching groups, or for three if they are pairs."""
    size = max(block["group_size"] for block in block_settings(design))
    pool = 6 if design["matching"] == "perfect_stranger" else size
    pool, sets = chance.choice([(2, 3), (4, 2)]) if pool == 2 else (pool, 2)
    design |= {"participants": pool * sets, "matching_group": pool}
    if "agent_seats" in design:
        design["agent_seats"] = sets * min(design["agent_seats"], pool // 2)
    if pool == size and design["blocks"] == 1 and design["matching"] == "block":
        del design["matching_group"]
    return design


def _second_arm(chance, design):
    size, other = design["group_size"], {"points_per_unit": SECOND_RATE}
    if design["matching"] != "perfect_stranger":
        other["rounds"] = chance.choice([1, design["rounds"]])
    if design["absent"] != "wait" and chance.random() < 0.5:
        other["decision_seconds"] = 12
    seats = design["participants"]
    may_differ = design.get("statistic") in ("minimum", "maximum") and "agent_seats" not in design
    if may_differ and set_size(design) == size:
        other["group_size"], seats = 5 - size, chance.choice([5, 7])
        other |= {"matching_group": 5 - size} if "matching_group" in design else {}
    treatments = {ARMS[0]: {}, ARMS[1]: other}
    return {"assign": "matching_group", "participants": seats, "treatments": treatments}


def _money(chance, design):
    rules = ["all", "random_block"] + ([] if "continuation" in design else ["random_round"] * 2)
    small_points = design["game"] == "battle_of_sexes" and design["continuous"]
    return {
        "pay": chance.choice(rules),
        "points_per_unit": 1 if small_points else chance.choice([1, 7, 40]),
        "cash_unit": chance.choice([0.01, 0.1, 0.5]),
        "participation_fee": chance.choice([0, 2.5, 5]),
    }


def _clocks(chance):
    clocks = {
        "decision_seconds": chance.choice([8, 10, 14]),
        "chat_seconds": chance.choice([4, 7]),
        "reading_seconds": 45,
        "lobby_seconds": 25,
    }
    if chance.random() < 0.7:
        clocks["block_seconds"] = chance.choice([18, 24])
    if chance.random() < 0.4:
        clocks["agent_seconds"] = chance.choice([0, 3])
    return clocks
