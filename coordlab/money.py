"""Points into money, exactly. Every page, export and budget uses this one rule."""

import math
from decimal import Decimal
from fractions import Fraction

from coordlab.design import Design

CENT = Decimal("0.01")


def bonus(design: Design, points: float) -> Decimal:
    """What points earn, rounded up to the cash unit. A loss never eats into the fee."""
    exact = Fraction(f"{max(points, 0.0):.6f}") / Fraction(str(design.points_per_unit))
    return (math.ceil(exact / Fraction(design.cash_unit)) * design.cash_unit).quantize(CENT)


def amount(design: Design, points: float) -> Decimal:
    """All that someone who came is owed."""
    return bonus(design, points) + design.participation_fee.quantize(CENT)
