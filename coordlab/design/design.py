"""A design: every setting of an experiment, and what follows from them.

`Design` holds what all games share. Each kind of game in `coordlab.games` is a subclass.
"""

import math
from collections.abc import Mapping
from typing import Any, ClassVar, Self

from agents.definitions import Definition
from agents.games import Game, Sizes
from agents.payoffs import PAYOFF_DECIMALS, security_level
from coordlab.design.analysis import NO_ANALYSIS, Analysis
from coordlab.design.blocks import Block, blocks_of
from coordlab.design.settings import (
    CEILING,
    Agents,
    Changes,
    Clocks,
    Links,
    Payment,
    Rounds,
    Talk,
    Treatments,
    Words,
)

# The settings that shape play, besides a game's own. A stored design names an option only if it is
# in use, so an option's default must never change.
BASIC_KEYS = ("participants", "group_size", "blocks", "rounds", "matching", "feedback")
OPTION_KEYS = (
    "continuation", "matching_group", "roles", "history", "messages", "beliefs", "belief_prize",
    "pay", "absent", "lost_round_points", "block_order", "start", "assign",
)  # fmt: skip


# pydantic lists the last base's fields first, and the "create session" page keeps that order.
class Design(Links, Payment, Clocks, Agents, Treatments, Words, Talk, Rounds):
    """Build one with `coordlab.load_design`, which checks it.

    The fields are as typed. The properties describe what is played: one treatment, block by block.
    """

    # The plan is no setting, so it reaches no form, text, export or stored session.
    _analysis: Analysis = NO_ANALYSIS

    # What a kind of game supplies. Only `lower` is required.

    bots: ClassVar[tuple[str, ...]] = ()  # the first of these learners that can play is the bot
    measures: ClassVar[tuple[str, ...]] = ()  # by default, those that its game declares
    seats_by_number: ClassVar[bool] = False  # whether a group's seats go by participant number
    # Its keys that the `design` column leaves out while they are at their defaults.
    optional_keys: ClassVar[tuple[str, ...]] = ()

    def lower(self) -> Definition:
        """The game, from `agents.forms` or `agents.formulas`. Raise `InputError` to refuse."""
        raise NotImplementedError

    def implied(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """Settings that follow from `changes`, unless those give them too."""
        return {}

    def check_changes(self, changes: Mapping[str, Any]) -> None:
        """Raise `InputError` for changes that are each valid, but were probably meant otherwise."""

    @property
    def payoff_keys(self) -> tuple[str, ...]:
        return tuple(key for key in type(self).model_fields if key not in Design.model_fields)

    @property
    def idle_keys(self) -> set[str]:
        """The keys, such as `parameters.NAME`, that the user added and the game never uses."""
        return set()

    @property
    def dealt_costs(self) -> tuple[float, ...]:
        """The costs of effort that are dealt over the groups."""
        return (self.lower().cost,)

    @property
    def labels(self) -> tuple[str, ...]:
        """What participants call the actions of the first seat that acts, if they have names."""
        return next(stage.actions.labels for stage in self.lower().stages if stage.name == "action")

    # The analysis plan.

    @property
    def analysis(self) -> Analysis:
        return self._analysis

    def with_analysis(self, analysis: Analysis) -> Self:
        design = self.model_copy()
        design._analysis = analysis
        return design

    # Treatments.

    def arm(self, name: str = "") -> Self:
        """One treatment as a plain design. By default, the chosen one or else the first."""
        if not self.treatments:
            return self
        name = name or self.treatment or next(iter(self.treatments))
        return self.with_changes(self.treatments[name], treatments=Changes(), treatment=name)

    @property
    def arms(self) -> dict[str, Self]:
        """The treatments that may be played, by name. A design without any is its own arm."""
        names = [self.treatment] if self.treatment else list(self.treatments) or [""]
        return {name: self.arm(name) for name in names}

    @property
    def is_dealt(self) -> bool:
        """Whether a session's seats are dealt into cohorts, each of which plays by itself."""
        return self.start == "when_full" or self.assign == "matching_group"

    def for_seats(self, seats: int) -> Self:
        """One treatment as a cohort of this size plays it, with its share of the agents."""
        agent_seats = self.agent_seats * seats // self.participants
        return self.with_changes({"participants": seats, "agent_seats": agent_seats})

    # What is played.

    @property
    def games(self) -> set[Game]:
        """Those of every block, in every treatment that the design lists."""
        return {
            block.game for name in self.treatments or [""] for block in self.arm(name).each_block
        }

    @property
    def each_block(self) -> tuple[Block, ...]:
        return blocks_of(self.arm())

    @property
    def rules(self) -> Game:
        """The first block's game for seat 1. Where costs are dealt, it has the first cost."""
        return self.each_block[0].game

    @property
    def app(self) -> str:
        """The oTree app that plays this game."""
        return self.rules.payoffs.app

    @property
    def groups(self) -> int:
        """The number of groups in the first block."""
        return self.each_block[0].design.participants // self.rules.players

    @property
    def periods(self) -> int:
        """The rounds of the whole session that are sure to be played."""
        return sum(block.game.rounds for block in self.each_block)

    @property
    def most_periods(self) -> int:
        return max(self.periods, CEILING) if self.arm().continuation else self.periods

    @property
    def rules_change(self) -> bool:
        return any(block.has_new_rules for block in self.each_block)

    @property
    def draws_groups_again(self) -> bool:
        """Whether groups are drawn more than once."""
        blocks = self.each_block
        return any(block.game.rematched for block in blocks) or any(b.regroup for b in blocks[1:])

    @property
    def shuffles_blocks(self) -> bool:
        """Whether each matching group plays the blocks in an order of its own."""
        return any(block.shuffled for block in self.each_block)

    @property
    def perfect_stranger_rounds(self) -> int:
        """The most rounds that a session can have under `matching = "perfect_stranger"`."""
        sure = sum(block.game.rounds for block in self.each_block if block.perfect_strangers)
        return sure + self.most_periods - self.periods if sure else 0

    @property
    def seats_for_perfect_strangers(self) -> int:
        """The smallest matching group in which everyone has a new partner in all those rounds."""
        rounds = self.perfect_stranger_rounds
        if not rounds:
            return 0
        # With fixed roles, only the half that has the other role are possible partners.
        return 2 * rounds if self.arm().roles == "fixed" else rounds + 2 - rounds % 2

    @property
    def agents_can_move(self) -> bool:
        arm = self.arm()
        return arm.absent == "agent" or arm.agent_seats > 0

    @property
    def hides_agents(self) -> bool:
        """Whether people cannot know which members are agents. A person who is alone is told."""
        arm = self.arm()
        return self.agents_can_move and arm.participants - arm.agent_seats > 1

    @property
    def seats_that_start_together(self) -> int:
        """If no agents fill empty seats, the number who play must be a multiple of this."""
        sizes = [block.game.players for block in self.each_block]
        return self.arm().matching_group or math.lcm(*sizes)

    @property
    def draws_seats(self) -> bool:
        """Whether seats within a group are drawn. If not, they go by participant number."""
        return self.each_block[0].draws_seats

    @property
    def sizes(self) -> Sizes:
        """The largest numbers of rounds, seats and actions. They size a learner's memory."""
        games, longest, stretch = [block.game for block in self.each_block], 0, 0
        for game in games:
            stretch = game.rounds + (0 if game.afresh else stretch)
            longest = max(longest, stretch)
        return Sizes.of(games, longest + self.most_periods - self.periods)

    def points_for_lost_round(self, game: Game) -> float:
        given = self.arm().lost_round_points
        return round(security_level(game) or 0.0, PAYOFF_DECIMALS) if given is None else given

    @property
    def game_keys(self) -> tuple[str, ...]:
        """The settings that make the rules of play. Agents, clocks and money are not among them."""
        return BASIC_KEYS + self.payoff_keys + OPTION_KEYS

    @property
    def setting_keys(self) -> tuple[str, ...]:
        """All the settings that apply to this game."""
        return (*Design.model_fields, *self.payoff_keys)

    def with_changes(self, changes: Mapping[str, Any], **more: Any) -> Self:
        """A copy with changes whose values have been checked."""
        return self.model_copy(update={**self.implied(changes), **changes, **more})
