"""The settings that all games share, by subject. `Design` puts them together."""

from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

DEFAULT_AGENT = "humanlike"
MAX_SEED = 10**15 - 1  # a spreadsheet keeps 15 digits
CEILING = 100  # rounds in a live session, and in any session with random stopping
MOST_STAGES = 8  # stage names in a block besides `action`; a live round has pages for this many

_LEAST_BLOCK_SECONDS = 120
_USUAL_AGENT_SECONDS = 4.0

Amount = Annotated[float, Field(ge=-1e9, le=1e9)]
Seconds = Annotated[int, Field(ge=1, le=86_400)]
Learners = Annotated[
    str, BeforeValidator(lambda v: "; ".join(map(str, v)) if isinstance(v, list | tuple) else v)
]
_URL = r"^(https?://\S+)?$"


def setting(default: Any, meaning: str, **limits: Any) -> Any:
    """A field of a design. The meaning is shown on oTree's "create session" page."""
    return Field(default, description=meaning, **limits)


class Changes(dict[str, Any]):
    """A block's or treatment's settings. Never altered, so that a design can be hashed."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


class _Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Rounds(_Settings):
    """The game, who meets whom in it, for how long, and what they see."""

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
    block_order: Literal["listed", "random"] = setting(
        "listed", "The order of the paid blocks: listed, or random for each matching group"
    )
    matching: Literal["block", "round", "perfect_stranger"] = setting(
        "block", "New groups for each block, for each round, or perfect_stranger: no pair twice"
    )
    matching_group: int | None = setting(
        None, "Seats that are only matched among themselves; if empty, all", ge=2, le=1000
    )
    roles: Literal["random", "fixed"] = setting("random", "Whether people keep their seat number")
    feedback: Literal["all", "minimum", "median", "maximum", "none"] = setting(
        "all", "What a seat learns of the others: all, the statistic's name, or none"
    )
    history: bool = setting(False, "Whether people see their past rounds of the block")

    @property
    def expected_further_rounds(self) -> float:
        """After a block's sure rounds. It is rounded, so that people can recount their points."""
        return round(self.continuation / (1 - self.continuation), 2)


class Talk(_Settings):
    """What comes before each choice."""

    messages: Literal["none", "intent", "leader", "chat"] = setting(
        "none", "Talk before each choice: none, intent, leader or chat"
    )
    beliefs: bool = setting(False, "Whether seats guess what the others will choose")
    belief_prize: float | None = setting(
        None, "Points for a right guess; if empty, a tenth of the range of payoffs", ge=0, le=1e9
    )


class Words(_Settings):
    """What participants read."""

    wording: str = setting(
        "", "The folder in wording/ with this design's own texts", pattern=r"^[\w-]{0,60}$"
    )


class Treatments(_Settings):
    """The variants of a design, and the seed from which chance decides."""

    treatments: dict[str, dict[str, Any]] = setting(Changes(), "Named tables of changes")
    treatment: str = setting("", "Which treatment is played; if empty, one of those run least")
    assign: Literal["session", "matching_group"] = setting(
        "session", "What is dealt a treatment: the whole session, or each matching_group"
    )
    seed: int | None = setting(None, "Source of all randomness; drawn if empty", ge=0, le=MAX_SEED)


class Agents(_Settings):
    """Who plays where no person does."""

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


class Clocks(_Settings):
    """When a live session starts, and its time limits."""

    start: Literal["together", "when_full"] = setting(
        "together", "When play starts: together, or for each matching group when_full"
    )
    lobby_seconds: Seconds = setting(1200, "Longest wait in the lobby before play starts")
    reading_seconds: Seconds = setting(1200, "Time for consent, instructions and quiz together")
    decision_seconds: Seconds = setting(120, "Time to read an outcome and make the next choice")
    chat_seconds: Seconds = setting(60, "Time for each round's chat")
    block_seconds: Seconds | None = setting(
        None, "Time to read a block's new rules; if empty, twice decision_seconds and at least 120"
    )
    agent_seconds: float | None = setting(
        None, "Time that an agent usually takes among people; if empty, 4 or less", ge=0, le=3600
    )

    @property
    def new_rules_seconds(self) -> int:
        """The time for the page of a block whose rules differ from those of the block before."""
        return self.block_seconds or max(2 * self.decision_seconds, _LEAST_BLOCK_SECONDS)

    @property
    def usual_agent_seconds(self) -> float:
        """The median time that an agent takes for a page, where people cannot know who is one."""
        if self.agent_seconds is None:
            return min(_USUAL_AGENT_SECONDS, self.decision_seconds / 6)
        return self.agent_seconds


class Payment(_Settings):
    """How points become money."""

    pay: Literal["all", "random_round", "random_block"] = setting(
        "all", "Which rounds count for money: all, random_round or random_block"
    )
    points_per_unit: float = setting(1.0, "Points that earn one unit of money", ge=1e-6, le=1e12)
    participation_fee: Decimal = setting(
        Decimal(5), "Money for coming", ge=0, le=10**6, decimal_places=2
    )
    waiting_pay: Decimal = setting(
        Decimal(0), "Money for each minute of waiting for the first round", ge=0, le=10**6
    )
    cash_unit: Decimal = setting(
        Decimal("0.1"), "Earnings are rounded up to this", gt=0, le=10**4, decimal_places=2
    )


class Links(_Settings):
    """Where people who were recruited online are sent afterwards."""

    completion_url: str = setting(
        "", "Where people go at the end, such as Prolific's page", pattern=_URL
    )
    declined_url: str = setting(
        "", "Where people go who decline consent or are turned away", pattern=_URL
    )
