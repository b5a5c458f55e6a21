"""A design: every setting of an experiment, checked. One vocabulary serves all commands."""

import re
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator, model_validator

from agents.games import BATTLE_OF_SEXES, MIN_EFFORT, Game
from coordlab.number_lists import LIKELY_AMOUNT, check_separators

MAX_SEED = 10**15 - 1  # a spreadsheet keeps 15 digits
MAX_LEVELS = 101
DEFAULT_AGENT = "humanlike"

Amount = Annotated[float, Field(ge=-1e9, le=1e9)]
Seconds = Annotated[int, Field(ge=1, le=86_400)]

_EFFORT_KEYS = ("lowest", "highest", "benefit", "costs", "constant")
_SHARED_KEYS = ("participants", "group_size", "blocks", "rounds", "matching", "feedback")
PAYOFF_KEYS = {
    ("min_effort", False): _EFFORT_KEYS,
    ("min_effort", True): _EFFORT_KEYS,
    ("battle_of_sexes", False): ("high", "low", "miss"),
    ("battle_of_sexes", True): ("b",),
}


def _setting(default: Any, meaning: str, **limits: Any) -> Any:
    return Field(default, description=meaning, **limits)


class Design(BaseModel):
    """Build one with `coordlab.load_design`, which starts from a preset."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    game: Literal["min_effort", "battle_of_sexes"] = _setting("min_effort", "Which game is played")
    continuous: bool = _setting(False, "Whether any number in range is an action")
    participants: int = _setting(2, "Seats in a session", ge=2, le=1000)
    group_size: int = _setting(2, "Seats in a group", ge=2, le=1000)
    blocks: int = _setting(1, "Blocks in a session", ge=1, le=1000)
    rounds: int = _setting(10, "Rounds in each block", ge=1, le=10_000)
    matching: Literal["block", "round"] = _setting("block", "When groups are drawn again")
    feedback: Literal["minimum", "all"] = _setting("all", "What a seat learns of the others")

    lowest: Amount = _setting(1.0, "The lowest effort")
    highest: Amount = _setting(7.0, "The highest effort")
    benefit: float = _setting(1.0, "Points for each unit of the group's minimum", gt=0, le=1e9)
    costs: tuple[Annotated[float, Field(ge=0, le=1e9)], ...] = _setting(
        (0.5,), "Points for each unit of own effort, dealt over the groups in each block",
        min_length=1, max_length=100,
    )  # fmt: skip
    constant: Amount = _setting(0.0, "Points added in every round")

    high: Amount = _setting(2.0, "Points for meeting at one's own favourite")
    low: Amount = _setting(1.0, "Points for meeting at the partner's favourite")
    miss: Amount = _setting(0.0, "Points for not meeting")
    b: float = _setting(0.5, "Asymmetry of the continuous battle of the sexes", ge=0, le=1)

    seed: int | None = _setting(None, "Source of all chance; drawn if empty", ge=0, le=MAX_SEED)
    agent: str = _setting(
        DEFAULT_AGENT, "The learner in agents' and absent people's seats", min_length=1
    )
    agent_seats: int = _setting(0, "Seats that are agents from the start", ge=0)
    agent_placement: Literal["pack", "spread"] = _setting(
        "pack", "Put agents in as few groups as possible, or in as many"
    )
    bot: str = _setting(
        "", "What otree test plays; if empty, a chosen agent or the paper's learner"
    )

    lobby_seconds: Seconds = _setting(1200, "Longest wait in the lobby before play starts")
    reading_seconds: Seconds = _setting(1200, "Time for consent, instructions and quiz together")
    decision_seconds: Seconds = _setting(120, "Time to read an outcome and make the next choice")

    points_per_unit: float = _setting(1.0, "Points that earn one unit of money", ge=1e-6, le=1e12)
    participation_fee: Decimal = _setting(
        Decimal(5), "Money for coming", ge=0, le=10**6, decimal_places=2
    )
    cash_unit: Decimal = _setting(
        Decimal("0.1"), "Earnings are rounded up to this", gt=0, le=10**4, decimal_places=2
    )
    completion_url: str = _setting(
        "", "Where people go at the end, such as Prolific's page", pattern=r"^(https?://\S+)?$"
    )
    declined_url: str = _setting(
        "", "Where people go who decline consent or are turned away", pattern=r"^(https?://\S+)?$"
    )

    @field_validator("game", "matching", "feedback", "agent_placement", mode="before")
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("seed", mode="before")
    @classmethod
    def _blank_seed(cls, value: Any) -> Any:
        return None if isinstance(value, str) and not value.strip() else value

    @field_validator("costs", mode="before")
    @classmethod
    def _one_or_several(cls, value: Any, info: ValidationInfo) -> Any:
        if not isinstance(value, str):
            return value if hasattr(value, "__iter__") else (value,)
        check_separators("costs", value, max(LIKELY_AMOUNT, 2 * info.data.get("benefit", 0)))
        return tuple(filter(None, re.split(r"[\s,;|]+", value.strip("[]() "))))

    @model_validator(mode="after")
    def _seats_fit(self) -> Self:
        seats, size = self.participants, self.group_size
        if self.game == "battle_of_sexes" and size != 2:
            raise ValueError(
                f"group_size = {size}, but this game is for pairs. Try group_size = 2."
            )
        if seats % size:
            fewer = seats // size * size
            raise ValueError(
                f"participants = {seats} cannot be split into groups of group_size = {size}. "
                f"Try participants = {f'{fewer} or ' if fewer else ''}{fewer + size}."
            )
        if self.agent_seats > seats:
            raise ValueError(
                f"agent_seats = {self.agent_seats} is more than the {seats} participants. "
                f"Try agent_seats = {seats - 1} or fewer."
            )
        return self

    @model_validator(mode="after")
    def _payoffs_fit(self) -> Self:
        lowest, highest = self.lowest, self.highest
        if lowest >= highest:
            raise ValueError(
                f"highest = {highest:g} is not above lowest = {lowest:g}. "
                f"Try highest = {lowest + 6:g}."
            )
        if not self.continuous and (lowest % 1 or highest % 1 or highest - lowest >= MAX_LEVELS):
            raise ValueError(
                f"lowest = {lowest:g} and highest = {highest:g} must be whole numbers with at most "
                f"{MAX_LEVELS} efforts from one to the other. Try continuous = true."
            )
        if not self.high >= self.low > self.miss:
            cure = f"high = {self.low:g} or more"
            if self.low <= self.miss:
                cure = f"miss = {self.low - 1:g}"
            raise ValueError(
                f"high = {self.high:g}, low = {self.low:g} and miss = {self.miss:g} are no battle "
                f"of the sexes, which needs high >= low > miss. Try {cure}."
            )
        return self

    @property
    def groups(self) -> int:
        return self.participants // self.group_size

    @property
    def periods(self) -> int:
        """Rounds in the whole session."""
        return self.blocks * self.rounds

    @property
    def game_keys(self) -> tuple[str, ...]:
        """The settings that shape play, as against who sits and what is paid."""
        return _SHARED_KEYS + PAYOFF_KEYS[self.game, self.continuous]

    @property
    def rules(self) -> Game:
        """The game that this design plays, as seat 1 meets it at the first of the costs."""
        shared: dict[str, Any] = {
            "players": self.group_size,
            "rounds": self.rounds,
            "rematched": self.matching == "round",
        }
        if self.game == "min_effort":
            return Game(
                MIN_EFFORT,
                lowest=self.lowest,
                highest=self.highest,
                levels=0 if self.continuous else int(self.highest - self.lowest) + 1,
                minimum_only=self.feedback == "minimum",
                benefit=self.benefit,
                constant=self.constant,
                cost=self.costs[0],
                **shared,
            )
        # One's own payoff gives a partner's move away, so both feedback settings show the same.
        if self.continuous:
            b = self.b
            shared |= {"high": (1 + b) ** 2, "low": (1 - b) ** 2, "miss": b * b - 1}
            return Game(BATTLE_OF_SEXES, lowest=0.0, highest=1.0, levels=0, **shared)
        shared |= {"high": self.high, "low": self.low, "miss": self.miss}
        return Game(BATTLE_OF_SEXES, lowest=1.0, highest=2.0, levels=2, **shared)
