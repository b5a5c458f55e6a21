"""Refuses settings that do not fit together, and names a value that works."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

from agents.definitions import ACTION, GameError
from agents.payoffs import security_level
from coordlab.design import CEILING, MOST_STAGES, Block, Changes, Design, settings_by_block
from coordlab.design.blocks import definition_of
from coordlab.design.dealing_checks import check_treatments, smallest_cohort
from coordlab.errors import InputError

MOST_RISK_OF_CEILING = 0.01


def check_design(design: Design) -> None:
    """Every treatment is checked, whichever is chosen."""
    arms = {}
    for name, changes in (design.treatments or {"": {}}).items():
        # A treatment that changes no rule is not the place of a mistake.
        place = f"treatment {name}" if changes.keys() - {"wording"} else ""
        arms[name] = place, design.with_changes(changes, treatments=Changes())
        with within(place):
            _check_arm(_with_seats_that_fit(arms[name][1]))
    check_treatments(design)
    for place, arm in arms.values():
        if arm.is_dealt:
            with within(place):
                _check_arm(smallest_cohort(design if arm.assign != "session" else arm, arm))


def _with_seats_that_fit(arm: Design) -> Design:
    """A treatment that has only a share of the session need not divide all of its seats."""
    if arm.assign == "session" or arm.agent_seats > arm.participants:
        return arm
    sizes = (own.group_size for own, _ in settings_by_block(arm))
    step = math.lcm(arm.matching_group or 1, *sizes)
    return arm.for_seats(max(arm.participants // step, 1) * step)


def check_live(design: Design) -> None:
    for name, arm in design.arms.items():
        if arm.periods > CEILING:
            blocks = min(len(arm.each_block), CEILING)
            said, cure = "The blocks have", f"rounds = {CEILING // blocks} in each block"
            if isinstance(arm.blocks, int):
                said = f"blocks = {arm.blocks} of rounds = {arm.rounds} make"
                cure = f"blocks = {blocks} and rounds = {CEILING // blocks}"
            with within(f"treatment {name}" if name else ""):
                raise InputError(
                    f"{said} {arm.periods} rounds, and a live session has at most {CEILING}. "
                    f"Try {cure}."
                )


@contextmanager
def within(place: str) -> Iterator[None]:
    """Say in which block or treatment a refusal arose."""
    try:
        yield
    except (InputError, GameError) as error:
        raise InputError(f"In {place}: {error}" if place else str(error)) from None


def _check_arm(design: Design) -> None:
    listed = not isinstance(design.blocks, int)
    for number, (own, _) in enumerate(settings_by_block(design)[: None if listed else 1], 1):
        with within(f"block {number}" if listed else ""):
            _check_game(own)
            _check_seats(own)
    for before, block in pairwise(design.each_block):
        with within(f"block {block.number}"):
            _check_step(before, block)
    _check_play(design.each_block, listed)
    if design.agent_seats > design.participants:
        raise InputError(
            f"agent_seats = {design.agent_seats} is more than the {design.participants} "
            f"participants. Try agent_seats = {design.participants - 1} or fewer."
        )
    if not any(block.paid for block in design.each_block):
        raise InputError("Every block has paid = false. Try paid = true in the last one.")
    if design.continuation:
        _check_stopping(design)
    if design.perfect_stranger_rounds:
        _check_perfect_strangers(design)


def _check_game(design: Design) -> None:
    game = definition_of(design)
    is_own_key = "continuous" in design.payoff_keys  # then each stage may have other actions
    if design.continuous and not is_own_key and all(stage.actions.values for stage in game.stages):
        raise InputError("continuous = true does not apply to this game. Try continuous = false.")
    if len(names := {stage.name for stage in game.stages} - {ACTION}) > MOST_STAGES:
        raise InputError(
            f"The stages have {len(names)} different names besides action, and a round has pages "
            f"for {MOST_STAGES}. Try fewer, or give one name to stages that ask different seats."
        )
    game.payoffs.check_size(design.group_size, design.participants)
    if len(game.feedbacks) > 1 and design.feedback not in game.feedbacks:
        shown = next((word for word, each in game.feedbacks.items() if each.results), "all")
        raise InputError(
            f"feedback = {design.feedback} is not the statistic of this game. "
            f'Try feedback = "{shown}".'
        )
    if design.beliefs and game.guesses is None:
        raise InputError(
            "beliefs = true asks for the one figure of the others' actions that the payoff uses, "
            "such as min(others) or sum(x == 1 for x in neighbours). This payoff uses several, or "
            "none. Try beliefs = false, or ask for a guess in a stage of your own."
        )


def _check_play(blocks: Sequence[Block], listed: bool) -> None:
    """Where `blocks` is a number, all blocks have the same game, so it is tried only once."""
    for alike in [[block] for block in blocks] if listed else [blocks]:
        first = alike[0]
        with within(f"block {first.number}" if listed else ""):
            numbers = [block.number for block in alike]
            first.game.payoffs.try_cases(first.game, first.most_rounds, numbers)
            for block in alike:
                _check_defaults(block)


def _check_defaults(block: Block) -> None:
    """Two settings follow from the range of payoffs, which cannot be found in every game."""
    design, game = block.design, block.game
    reason = "This game has too many cases to work out"
    if design.beliefs and design.belief_prize is None:
        raise InputError(
            f"beliefs = true needs a prize. {reason} its range of payoffs, from which the usual "
            "prize follows. Try belief_prize = 1, or about a tenth of that range."
        )
    if design.absent != "agent" and design.lost_round_points is None:
        seats = range(1, game.players + 1)
        if any(security_level(game.for_seat(seat)) is None for seat in seats):
            raise InputError(
                f"absent = {design.absent} needs the points for a lost round. {reason} what a "
                "person could have made sure of. Try lost_round_points = 0, or a fair amount."
            )


def _check_seats(design: Design) -> None:
    seats, size, pool = design.participants, design.group_size, design.matching_group
    if design.matching == "perfect_stranger" and size != 2:
        raise InputError(
            f"matching = perfect_stranger draws pairs, but group_size = {size}. "
            'Try group_size = 2, or matching = "round".'
        )
    if seats % size:
        raise InputError(
            f"participants = {seats} cannot be split into groups of group_size = {size}. "
            f"Try participants = {_multiples_near(seats, math.lcm(size, pool or 1))}."
        )
    if pool and (pool % size or seats % pool):
        fitting = (n for n in range(size, seats + 1, size) if seats % n == 0)
        closest = min(fitting, key=lambda n: abs(n - pool))
        raise InputError(
            f"matching_group = {pool} must divide participants = {seats}, and hold whole groups of "
            f"group_size = {size}. Try matching_group = {closest}."
        )


def _multiples_near(number: int, unit: int) -> str:
    fewer = number // unit * unit
    return f"{fewer} or {fewer + unit}" if fewer else str(unit)


def _check_step(before: Block, block: Block) -> None:
    old, new = before.game, block.game
    if before.shuffled and not block.paid:
        raise InputError(
            "paid = false makes this a practice block, but under block_order = random all "
            "practice comes before the paid blocks. Try listing this block first."
        )
    if block.shuffled and not block.regroup:
        raise InputError(
            "regroup = false continues the block before, but under block_order = random any "
            'block may come before this one. Try regroup = true, or block_order = "listed".'
        )
    if not block.regroup and old.rematched and not new.rematched:
        raise InputError(
            "regroup = false keeps the groups of the block before, but that block has new groups "
            "in every round. Try regroup = true."
        )
    if block.design.roles == "fixed" and new.players != old.players:
        raise InputError(
            f"group_size = {new.players} after {old.players} leaves people no seat to keep, as "
            'roles = fixed asks. Try roles = "random".'
        )
    if block.merges and new.players % old.players:
        raise InputError(
            f"groups of {old.players} cannot merge into group_size = {new.players}. Try "
            f"group_size = {_merged_size(block.design, old.players)}, or regroup = true."
        )
    if not new.afresh and (old.lowest, old.highest) != (new.lowest, new.highest):
        raise InputError(
            f"the actions run from {new.lowest:g} to {new.highest:g}, but with regroup = false "
            f"they stay {old.lowest:g} to {old.highest:g}. Try regroup = true."
        )


def _merged_size(design: Design, size: int) -> int:
    pool = design.matching_group or design.participants
    return next((n for n in range(2 * size, pool + 1, size) if pool % n == 0), size)


def _check_perfect_strangers(design: Design) -> None:
    """There must be a new partner for every round that can be played."""
    key = "matching_group" if design.matching_group else "participants"
    seats, needed = getattr(design, key), design.seats_for_perfect_strangers
    if seats >= needed:
        return
    fixed = design.roles == "fixed"
    partners = seats // 2 if fixed else seats - 1
    blocks = sum(block.perfect_strangers for block in design.each_block)
    rounds = f"{design.perfect_stranger_rounds} rounds"
    if blocks > 1:
        rounds += f" in {blocks} blocks"
    unit = math.lcm(*(block.game.players for block in design.each_block))
    enough = math.ceil(needed / unit) * unit
    cures = [f"{key} = {enough}"]
    if design.matching_group and design.participants % enough:
        cures[0] += f" with participants = {math.ceil(design.participants / enough) * enough}"
    if design.continuation:
        rounds = f"up to {rounds} under continuation = {design.continuation:g}"
        cures.append('matching = "round"')
    elif partners >= blocks:
        cures.append(f"rounds = {partners // blocks}" + (" in each block" if blocks > 1 else ""))
    raise InputError(
        f"matching = perfect_stranger needs a new partner for each of {rounds}, but with "
        f"{key} = {seats}{' and roles = fixed' if fixed else ''} each person can meet only "
        f"{partners}. Try {', or '.join(cures)}."
    )


def _check_stopping(design: Design) -> None:
    probability, blocks = design.continuation, len(design.each_block)
    if design.pay == "random_round":
        raise InputError(
            f"pay = random_round would change the incentives of continuation = {probability:g}, "
            'since a longer game would make each round count for less. Try pay = "random_block".'
        )
    spare = CEILING - design.periods
    if (risk := _risk_of_ceiling(probability, blocks, spare)) > MOST_RISK_OF_CEILING:
        lower = (percent / 100 for percent in range(math.ceil(100 * probability) - 1, 0, -1))
        safe = (p for p in lower if _risk_of_ceiling(p, blocks, spare) <= MOST_RISK_OF_CEILING)
        raise InputError(
            f"continuation = {probability:g} after {design.periods} sure rounds reaches the "
            f"ceiling of {CEILING} rounds in {risk:.1%} of sessions, and the most allowed is "
            f"{MOST_RISK_OF_CEILING:.0%}. Try continuation = {next(safe, 0):g}, or fewer rounds "
            "or blocks."
        )


def _risk_of_ceiling(continuation: float, blocks: int, spare: int) -> float:
    """The probability of `spare` or more further rounds in all, which are negative binomial."""
    terms = (math.comb(extra + blocks - 1, extra) * continuation**extra for extra in range(spare))
    return 1 - (1 - continuation) ** blocks * math.fsum(terms)
