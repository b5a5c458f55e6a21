import numpy as np
import pytest

from coordlab import InputError, analysis, simulate
from tests.report.tables import battle_table, random_efforts, with_agents

EARLY = "x" * 15


@pytest.mark.parametrize(
    ("late", "pattern", "exact"),
    [
        ("ABABABABABABABA", "alternating", True),
        ("ABABAxABABABABA", "alternating", False),
        ("ABABAABABABABAB", "alternating", False),
        ("BBBBBBBBBBBBBBB", "settled", True),
        ("AAAAxAAAABAAAAA", "settled", False),
        ("AABBAABBAABBAAB", "other_pattern", False),
        ("AABAABAABAABAAB", "other_pattern", False),
        ("xxxAAAAAAAAAAAA", "settled", False),
        ("xxxoAAAAAAAAAAA", "uncoordinated", False),
        ("xoxoxoxoxoxoxox", "uncoordinated", False),
    ],
)
def test_patterns_are_judged_on_the_last_15_rounds(late, pattern, exact):
    pair = analysis.classify_pairs(battle_table(EARLY + late)).iloc[0]
    assert (pair["pattern"], pair["exact"]) == (pattern, exact)


def test_payoffs_efficiency_and_fairness():
    pairs = analysis.classify_pairs(battle_table(EARLY + "AAAAAAAABBBBxxo", EARLY * 2))
    found = pairs[["payoff_1", "payoff_2", "efficiency", "fairness"]].to_numpy()
    expected = np.array([[20 / 15, 16 / 15, 0.8, 0.5], [0, 0, 0, np.nan]])
    assert found == pytest.approx(expected, nan_ok=True)


def test_kinds_of_pair_are_kept_apart():
    table = battle_table("ABAB", "AAAA", "xxxx", "BBBx")
    table = with_agents(table, table["participant"].isin([3, 5, 6]))
    table = with_agents(table, table.eval("participant == 8 and round == 2"), "takeover")
    outcomes = analysis.pair_outcomes(analysis.classify_pairs(table)).set_index("kind")
    assert outcomes["efficiency"].to_dict() == {
        "person-person": 1, "person-agent": 1, "agent-agent": 0, "interrupted": 0.75,
    }  # fmt: skip
    assert outcomes["payoff_person"].dropna().to_dict() == {"person-person": 1.5, "person-agent": 1}
    assert outcomes["payoff_agent"].dropna().to_dict() == {"person-agent": 2, "agent-agent": 0}
    last = analysis.coordination_by_round(table).query("round == 4")
    assert last["coordination"].tolist() == [1, 1, 0, 0]


def test_a_pair_that_stopped_early_is_not_classed():
    table = battle_table("A" * 30, "B" * 30).query("group == 1 or round < 30")
    assert analysis.classify_pairs(table)["group"].tolist() == [1]


def test_the_continuous_games_winner_is_the_seat_that_earns_more():
    table = simulate("battle_of_sexes_continuous", "constant:action=0.1", seed=1, rounds=3)
    rounds = analysis.pair_rounds(table)
    assert (rounds["payoff_1"] > rounds["payoff_2"]).all()
    assert rounds["winner"].tolist() == [1, 1, 1]


def test_the_other_games_table_is_refused():
    with pytest.raises(InputError, match="is for battle_of_sexes"):
        analysis.classify_pairs(random_efforts())
