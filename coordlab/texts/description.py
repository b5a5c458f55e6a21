"""A design in plain English, so that the experimenter sees what the settings were taken to mean."""

from collections.abc import Iterator

from agents import Game
from agents.games import BATTLE, MATRIX, ORDER_STATISTIC, SHOW_ALL, SHOW_NOTHING, SHOW_STATISTIC
from coordlab.design import Block, Design
from coordlab.loading.learners import dealt_to, is_model, resolve_learner, seats_a_model
from coordlab.play import money
from coordlab.policies.language_model import calls_needed
from coordlab.texts.language import Money, fill, show, speaking
from coordlab.texts.outline import rules_may_change
from coordlab.texts.tables import formula, landmarks

_ABSENT = {
    "agent": "The agent {learner} plays in empty seats, and for people who are away.",
    "wait": "A group waits for its members until they choose or you stop the wait.",
    "end_group": "If someone misses a deadline, their group's rounds end until the next draw.",
}
_MESSAGES = {
    "none": "There are no messages.",
    "intent": "Before choosing, everyone names an action to the group.",
    "leader": "Before choosing, the group's leader names an action to the group.",
    "chat": "Before choosing, the group chats for {chat_seconds} s.",
}
_NO_GUESSES = "There are no guesses."
_FEEDBACK = {
    SHOW_ALL: "After each round, people see everyone's action.",
    SHOW_STATISTIC: "After each round, people see only the {statistic}.",
    SHOW_NOTHING: "After a round, people see no result. They learn their points at the end.",
}
_PAID = {
    "all": "All rounds are paid",
    "random_round": "One round, drawn at random, is paid",
    "random_block": "One block, drawn at random, is paid",
}


def describe(design: Design, currency: str = "") -> list[str]:
    """Return sentences of plain text, not HTML. The currency defaults to the study's."""
    sentences = []
    with speaking("en"):
        for name, arm in design.arms.items():
            sentences += [f"The treatment is {name}."] if name else []
            sentences += [*_session(arm), *_blocks(arm), *_absence(arm), *_agents(arm)]
            sentences += [*_clocks(arm), *_payment(arm, currency)]
    return sentences


def _sentence(text: str, design: Design, /, **values: object) -> str:
    return fill(text, lambda name: values[name] if name in values else getattr(design, name))


def _session(design: Design) -> Iterator[str]:
    people = design.participants - design.agent_seats
    yield _sentence(
        "There are {participants} seats: {people} for people and {agent_seats} for agents.",
        design,
        people=people,
    )
    if design.matching_group:
        yield _sentence("People meet only within matching groups of {matching_group}.", design)
    if design.roles == "fixed":
        yield "People keep their role from group to group."
    is_dealt = design.matching_group or design.roles == "fixed" or design.messages == "leader"
    if people and is_dealt:
        yield "Chance decides who gets which place, whatever the order in which people arrive."
    text = "Play lasts {least}{periods} {periods:round|rounds}, in {count} {count:block|blocks}."
    least = "at least " if design.continuation else ""
    yield _sentence(text, design, least=least, count=len(design.each_block))
    if design.continuation:
        yield _sentence(
            "After a block's rounds, each further one has a chance of {percent}%, "
            "up to {most_periods} rounds in all.",
            design,
            percent=100 * design.continuation,
        )
    if design.history:
        yield "People see their earlier rounds of the block."


def _absence(design: Design) -> Iterator[str]:
    yield _sentence(_ABSENT[design.absent], design, learner=design.agent or design.default_agent)
    if design.absent == "agent":
        return
    yield _sentence(
        "Play starts with a multiple of {seats_that_start_together} seats. Anyone left over is "
        "chosen at random, and does not play.",
        design,
    )
    if len(design.each_block) > 1 or design.rules.rematched:
        yield _sentence(
            "Before groups are drawn again, an absent person has {decision_seconds} s to return. "
            "If people must then sit out, they take turns.",
            design,
        )
    points = "the most points that the person could have made sure of"
    if design.lost_round_points is not None:
        points = _sentence("{lost_round_points} {lost_round_points:point|points}", design)
    yield f"A round that is lost through someone else's absence pays {points}."
    if design.continuation:
        yield _sentence(
            "If the rest of a block is lost, the rounds that were left to chance count by their "
            "average number, which is {expected_further_rounds}.",
            design,
        )


def _agents(design: Design) -> Iterator[str]:
    if design.absent != "agent":
        learner = design.agent or design.default_agent
        yield f"The agents are {learner}." if design.agent_seats else "No agent ever moves."
    if design.hides_agents and design.usual_agent_seconds:
        yield _sentence(
            "Beside people, an agent usually takes about {seconds} s to answer.",
            design,
            seconds=round(design.usual_agent_seconds, 2),
        )
    elif design.hides_agents:
        yield "Agents answer at once, so people may be able to tell who is one."
    if seats_a_model(design):
        seats = range(design.participants - design.agent_seats + 1, design.participants + 1)
        specs = [spec for n in seats if is_model(spec := dealt_to(n, design.agent))]
        models = [resolve_learner(spec, design) for spec in specs]
        calls = calls_needed(design, models, design.seed or 0, 1)
        yield (
            f"The agents' own seats make up to {calls:,} calls to a language model, "
            "besides retries and the moves of absent people."
        )


def _blocks(design: Design) -> Iterator[str]:
    """For each later block, say only what differs from the block before."""
    if not rules_may_change(design):
        yield from (_grouping(design.each_block[0]), *_rules(design.each_block[0], []))
        return
    before: list[str] = []
    for block in design.each_block:
        kind = "round" if block.paid else "practice round"
        rounds = f"{block.game.rounds} {kind}{'' if block.game.rounds == 1 else 's'}"
        news = _rules(block, before)
        yield " ".join([f"Block {block.number} has {rounds}.", _grouping(block), *news])
        before = list(_game(block)) + list(_stages(block))


def _rules(block: Block, before: list[str]) -> list[str]:
    """Return the block's rules that are not in `before`. Unused features are not mentioned."""
    known = before or [_MESSAGES["none"], _NO_GUESSES]
    return [sentence for sentence in (*_game(block), *_stages(block)) if sentence not in known]


def _grouping(block: Block) -> str:
    design = block.design
    count = design.participants // design.group_size
    if block.merges:
        how = ", merged from those of the block before"
    elif design.group_size == (design.matching_group or design.participants):
        how = ""
    elif block.game.rematched:
        how = ", drawn at random for each round"
    else:
        how = ", drawn at random for the block" if block.regroup else ", kept from the block before"
    text = "There {count:is|are} {count} {count:group|groups} of {group_size}{how}."
    return _sentence(text, design, count=count, how=how)


def _game(block: Block) -> Iterator[str]:
    game, design = block.game, block.design
    if game.form == ORDER_STATISTIC:
        yield from _order_statistic(block)
    elif game.form == BATTLE:
        choice = "red or green" if game.levels else "any number from 0 to 1"
        yield fill(
            "Partners choose {choice}. Meeting at one's own favourite pays {high} "
            "{high:point|points}, meeting at the partner's {low}, and not meeting {miss}.",
            (game._asdict() | {"choice": choice}).__getitem__,
        )
    elif game.form == MATRIX:
        yield f"The actions are {', '.join(design.labels)}."
        for seat, rows in enumerate(game.matrix.tolist()[: 1 if game.symmetric else 2], 1):
            whose = "One's" if game.symmetric else f"Seat {seat}'s"
            points = "; ".join(
                f"{' / '.join(map(show, row))} for {label}"
                for label, row in zip(design.labels, rows, strict=True)
            )
            yield f"{whose} points, against each of the other's actions in turn, are {points}."


def _order_statistic(block: Block) -> Iterator[str]:
    game, several = block.game, len(block.costs) > 1
    kind = "a whole number" if game.levels else "any number"
    yield f"An effort is {kind} from {show(game.lowest)} to {show(game.highest)}."
    statistic = f"the group's {game.statistic_name}"
    terms = [
        (game.benefit, statistic),
        (-1.0, "cost × own effort") if several else (-game.cost, "own effort"),
        (-game.penalty, f"(own effort − {statistic})²"),
        (game.constant, ""),
    ]
    yield f"A round's points are {formula(terms)}."
    if several:
        costs = "; ".join(map(show, block.costs))
        yield f"{len(block.costs)} costs are dealt to the groups, for a whole block: {costs}."


def _stages(block: Block) -> Iterator[str]:
    game, design = block.game, block.design
    yield _sentence(_MESSAGES[design.messages], design)
    guesses = "A right guess of the others' choice earns {prize} {prize:point|points}."
    yield _sentence(guesses, design, prize=game.belief_prize) if game.beliefs else _NO_GUESSES
    yield _sentence(_FEEDBACK[game.feedback], design, statistic=game.statistic_name)


def _clocks(design: Design) -> Iterator[str]:
    decision = "no limit" if design.absent == "wait" else f"{show(design.decision_seconds)} s"
    yield _sentence(
        "People have {reading_seconds} s for the instructions and quiz, and {decision} "
        "for each decision. The lobby waits for {lobby_seconds} s at most.",
        design,
        decision=decision,
    )
    if design.rules_change and design.absent != "wait":
        yield _sentence("They have {new_rules_seconds} s to read a block's new rules.", design)


def _payment(design: Design, currency: str) -> Iterator[str]:
    practice = not all(block.paid for block in design.each_block)
    yield _PAID[design.pay] + (". Practice rounds are left out." if practice else ".")
    if design.pay != "all":
        yield "Someone who does not play to the end gets a separate draw."
    yield _sentence(
        "The fee is {fee}. {points_per_unit} {points_per_unit:point earns|points earn} {unit}, "
        "rounded up to a multiple of {cash}.",
        design,
        fee=Money(design.participation_fee, currency),
        unit=Money(1, currency),
        cash=Money(design.cash_unit, currency),
    )
    least, most = (Money(money.amount(design, points), currency) for points in _extremes(design))
    played = "only the rounds that are certain" if design.continuation else "every round"
    yield f"Someone who plays {played} is paid from {show(least)} to {show(most)}, with the fee."
    if design.completion_url:
        yield f"At the end, people are sent to {design.completion_url}"


def _extremes(design: Design) -> tuple[float, float]:
    """Return the fewest and the most points that can count for money."""
    worst, best = [], []
    for block in (block for block in design.each_block if block.paid):
        rounds = 1 if design.pay == "random_round" else block.game.rounds
        points = [earned for game in _seats_games(block) for earned in _cells(game)]
        worst.append(rounds * min(points))
        best.append(rounds * (max(points) + block.game.belief_prize))
    return (sum(worst), sum(best)) if design.pay == "all" else (min(worst), max(best))


def _seats_games(block: Block) -> list[Game]:
    return [block.game._replace(cost=cost, seat=seat) for cost in block.costs for seat in (1, 2)]


def _cells(game: Game) -> list[float]:
    """With a penalty, the best effort against a statistic lies cost / (2 penalty) below it."""
    marks = landmarks(game)
    below = game.cost / (2 * game.penalty) if game.penalty else 0.0
    peak = max(game.highest - (round(below) if game.levels else below), game.lowest)
    return [game.payoff(own, [other]) for own in [*marks, peak] for other in marks]
