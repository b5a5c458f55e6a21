"""A design's blocks: the game that each plays, and how it differs from the block before."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from agents.definitions import ACTION, CHAT, Definition
from agents.games import Game, Terms
from agents.payoffs import payoff_range
from coordlab.design.settings import CEILING

if TYPE_CHECKING:
    from coordlab.design.design import Design

# What a block may change, besides a game's own settings.
BLOCK_KEYS = ("rounds", "group_size", "matching", "feedback", "messages", "beliefs")
BLOCK_SWITCHES = ("regroup", "paid")


@dataclass(frozen=True)
class Block:
    number: int
    design: Design  # of this block alone, with its own settings filled in
    game: Game  # for seat 1 in round 1; where costs are dealt, it has the first cost
    regroup: bool
    paid: bool
    most_rounds: int
    shuffled: bool  # whether its position is drawn for each matching group
    changed: tuple[str, ...]  # the settings that differ from a block that may come just before it
    draws_seats: bool
    first_draw: int  # groups are drawn once for each block, or for each round that it may have
    fresh_start: int  # the number of the latest block with `regroup`, which may be this one

    @property
    def costs(self) -> tuple[float, ...]:
        return self.design.dealt_costs

    @property
    def perfect_strangers(self) -> bool:
        """Whether nobody meets the same partner twice, in this block and others of its kind."""
        return self.design.matching == "perfect_stranger"

    @property
    def merges(self) -> bool:
        return not self.regroup and not self.game.rematched and "group_size" in self.changed

    @property
    def has_new_rules(self) -> bool:
        """Whether it differs from the block before in more than its length."""
        return bool(set(self.changed) - {"rounds"})

    @property
    def stages(self) -> tuple[str, ...]:
        """What each round asks, in order."""
        talk = (CHAT,) if self.design.messages == CHAT else ()
        return (*talk, *dict.fromkeys(stage.name for stage in self.game.structure.stages))


def settings_by_block(design: Design) -> list[tuple[Design, Mapping[str, Any]]]:
    """Each block of one treatment as a design of its own, with that block's table of changes."""
    if isinstance(design.blocks, int):
        return [(design.with_changes({"blocks": 1}), {})] * design.blocks
    resolved: list[tuple[Design, Mapping[str, Any]]] = []
    for table in design.blocks:
        changes = {key: table[key] for key in table if key not in BLOCK_SWITCHES}
        if resolved and not table.get("regroup", True):
            size = design.implied(changes).get("group_size", resolved[-1][0].group_size)
            changes.setdefault("group_size", size)
            changes.setdefault("matching", resolved[-1][0].matching)
        resolved.append((design.with_changes(changes, blocks=1), table))
    return resolved


@lru_cache(maxsize=256)
def blocks_of(design: Design) -> tuple[Block, ...]:
    """The blocks of a design that has no treatments left to choose from."""
    resolved = settings_by_block(design)
    definitions = {own: definition_of(own) for own in {own for own, _ in resolved}}
    games = [game_of(own, definitions[own]) for own, _ in resolved]
    prize = design.belief_prize
    if prize is None and any(game.beliefs for game in games):
        prize = _usual_prize(games[0])
    roles = _roles_to_learn(games) if design.roles == "random" else 1
    paid = [table.get("paid", True) for _, table in resolved]
    shuffles = design.block_order == "random" and sum(paid) > 1
    sure = sum(own.rounds for own, _ in resolved)
    spare = max(CEILING - sure, 0) if design.continuation else 0
    led = any(own.messages == "leader" for own, _ in resolved)
    several = design.participants > resolved[0][0].group_size
    draws_seats = design.roles == "random" and several and (led or not design.seats_by_number)
    blocks: list[Block] = []
    first_draw = 0
    for number, ((own, table), game) in enumerate(zip(resolved, games, strict=True), 1):
        shuffled, rematched = shuffles and paid[number - 1], own.matching != "block"
        # In a random order, a block may follow the last practice block or any other paid block.
        before = (
            resolved[max(paid.count(False) - 1, 0) :] if shuffled else resolved[: number - 1][-1:]
        )
        changed = tuple(
            key
            for key in (*BLOCK_KEYS, *own.payoff_keys)
            if any(getattr(own, key) != getattr(other, key) for other, _ in before)
        )
        regroup = number == 1 or table.get("regroup", True)
        terms = Terms(
            rounds=own.rounds,
            rematched=rematched,
            roles=roles if rematched else 1,
            # What a learner remembers of one formula means nothing under another.
            afresh=regroup or not _is_remembered_alike(game, blocks[-1].game),
            changed=bool(set(changed) - {"rounds", "matching", "messages", "beliefs"}),
            belief_prize=(prize or 0.0) if own.beliefs else 0.0,
            continuation=float(own.continuation or 0.0),
        )
        game = game._replace(terms=terms, block=number)
        block = Block(
            number=number,
            design=own.with_changes({"belief_prize": prize}) if own.beliefs else own,
            game=game,
            regroup=regroup,
            paid=paid[number - 1],
            most_rounds=own.rounds + spare,
            shuffled=shuffled,
            changed=changed,
            draws_seats=draws_seats,
            first_draw=first_draw,
            fresh_start=number if regroup else blocks[-1].fresh_start,
        )
        blocks.append(block)
        first_draw += block.most_rounds if rematched else 1
    return tuple(blocks)


def definition_of(design: Design) -> Definition:
    """The game of a design of one block, with the possible guesses if it asks for beliefs."""
    game = design.lower()
    return game.payoffs.with_guesses(game, design.group_size) if design.beliefs else game


def game_of(design: Design, definition: Definition) -> Game:
    """The game of a design of one block, whose settings have been checked."""
    feedback = design.feedback if len(definition.feedbacks) > 1 else ""
    return Game.of(definition, design.group_size, feedback, design.messages, design.beliefs)


def _roles_to_learn(games: Sequence[Game]) -> int:
    """For how many roles a learner needs a memory, if it may get any seat."""
    if not any(game.payoffs.roles_are_learnt_apart for game in games):
        return 1
    return max(int(game.structure.place_at["side"].max()) + 1 for game in games)


def _is_remembered_alike(game: Game, before: Game) -> bool:
    return game.payoffs.situation_layout == before.payoffs.situation_layout


def _usual_prize(game: Game) -> float | None:
    """A tenth of the range of the first acting seat's payoffs, to one significant figure."""
    acting = (step.seats[0] for step in game.structure.steps if step.stage.name == ACTION)
    found = payoff_range(game.for_seat(min(acting)))
    return None if found is None else float(f"{(found[1] - found[0]) / 10:.1g}")
