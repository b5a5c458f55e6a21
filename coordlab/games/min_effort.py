"""Order-statistic games: minimum effort, and its kin on the median and the maximum."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationInfo, field_validator

from agents import forms
from agents.definitions import Definition
from coordlab.design import Amount, Design, setting
from coordlab.inputs.number_lists import LIKELY_AMOUNT, check_separators


class MinEffort(Design):
    game: str = "min_effort"
    lowest: Amount = setting(1.0, "The lowest effort")
    highest: Amount = setting(7.0, "The highest effort")
    statistic: Literal["minimum", "median", "maximum"] = setting(
        "minimum", "Which of the group's efforts pays the benefit: minimum, median or maximum"
    )
    benefit: float = setting(1.0, "Points for each unit of the group's statistic", gt=0, le=1e9)
    costs: tuple[Annotated[float, Field(ge=0, le=1e9)], ...] = setting(
        (0.5,), "Points for each unit of own effort, dealt over the groups in each block",
        min_length=1, max_length=100,
    )  # fmt: skip
    penalty: float = setting(
        0.0, "Points lost for the squared distance from the statistic", ge=0, le=1e9
    )
    constant: Amount = setting(0.0, "Points added in every round")

    seats_by_number = True

    @field_validator("costs", mode="before")
    @classmethod
    def _one_or_several(cls, value: Any, info: ValidationInfo) -> Any:
        if not isinstance(value, str):
            return value if hasattr(value, "__iter__") else (value,)
        check_separators("costs", value, max(LIKELY_AMOUNT, 2 * info.data.get("benefit", 0)))
        return tuple(filter(None, re.split(r"[\s,;|]+", value.strip("[]() "))))

    def lower(self) -> Definition:
        return forms.order_statistic(
            lowest=self.lowest,
            highest=self.highest,
            continuous=self.continuous,
            statistic=self.statistic,
            benefit=self.benefit,
            cost=self.costs[0],
            penalty=self.penalty,
            constant=self.constant,
        )

    @property
    def bots(self) -> tuple[str, ...]:  # type: ignore[override]
        """The paper's learner is the bot only for the paper's game."""
        statistics = {block.design.statistic for block in self.each_block}  # type: ignore[attr-defined]
        return ("pattern",) if statistics == {"minimum"} else ()

    def implied(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        if "statistic" in changes and self.feedback == self.statistic:
            return {"feedback": changes["statistic"]}
        return {}

    @property
    def dealt_costs(self) -> tuple[float, ...]:
        return self.costs
