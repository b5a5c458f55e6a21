from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coordlab import load_design
from coordlab.play import money


@pytest.mark.parametrize(
    ("points", "rate", "unit", "bonus"),
    [
        (500_000, 25_000, "0.1", "20.00"),
        (500_001, 25_000, "0.1", "20.10"),
        (0.1 + 0.2, 1, "0.1", "0.30"),
        (7, 100, "0.01", "0.07"),
        (1, 3, "0.25", "0.50"),
        (-40, 1, "0.1", "0.00"),
    ],
)
def test_points_are_rounded_up_to_the_cash_unit_and_no_further(points, rate, unit, bonus):
    design = load_design("min_effort", points_per_unit=rate, cash_unit=unit)
    assert str(money.bonus(design, points)) == bonus
    assert money.amount(design, points) == Decimal(bonus) + 5


def test_only_paid_periods_count_and_only_as_far_as_play_has_come():
    assert money.paid_points([5, 0.1, 7, 0.2], [False, True, False, True, True]) == 0.3


@given(st.integers(0, 10**7), st.integers(1, 10**5), st.integers(1, 500))
def test_against_whole_number_arithmetic(points, rate, cents):
    design = load_design("min_effort", points_per_unit=rate, cash_unit=Decimal(cents) / 100)
    assert money.bonus(design, points) * 100 == -(-points * 100 // (rate * cents)) * cents
