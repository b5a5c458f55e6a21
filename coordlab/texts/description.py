"""A design in plain English, so that the experimenter sees what the settings were taken to mean."""

from collections.abc import Iterator

from agents.payoffs import payoff_range
from coordlab.design import DEFAULT_AGENT, Block, Design
from coordlab.loading.learners import dealt_to, is_model, resolve_learner, seats_a_model
from coordlab.play import money
from coordlab.policies.language_model import calls_needed
from coordlab.texts.game_description import describe_game
from coordlab.texts.language import Money, fill, show, speaking
from coordlab.texts.outline import rules_may_change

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
            sentences += [f"The words are those of wording/{arm.wording}."] if arm.wording else []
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
    if design.assign == "matching_group":
        yield "People are dealt their treatment when they take a seat, in randomly permuted blocks."
    if design.start == "when_full":
        yield _sentence(
            "People start in sets of {seats_that_start_together} seats, as soon as a set is full. "
            "Each set has its own random draws.",
            design,
        )
    if design.roles == "fixed":
        yield "People keep their role from group to group."
    is_drawn = design.matching_group or design.roles == "fixed" or design.messages == "leader"
    if people and (is_drawn or design.rules.role or design.rules.neighbours):
        yield "Chance decides who gets which place, whatever the order in which people arrive."
    text = "Play lasts {least}{periods} {periods:round|rounds}, in {count} {count:block|blocks}."
    least = "at least " if design.continuation else ""
    yield _sentence(text, design, least=least, count=len(design.each_block))
    if design.shuffles_blocks:
        yield "Each matching group plays the paid blocks in a random order of its own."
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
    yield _sentence(_ABSENT[design.absent], design, learner=design.agent or DEFAULT_AGENT)
    if design.absent == "agent":
        return
    if design.start == "when_full":
        yield "Someone whose set does not fill in time does not play."
    else:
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
        learner = design.agent or DEFAULT_AGENT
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
    """For each later block, say only what differs from the block that is listed before it."""
    if not rules_may_change(design):
        yield from (_grouping(design.each_block[0]), *_rules(design.each_block[0], []))
        return
    before: list[str] = []
    for block in design.each_block:
        kind = "round" if block.paid else "practice round"
        rounds = f"{block.game.rounds} {kind}{'' if block.game.rounds == 1 else 's'}"
        news = _rules(block, before)
        yield " ".join([f"Block {block.number} has {rounds}.", _grouping(block), *news])
        before = [*describe_game(block), *_stages(block)]


def _rules(block: Block, before: list[str]) -> list[str]:
    """Return the block's rules that are not in `before`. Unused features are not mentioned."""
    known = before or [_MESSAGES["none"], _NO_GUESSES]
    rules = (*describe_game(block), *_stages(block))
    return [sentence for sentence in rules if sentence not in known]


def _grouping(block: Block) -> str:
    design = block.design
    count = design.participants // design.group_size
    if block.merges:
        how = ", merged from those of the block before"
    elif design.group_size == (design.matching_group or design.participants):
        how = ""
    elif block.perfect_strangers:
        how = ", drawn at random for each round so that no two people meet twice"
    elif block.game.rematched:
        how = ", drawn at random for each round"
    else:
        how = ", drawn at random for the block" if block.regroup else ", kept from the block before"
    text = "There {count:is|are} {count} {count:group|groups} of {group_size}{how}."
    if design.is_dealt:  # how many there are depends on who comes, and on the other treatments
        text = "Groups have {group_size} members{how}."
    return _sentence(text, design, count=count, how=how)


def _stages(block: Block) -> Iterator[str]:
    game, design = block.game, block.design
    yield _sentence(_MESSAGES[design.messages], design)
    guesses = "A right guess of the others' choice earns {prize} {prize:point|points}."
    yield _sentence(guesses, design, prize=game.belief_prize) if game.beliefs else _NO_GUESSES
    yield _feedback(block)


def _feedback(block: Block) -> str:
    shown = block.game.structure.feedback
    if not shown.points:
        return "After a round, people see no result. They learn their points at the end."
    if shown.actions != "none":
        whose = "everyone's action" if shown.actions == "all" else "their neighbours' actions"
        return f"After each round, people see {whose}."
    if not shown.results:
        return "After each round, people see only their own points."
    if isinstance(block.design.feedback, str):
        return f"After each round, people see only the {block.design.feedback}."
    results = "; ".join(f"{label} = {text}" for label, text in dict(block.design.feedback).items())
    return f"After each round, people see their own points, and: {results}."


def _clocks(design: Design) -> Iterator[str]:
    decision = "no limit" if design.absent == "wait" else f"{show(design.decision_seconds)} s"
    yield _sentence(
        "People have {reading_seconds} s for the instructions and quiz, and {decision} "
        "for each decision. {waiter} waits for {lobby_seconds} s at most.",
        design,
        waiter="Each person" if design.start == "when_full" else "The lobby",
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
    if design.waiting_pay:
        yield f"Each minute in the lobby earns {show(Money(design.waiting_pay, currency))}."
    if extremes := _extremes(design):
        least, most = (show(Money(money.amount(design, points), currency)) for points in extremes)
        played = "only the rounds that are certain" if design.continuation else "every round"
        yield f"Someone who plays {played} is paid from {least} to {most}, with the fee."
    else:
        yield "The range of payoffs could not be found. `coordlab plan` estimates the payments."
    if design.completion_url:
        yield f"At the end, people are sent to {design.completion_url}"


def _extremes(design: Design) -> tuple[float, float] | None:
    """Return the fewest and the most points that can count for money, if they can be found."""
    worst, best = [], []
    for block in (block for block in design.each_block if block.paid):
        rounds = 1 if design.pay == "random_round" else block.game.rounds
        # Seats on one side are interchangeable, so one of them stands for all.
        seats = {side: seat for seat, side in enumerate(block.game.structure.place_at["side"], 1)}
        games = [block.game._replace(cost=cost) for cost in set(block.costs)]
        ranges = [payoff_range(game.for_seat(seat)) for game in games for seat in seats.values()]
        if None in ranges:
            return None
        points = [end for ends in ranges for end in ends or ()]
        worst.append(rounds * min(points))
        best.append(rounds * (max(points) + block.game.belief_prize))
    return (sum(worst), sum(best)) if design.pay == "all" else (min(worst), max(best))
