"""A paper's claim beside our estimate, and the rule that turns the two into a verdict."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from coordlab.replication.estimates import Estimate

REPLICATED, PARTLY, NOT_REPLICATED, NOT_TESTED = VERDICTS = (
    "replicated", "partly", "not replicated", "not tested",
)  # fmt: skip

# A claim is the paper's own statement, or our probe of settings that the paper did not try, or a
# figure that one of our constants was chosen to match.
STATED, PROBE, FIT = "stated", "probe", "fit"
KINDS = {
    STATED: "The papers' claims as stated",
    PROBE: "Our own probes",
    FIT: "Figures that our constants were chosen to match",
}

RULE = (
    "A figure (0.94, or >= 0.99) is replicated if ours differs from it by no more than chance and "
    "rounding allow: 1.41 times the half-width of our 95% interval, since the paper's runs are as "
    "noisy as ours, plus half of the last digit printed. It is partly replicated if ours misses "
    "that but lies within a tenth of the paper's figure.",
    "A direction (> 0, < 0) is replicated if our whole 95% interval lies on the paper's side, and "
    "partly if only the estimate does. Where a paper gives only words, we chose the bound: 0 for "
    "'sometimes', 0.25 for 'often', 0.5 for 'most' and 0.9 for 'follows'.",
    "Any other claim is not replicated, or not tested if its input is missing.",
)


@dataclass(frozen=True)
class Claim:
    text: str
    paper: str  # a figure as printed ("0.94", ">= 0.99"), or a direction ("> 0", "< 0")
    ours: Estimate
    kind: str = STATED

    @property
    def verdict(self) -> str:
        if math.isnan(self.ours.value):
            return NOT_TESTED
        relation, _, printed = self.paper.rpartition(" ")
        if relation in (">", "<"):
            return self._direction(1 if relation == ">" else -1, float(printed))
        return self._figure(printed, more_will_do=relation == ">=")

    def _direction(self, side: int, bound: float) -> str:
        beyond = [side * (point - bound) > 0 for point in self.ours]
        return REPLICATED if all(beyond) else PARTLY if beyond[0] else NOT_REPLICATED

    def _figure(self, printed: str, more_will_do: bool) -> str:
        value, low, high = self.ours
        short = float(printed) - value
        half_width = high - value if short > 0 else value - low
        rounding = 0.5 * 10.0 ** -len(printed.partition(".")[2])
        if (more_will_do and short <= 0) or abs(short) <= math.sqrt(2) * half_width + rounding:
            return REPLICATED
        return PARTLY if abs(short) <= abs(float(printed)) / 10 else NOT_REPLICATED


class Findings(NamedTuple):
    """What one study found. The tables' names are unique across studies."""

    claims: list[Claim]
    tables: dict[str, pd.DataFrame]


def claims_table(claims: Iterable[Claim]) -> pd.DataFrame:
    rows = [(claim.text, claim.paper, *claim.ours, claim.verdict, claim.kind) for claim in claims]
    return pd.DataFrame(rows, columns=["claim", "paper", "ours", "low", "high", "verdict", "kind"])
