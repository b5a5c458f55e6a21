import re
from decimal import Decimal

import pytest

from coordlab import load_design
from coordlab.texts.description import describe
from coordlab.texts.language import Money, fill, show, speaking
from coordlab.texts.tables import formula, on_grid, step


@pytest.mark.parametrize(
    ("language", "text", "wanted"),
    [
        ("en", "point|points", {1.0: "point", -1: "point", 0: "points", 1.5: "points"}),
        ("es", "punto|puntos", {1: "punto", 2: "puntos", 10**6: "puntos"}),
        ("fr", "point|points", {0: "point", 1.5: "point", 2: "points"}),
        ("pl", "punkt|punkty|punktów|punktu", {1: "punkt", 22: "punkty", 5: "punktów"}),
        ("ja", "point|points", {1: "points"}),
    ],
)
def test_a_word_agrees_with_its_number(language, text, wanted):
    with speaking(language):
        assert {n: fill(f"{{n:{text}}}", {"n": n}.get) for n in wanted} == wanted


@pytest.mark.parametrize(
    ("value", "wanted"),
    [
        (0.6 + 0.2 - 0.1, "0.7"),
        (0.1 + 0.2 - 0.3, "0"),
        (-0.0, "0"),
        (-25000, "−25,000"),
        (0.000025, "0.000025"),
        (1 / 3, "0.3333"),
        (Money(Decimal("1200.50"), "USD"), "$1,200.50"),
        (Money(Decimal("500.00"), "JPY"), "¥500"),
    ],
)
def test_numbers_and_money(value, wanted):
    with speaking("en"):
        assert show(value) == wanted


def test_a_formula_has_no_idle_term_or_double_sign():
    with speaking("en"):
        assert formula([(4, "a"), (-2, "b"), (-99, "")]) == "4 × a − 2 × b − 99"
        assert formula([(1, "a"), (-0.0, "b"), (0, "")]) == "a"
        assert formula([(0, "a"), (-1, "b"), (1, "")]) == "−b + 1"


def test_the_sliders_grid():
    game = load_design("goeree_holt").rules
    assert (step(game), on_grid(game, 153.0073), on_grid(game, 170)) == (0.1, 153.0, 170)
    odd = load_design("goeree_holt", lowest=0.005, highest=1.012).rules
    assert (step(odd), on_grid(odd, 0.302), on_grid(odd, 1.012)) == (0.01, 0.305, 1.005)


def test_the_description_shows_what_the_settings_were_taken_to_mean():
    design = load_design("min_effort", costs=[500, 1000], blocks=1, rounds=1, points_per_unit=1000)
    text = " ".join(describe(design, "EUR"))
    assert "2 costs" in text and "500; 1,000" in text and "lasts 1 round," in text
    # The worst round pays 1,000 - 7,000 + 5,950 points, and the best 7,000 - 3,500 + 5,950.
    assert "from €5.00 to €14.50" in text


def test_the_description_gives_each_treatment_and_what_each_block_changes():
    design = load_design(
        "median_effort",
        pay="random_block",
        treatments={"base": {}, "bonus": {"blocks": [{"paid": False}, {"benefit": 0.3}]}},
    )
    base, bonus = " ".join(describe(design, "USD")).split("The treatment is bonus.")
    assert "0.1 × the group's median − 0.05 × (own effort" in base and "Block" not in base
    _, first, second = re.split(r"Block \d has", bonus)
    assert "10 practice rounds" in first and "An effort is" in first
    assert "0.3 × the group's median" in second and "An effort is" not in second
    assert "from $5.00 to $32.00" in second  # at best, 10 rounds of 0.3 x 7 + 0.6
