"""A design: every setting of an experiment. One vocabulary serves all commands.

`Design` holds what all games share. Each kind of game in `coordlab.games` is a subclass.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from string import ascii_uppercase
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from agents.games import (
    BATTLE,
    MATRIX,
    MESSAGES,
    ORDER_STATISTIC,
    SHOW_ALL,
    SHOW_NOTHING,
    SHOW_STATISTIC,
    Game,
    payoff_range,
    security_level,
)
from agents.humanlike import Humanlike, has_own_form
from agents.humanlike_general import HumanlikeGeneral
from agents.rounds import PAYOFF_DECIMALS

MAX_SEED = 10**15 - 1  # a spreadsheet keeps 15 digits
CEILING = 100  # rounds in a live session, and in any session with random stopping
APPS = {ORDER_STATISTIC: "min_effort", BATTLE: "battle_of_sexes", MATRIX: "matrix"}

Amount = Annotated[float, Field(ge=-1e9, le=1e9)]
Seconds = Annotated[int, Field(ge=1, le=86_400)]
Learners = Annotated[
    str, BeforeValidator(lambda v: "; ".join(map(str, v)) if isinstance(v, list | tuple) else v)
]
_URL = r"^(https?://\S+)?$"

# The settings that shape play, besides a game's own. A stored design names an option only if it is
# in use, so an option's default must never change.
BASIC_KEYS = ("participants", "group_size", "blocks", "rounds", "matching", "feedback")
OPTION_KEYS = (
    "continuation", "matching_group", "roles", "history", "messages", "beliefs", "belief_prize",
    "pay", "absent", "lost_round_points",
)  # fmt: skip
# What a block may change, besides a game's own settings.
BLOCK_KEYS = ("rounds", "group_size", "feedback", "messages", "beliefs")
BLOCK_SWITCHES = ("regroup", "paid")


def setting(default: Any, meaning: str, **limits: Any) -> Any:
    """A field of a design. The meaning is shown on oTree's "create session" page."""
    return Field(default, description=meaning, **limits)


class Changes(dict[str, Any]):
    """A block's or treatment's settings. Never altered, so that a design can be hashed."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


class Design(BaseModel):
    """Build one with `coordlab.load_design`, which checks it.

    The fields are as typed. The properties describe what is played: one treatment, block by block.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    game: str = setting("", "Which game is played")
    continuous: bool = setting(False, "Whether any number in range is an action")
    participants: int = setting(2, "Seats in a session", ge=2, le=1000)
    group_size: int = setting(2, "Seats in a group", ge=2, le=1000)
    blocks: Annotated[int, Field(ge=1, le=1000)] | tuple[dict[str, Any], ...] = setting(
        1, "Blocks in a session, or a list of what each one changes"
    )
    rounds: int = setting(10, "Rounds in each block", ge=1, le=10_000)
    continuation: float = setting(
        0.0, "Probability of each further round after a block's rounds", ge=0, lt=1
    )
    matching: Literal["block", "round"] = setting("block", "When groups are drawn again")
    matching_group: int | None = setting(
        None, "Seats that are only matched among themselves; if empty, all", ge=2, le=1000
    )
    roles: Literal["random", "fixed"] = setting("random", "Whether people keep their seat number")
    feedback: Literal["all", "minimum", "median", "maximum", "none"] = setting(
        "all", "What a seat learns of the others: all, the statistic's name, or none"
    )
    history: bool = setting(False, "Whether people see their past rounds of the block")

    messages: Literal["none", "intent", "leader", "chat"] = setting(
        "none", "Talk before each choice: none, intent, leader or chat"
    )
    beliefs: bool = setting(False, "Whether seats guess what the others will choose")
    belief_prize: float | None = setting(
        None, "Points for a right guess; if empty, a tenth of the range of payoffs", ge=0, le=1e9
    )

    treatments: dict[str, dict[str, Any]] = setting(Changes(), "Named tables of changes")
    treatment: str = setting("", "Which treatment is played; if empty, one of those run least")

    seed: int | None = setting(None, "Source of all randomness; drawn if empty", ge=0, le=MAX_SEED)
    agent: Learners = setting(
        "", "The learner in agents' and absent people's seats; if empty, humanlike"
    )
    agent_seats: int = setting(0, "Seats that are agents from the start", ge=0)
    agent_placement: Literal["pack", "spread"] = setting(
        "pack", "Put agents in as few groups as possible, or in as many"
    )
    bot: Learners = setting(
        "", "What otree test plays; if empty, a chosen agent or the paper's learner"
    )
    absent: Literal["agent", "wait", "end_group"] = setting(
        "agent", "What follows when someone does not move: agent, wait or end_group"
    )
    lost_round_points: Amount | None = setting(
        None, "Points for a round lost to another's absence; if empty, the most one can ensure"
    )

    lobby_seconds: Seconds = setting(1200, "Longest wait in the lobby before play starts")
    reading_seconds: Seconds = setting(1200, "Time for consent, instructions and quiz together")
    decision_seconds: Seconds = setting(120, "Time to read an outcome and make the next choice")
    chat_seconds: Seconds = setting(60, "Time for each round's chat")

    pay: Literal["all", "random_round", "random_block"] = setting(
        "all", "Which rounds count for money: all, random_round or random_block"
    )
    points_per_unit: float = setting(1.0, "Points that earn one unit of money", ge=1e-6, le=1e12)
    participation_fee: Decimal = setting(
        Decimal(5), "Money for coming", ge=0, le=10**6, decimal_places=2
    )
    cash_unit: Decimal = setting(
        Decimal("0.1"), "Earnings are rounded up to this", gt=0, le=10**4, decimal_places=2
    )
    completion_url: str = setting(
        "", "Where people go at the end, such as Prolific's page", pattern=_URL
    )
    declined_url: str = setting(
        "", "Where people go who decline consent or are turned away", pattern=_URL
    )

    # What a kind of game supplies. Only `lower` is required.

    bots: ClassVar[tuple[str, ...]] = ()  # the first of these learners that can play is the bot
    measures: ClassVar[tuple[str, ...]] = ()  # by default, those of its form
    seats_by_number: ClassVar[bool] = False  # whether a group's seats go by participant number

    def lower(self) -> Game:
        """The payoffs, by one of the functions of `agents.forms`. Raise `InputError` to refuse."""
        raise NotImplementedError

    def implied(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """Settings that follow from `changes`, unless those give them too."""
        return {}

    @property
    def payoff_keys(self) -> tuple[str, ...]:
        return tuple(key for key in type(self).model_fields if key not in Design.model_fields)

    @property
    def dealt_costs(self) -> tuple[float, ...]:
        """The costs of effort that are dealt over the groups."""
        return (self.lower().cost,)

    @property
    def labels(self) -> tuple[str, ...]:
        """What participants call the actions of a matrix."""
        game = self.lower()
        return tuple(ascii_uppercase[: game.levels]) if game.form == MATRIX else ()

    # Treatments.

    def arm(self, name: str = "") -> Self:
        """One treatment as a plain design. By default, the chosen one or else the first."""
        if not self.treatments:
            return self
        name = name or self.treatment or next(iter(self.treatments))
        arm = self.with_changes(self.treatments[name], treatments=Changes(), treatment=name)
        # Treatments are only comparable if one learner stands in for people in all of them.
        agent = self.in_one_form(arm.agent)
        if agent != arm.in_one_form(arm.agent):
            return arm.with_changes({"agent": agent})
        return arm

    @property
    def arms(self) -> dict[str, Self]:
        """The treatments that may be played, by name. A design without any is its own arm."""
        names = [self.treatment] if self.treatment else list(self.treatments) or [""]
        return {name: self.arm(name) for name in names}

    @property
    def default_agent(self) -> str:
        """`humanlike`, or its general form where the games would call for more than one form."""
        arms = [
            self.with_changes(changes, treatments=Changes()) for changes in self.treatments.values()
        ]
        games = {block.game for arm in arms or [self] for block in arm.each_block}
        mixed = len(set(map(has_own_form, games))) > 1
        return HumanlikeGeneral.name if mixed else Humanlike.name

    def in_one_form(self, agent: str) -> str:
        """`agent`, with the default's name in place of an empty name and of `humanlike`."""
        plain = rf"(?i)(^\s*|;\s+){Humanlike.name}(?=\s*(:|;|$))"
        return re.sub(plain, rf"\g<1>{self.default_agent}", agent or Humanlike.name)

    # What is played.

    @property
    def each_block(self) -> tuple["Block", ...]:
        return _blocks(self.arm())

    @property
    def rules(self) -> Game:
        """The first block's game, as seat 1 meets it at the first of the costs."""
        return self.each_block[0].game

    @property
    def form(self) -> int:
        return self.rules.form

    @property
    def app(self) -> str:
        """The oTree app that plays this form of game."""
        return APPS[self.form]

    @property
    def groups(self) -> int:
        """In the first block."""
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
        return any(set(block.changed) - {"rounds"} for block in self.each_block)

    @property
    def agents_can_move(self) -> bool:
        arm = self.arm()
        return arm.absent == "agent" or arm.agent_seats > 0

    @property
    def draws_seats(self) -> bool:
        """Whether seats within a group are drawn. If not, they go by participant number."""
        return self.each_block[0].draws_seats

    @property
    def room(self) -> Game:
        return self.largest_game

    @property
    def largest_game(self) -> Game:
        """A game as large as any that a learner meets, for which its memory is laid out."""
        games, longest, stretch = [block.game for block in self.each_block], 0, 0
        for game in games:
            stretch = game.rounds + (0 if game.afresh else stretch)
            longest = max(longest, stretch)
        return games[0]._replace(
            rounds=longest + self.most_periods - self.periods,
            players=max(game.players for game in games),
            levels=max(game.levels for game in games),
            feedback=min(game.feedback for game in games),  # the one that shows most
        )

    def points_for_lost_round(self, game: Game) -> float:
        given = self.arm().lost_round_points
        return round(security_level(game), PAYOFF_DECIMALS) if given is None else given

    @property
    def game_keys(self) -> tuple[str, ...]:
        """The settings that shape play, as against who sits, the clocks and the money."""
        return BASIC_KEYS + self.payoff_keys + OPTION_KEYS

    @property
    def setting_keys(self) -> tuple[str, ...]:
        """All the settings that apply to this game."""
        return (*Design.model_fields, *self.payoff_keys)

    def with_changes(self, changes: Mapping[str, Any], **more: Any) -> Self:
        """A copy with changes whose values have been checked."""
        return self.model_copy(update={**self.implied(changes), **changes, **more})


@dataclass(frozen=True)
class Block:
    number: int
    design: Design  # of this block alone, with its own settings filled in
    game: Game  # as seat 1 meets it in round 1, at the first of the costs
    regroup: bool
    paid: bool
    most_rounds: int
    changed: tuple[str, ...]  # the settings that differ from the block before
    draws_seats: bool
    first_draw: int  # groups are drawn once for each block, or for each round that it may have
    fresh_start: int  # the number of the latest block with `regroup`, which may be this one

    @property
    def costs(self) -> tuple[float, ...]:
        return self.design.dealt_costs

    @property
    def merges(self) -> bool:
        return not self.regroup and not self.game.rematched and "group_size" in self.changed

    @property
    def stages(self) -> tuple[str, ...]:
        """What each round asks, in order."""
        talk = {"none": (), "chat": ("chat",)}.get(self.design.messages, ("message",))
        return (*talk, *(("belief",) if self.design.beliefs else ()), "action")


def settings_by_block(design: Design) -> list[tuple[Design, Mapping[str, Any]]]:
    """Each block of a plain design as a design of its own, and the table that made it so."""
    if isinstance(design.blocks, int):
        return [(design.with_changes({"blocks": 1}), {})] * design.blocks
    resolved: list[tuple[Design, Mapping[str, Any]]] = []
    for table in design.blocks:
        changes = {key: table[key] for key in table if key not in BLOCK_SWITCHES}
        if resolved and not table.get("regroup", True):
            changes.setdefault("group_size", resolved[-1][0].group_size)
        resolved.append((design.with_changes(changes, blocks=1), table))
    return resolved


@lru_cache(maxsize=256)
def _blocks(design: Design) -> tuple[Block, ...]:
    resolved = settings_by_block(design)
    lowered = [own.lower() for own, _ in resolved]
    prize = _usual_prize(lowered[0]) if design.belief_prize is None else design.belief_prize
    asymmetric = any(game.form == MATRIX and not game.symmetric for game in lowered)
    rematched = design.matching == "round"
    sure = sum(own.rounds for own, _ in resolved)
    spare = max(CEILING - sure, 0) if design.continuation else 0
    led = any(own.messages == "leader" for own, _ in resolved)
    several = design.participants > resolved[0][0].group_size
    draws_seats = design.roles == "random" and several and (led or not design.seats_by_number)
    blocks: list[Block] = []
    first_draw = 0
    for number, ((own, table), game) in enumerate(zip(resolved, lowered, strict=True), 1):
        before = resolved[max(number - 2, 0)][0]
        keys = (*BLOCK_KEYS, *own.payoff_keys)
        changed = tuple(key for key in keys if getattr(own, key) != getattr(before, key))
        regroup = number == 1 or table.get("regroup", True)
        game = game._replace(
            players=own.group_size,
            rounds=own.rounds,
            rematched=rematched,
            roles=2 if asymmetric and rematched and design.roles == "random" else 1,
            feedback=_shown(own.feedback, game),
            messages=MESSAGES.index(own.messages),
            beliefs=own.beliefs,
            belief_prize=prize if own.beliefs else 0.0,
            afresh=regroup,
            changed=bool(set(changed) - {"rounds", "messages", "beliefs"}),
            block=number,
        )
        block = Block(
            number=number,
            design=own.with_changes({"belief_prize": prize}) if own.beliefs else own,
            game=game,
            regroup=regroup,
            paid=table.get("paid", True),
            most_rounds=own.rounds + spare,
            changed=changed,
            draws_seats=draws_seats,
            first_draw=first_draw,
            fresh_start=number if regroup else blocks[-1].fresh_start,
        )
        blocks.append(block)
        first_draw += block.most_rounds if rematched else 1
    return tuple(blocks)


def _shown(feedback: str, game: Game) -> int:
    if feedback == "none":
        return SHOW_NOTHING
    # In the games for pairs, one's own payoff would give the partner's move away.
    return SHOW_STATISTIC if feedback != "all" and game.form == ORDER_STATISTIC else SHOW_ALL


def _usual_prize(game: Game) -> float:
    """A tenth of the range of payoffs, to one significant figure."""
    worst, best = payoff_range(game)
    return float(f"{(best - worst) / 10:.1g}")
