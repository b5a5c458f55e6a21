"""Theory in the report, and the main figure's bands, range, marks and reference lines."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from coordlab import simulate, write_report
from tests.report.pages import text_of

pytestmark = pytest.mark.usefixtures("without_warnings")


@pytest.fixture
def figures(monkeypatch):
    """By name. They are built, and not rendered."""
    found = {}
    monkeypatch.setattr(
        "coordlab.report.document.Document.figure",
        lambda document, name, figure, caption: found.setdefault(name, (figure, caption)),
    )
    return found


def level_lines(axes):
    """Each reference line, as its first round, its last round and its value."""
    ends = ((line.get_xdata(), line.get_ydata()) for line in axes.lines if line.is_dashed())
    return sorted((x[0] + 0.5, x[1] - 0.5, round(y[0], 6)) for x, y in ends)


def test_a_stag_hunt_whose_payoffs_change(tmp_path, figures):
    blocks = [{}, {"payoffs": [[45, 0], [10, 15]]}]
    table = simulate("stag_hunt", "random", runs=2, seed=1, rounds=3, blocks=blocks)
    write_report(table, tmp_path)

    theory = pd.read_csv(tmp_path / "theory.csv")
    assert list(theory) == ["treatment", "block", "concept", "seat", "action", "probability"]
    assert theory.groupby(["block", "concept", "seat"])["probability"].sum().round(8).eq(1).all()
    assert len(theory) == 2 * 5 * 2 * 2
    stag = theory.query("action == 1 and seat == 2").set_index(["block", "concept"])["probability"]
    assert stag[1].drop("qre").tolist() == [1, 0, 0.8, 0]
    assert stag[2].drop("qre").to_dict() == {
        "nash_1": 1, "nash_2": 0, "nash_3": 0.3, "risk_dominant": 1
    }  # fmt: skip
    shares = pd.read_csv(tmp_path / "theory_shares.csv").query("answer == 'A'")
    played = (table["action"] == 1).groupby(table["block"]).mean()
    assert shares["observed"].tolist() == pytest.approx(played.tolist())
    assert "(A, A) is payoff- and risk-dominant." in text_of(tmp_path)

    figure, caption = figures["treatments_by_round"]
    axes = figure.axes[0]
    assert level_lines(axes) == [(1, 3, 0), (1, 3, 0.8), (1, 3, 1), (4, 6, 0.3), *[(4, 6, 1)] * 2]
    assert [3.5, 3.5] in [list(line.get_xdata()) for line in axes.lines]
    assert "From round 4: payoffs = " in caption
    assert figures["group_paths"][0].axes[0].get_xlim() == (0.5, 6.5)

    units = (table["action"] == 1).groupby(
        [table[k] for k in ("block", "round", "session", "matching_group")]
    )
    expected = stats.ttest_1samp(units.mean()[2, 1], 0).confidence_interval()
    drawn = pd.read_csv(tmp_path / "treatments_by_round.csv").query("outcome == 'share_1'")
    row = drawn.set_index("round").loc[4]
    assert [row["units"], row["low"], row["high"]] == pytest.approx([4, *expected])
    band = np.vstack([path.vertices for path in axes.collections[0].get_paths()])
    assert set(band[band[:, 0] == 4, 1].round(6)) == set(np.clip(expected, 0, 1).round(6))


def test_each_cost_is_a_game_and_the_axis_has_all_efforts(tmp_path, figures):
    table = simulate("min_effort", "constant:action=4", seed=1, blocks=1, rounds=3)
    write_report(table, tmp_path)
    safest = pd.read_csv(tmp_path / "theory.csv").query("concept == 'risk_dominant'")
    efforts = safest.query("probability == 1").groupby("treatment", sort=False)["action"].mean()
    assert efforts.to_dict() == {"cost 50": 7} | {f"cost {c}": 1 for c in (500, 900, 950, 990)}
    assert "Mixed equilibria may be missing" in text_of(tmp_path)
    axes = figures["effort_by_round"][0].axes[0]
    assert axes.get_ylim()[0] < 1 < 7 < axes.get_ylim()[1]
    assert level_lines(axes) == [(1, 3, 1), (1, 3, 7), (1, 3, 7)]


def test_a_block_without_theory_is_passed_over_in_a_sentence(tmp_path, figures):
    drawn = {"payoff": "own * (luck - sum(group))", "draws": {"luck": {"value": "pick(1, 3)"}}}
    game = {"actions": [0, 1], "payoff": "own * (2.5 - sum(group))", "blocks": [{}, drawn]}
    write_report(
        simulate("formula", "random", group_size=3, participants=3, rounds=2, **game), tmp_path
    )
    said = "No equilibria are given for block 2 of formula, because the game depends on a random"
    assert said in text_of(tmp_path)
    theory = pd.read_csv(tmp_path / "theory.csv")
    entered = theory.query("action == 1").pivot(
        index="concept", columns="seat", values="probability"
    )
    assert set(theory["block"]) == {1}
    assert sorted(entered.drop("qre").to_numpy().tolist()) == [
        [0, 1, 1], [0.75] * 3, [1, 0, 1], [1, 1, 0]
    ]  # fmt: skip
