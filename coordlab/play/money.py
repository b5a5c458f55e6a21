"""Points into money, exactly. Every page, export and budget uses this one rule."""

import math
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction

from agents.payoffs import PAYOFF_DECIMALS
from coordlab.design import Design

CENT = Decimal("0.01")


def paid_points(points: Iterable[float], paid: Iterable[bool | int]) -> float:
    """The sum of a seat's points in the periods that count for money, as far as it has played."""
    counted = (earned for earned, counts in zip(points, paid, strict=False) if counts)
    return round(math.fsum(counted), PAYOFF_DECIMALS)


def bonus(design: Design, points: float) -> Decimal:
    """What points earn, rounded up to the cash unit. A loss never eats into the fee."""
    exact = Fraction(f"{max(points, 0.0):.6f}") / Fraction(str(design.points_per_unit))
    return _rounded_up(design, exact)


def for_waiting(design: Design, seconds: float) -> Decimal:
    """What a wait earns. It is counted in whole seconds, and rounded up to the cash unit."""
    return _rounded_up(design, Fraction(design.waiting_pay) * round(seconds) / 60)


def amount(design: Design, points: float) -> Decimal:
    """All that someone who came is owed."""
    return bonus(design, points) + design.participation_fee.quantize(CENT)


def _rounded_up(design: Design, exact: Fraction) -> Decimal:
    return (math.ceil(exact / Fraction(design.cash_unit)) * design.cash_unit).quantize(CENT)
