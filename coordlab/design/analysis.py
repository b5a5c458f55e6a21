"""The analysis plan: a design file's [analysis] table. It changes nothing in play."""

from dataclasses import dataclass, field

from coordlab.design.settings import Changes


@dataclass(frozen=True)
class Analysis:
    outcomes: tuple[str, ...] = ()  # the first is primary; if empty, the game's main one is
    window: int | None = None  # the number of last rounds that the outcomes cover
    block: int | None = None
    covariates: tuple[str, ...] = ()  # columns of a table that has a row for each person
    hypotheses: str = ""
    measures: Changes = field(default_factory=Changes)  # the formula of each, by name

    def __bool__(self) -> bool:
        return self != NO_ANALYSIS


NO_ANALYSIS = Analysis()
