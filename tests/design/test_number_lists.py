import pytest

from coordlab import InputError, load_design
from coordlab.sweeps.values import values_of

AMBIGUOUS = [
    "500, 1,000",
    "1,000",
    "500,1,000",
    "1,500",
    "500; 12,500",
    "1 000",
    "0,25; 0,75",
    "2,5",
]
CLEAR = {
    "50,500,900": [50, 500, 900],
    "50,500": [50, 500],
    "1, 500": [1, 500],
    "0, 5": [0, 5],
    "0,0.5": [0, 0.5],
    "1,2,3": [1, 2, 3],
    "0.25,0.75, 1": [0.25, 0.75, 1],
    "[500; 1000]": [500, 1000],
}


@pytest.mark.parametrize("text", AMBIGUOUS)
def test_a_comma_that_may_lie_within_a_number_is_refused(text):
    with pytest.raises(InputError, match="is ambiguous"):
        load_design("min_effort", costs=text)
    with pytest.raises(InputError, match="is ambiguous"):
        values_of("costs", text)


@pytest.mark.parametrize(("text", "costs"), CLEAR.items())
def test_a_clear_list_is_taken(text, costs):
    assert list(load_design("min_effort", costs=text).costs) == costs
    assert list(map(float, values_of("costs", text))) == costs


def test_what_is_likely_one_cost_depends_on_the_benefit():
    with pytest.raises(InputError, match="Write 12500 for one"):
        load_design("min_effort", benefit=25_000, costs="12,500")


def test_counts_are_refused_only_where_they_cannot_be_a_list():
    assert values_of("samples", "5,100") == ["5", "100"]
    with pytest.raises(InputError, match="Write 1000 for one"):
        values_of("rounds", "500,1,000")


@pytest.mark.parametrize("rounds", [7.5, "7.5", "7,5"])
def test_a_refusal_suggests_the_value_of_the_design_being_changed(rounds):
    with pytest.raises(InputError, match="Try rounds = 4"):
        load_design(load_design("min_effort", rounds=4), rounds=rounds)
