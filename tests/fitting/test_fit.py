from dataclasses import replace
from functools import cache
from itertools import product
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import coordlab
from agents import LearnerError, engines, learner_for
from agents.custom import Custom
from coordlab.cli import main
from coordlab.fitting import mistakes, simulated
from coordlab.fitting.arguments import axes_of
from coordlab.fitting.courses import courses
from coordlab.fitting.estimators import Fitted
from coordlab.fitting.evidence import design_of, evidence
from coordlab.fitting.fit import GUESSING, REPEATING, Fit, fit
from coordlab.fitting.observed import observe
from coordlab.fitting.replay import choices, probabilities, trait_count
from coordlab.fitting.search import STEPS, Axis, Search
from coordlab.loading.learners import resolve_learner


def observed(table):
    return observe(table, 10**6, np.random.default_rng(0))


def as_people(table):
    return table.assign(source="human", agent="", agent_in_group=0)


@pytest.mark.parametrize(
    ("preset", "settings", "name", "truth", "widest"),
    [
        ("van_huyck", {"group_size": 4, "runs": 100}, "ewa",
         {"delta": 0.8, "phi": 0.6, "sensitivity": 12, "optimism": 0.4}, {"delta": 0.15}),
        ("min_effort", {"runs": 25, "participants": 8, "blocks": 2, "rounds": 6},
         "humanlike_effort",
         {"opening": 0.7, "learning": 0.5, "inertia": 0.3, "noise": 0.25}, {"inertia": 0.2}),
        ("stag_hunt", {"runs": 15}, "humanlike",
         {"stickiness": 1.7, "team_pull": 1, "habit": 0.3}, {"stickiness": 0.9}),
        ("battle_of_sexes", {"runs": 60}, "humanlike_battle",
         {"opening": 0.3, "learning": 0.3, "response": 1.2, "inertia": 3}, {"learning": 0.2}),
    ],
)  # fmt: skip
def test_known_parameters_are_recovered(preset, settings, name, truth, widest):
    agent = f"{name}:" + ",".join(f"{key}={value}" for key, value in truth.items())
    result = fit(coordlab.simulate(preset, agent, seed=1, **settings), [name, "fictitious"])
    assert next(iter(result.fitted)) == name
    found = result.parameters.set_index("parameter")
    for key, value in truth.items():
        # Three standard errors: one of twelve 95% intervals would miss on half of all seeds.
        estimate, low, high = found.loc[key, ["estimate", "low", "high"]]
        assert abs(estimate - value) < 0.75 * (high - low), key
    for key, width in widest.items():
        assert found.loc[key, "high"] - found.loc[key, "low"] < width
        assert not found.loc[key, "low"] < found.loc[key, "default"] < found.loc[key, "high"]


def test_a_papers_learner_and_its_memory_are_recovered():
    table = coordlab.simulate(
        "battle_of_sexes", ["hmm_bayes_max:memory=4", "random"], runs=20, seed=1
    )
    table["source"] = np.where(table["seat"] == 1, "human", "agent")
    result = fit(table, ["ewa", "hmm_bayes_max"])
    assert next(iter(result.fitted.values())).learner.label == "hmm_bayes_max:memory=4"
    assert result.comparison.loc[0, "hits"] == 1


@pytest.mark.parametrize("messages", ["none", "intent"])
@pytest.mark.parametrize(
    ("agent", "preset"),
    [
        *product(["ewa"], ["min_effort", "goeree_holt", "battle_of_sexes"]),
        *product(["humanlike_effort:spread=0,lapse=0.1"], ["min_effort", "goeree_holt"]),
        ("humanlike_battle:spread=0,lapse=0.1", "battle_of_sexes"),
        ("humanlike_battle:spread=0,lapse=0.1", "battle_of_sexes_continuous"),
        ("humanlike:depth=0,variety=0", "min_effort"),
        ("ewa", "median_effort"),
        ("ewa", "stag_hunt"),
    ],
)
@patch.object(engines, "PLAIN_SECONDS", np.inf)  # each case would be compiled by itself
def test_the_formula_gives_the_probabilities_with_which_the_learner_moves(agent, preset, messages):
    size = 3 if preset == "median_effort" else 2
    group = {"participants": size, "group_size": size, "matching_group": None, "matching": "block"}
    table = coordlab.simulate(
        preset, "random", seed=1, rounds=3, blocks=1, messages=messages, **group
    )
    (condition,) = observed(table).conditions
    learner = resolve_learner(agent, condition.design)
    if hasattr(learner, "fairness_spread"):
        learner = replace(learner, fairness_spread=0)
    types, cells = np.zeros((1, trait_count(learner, condition))), range(condition.widths.max())
    exact = np.concatenate(
        [probabilities(learner, condition, np.full_like(condition.cells, c), types) for c in cells]
    )
    chosen = choices(learner, condition, 1, 1000)
    assert exact.sum(axis=0) == pytest.approx(1)
    assert np.array([(chosen == cell).mean(axis=0) for cell in cells]) == pytest.approx(
        exact, abs=0.06
    )


CHANGING = [
    {"rounds": 2, "paid": False},
    {"rounds": 4, "messages": "leader"},
    {"rounds": 3, "regroup": False, "group_size": 8, "benefit": 2000, "feedback": "all"},
]


@pytest.mark.parametrize(
    ("preset", "agent", "settings"),
    [
        ("min_effort", "pattern", {"feedback": "minimum", "matching": "round"}),
        ("min_effort", "pattern", {"feedback": "all"}),
        ("min_effort", "humanlike", {"participants": 16, "blocks": CHANGING, "costs": 500}),
        ("median_effort", "fictitious", {"messages": "intent", "beliefs": True}),
        ("volunteer", "ewa", {"feedback": "none"}),
        ("chicken", "ewa", {"payoffs_2": [[1, 2], [4, 3]], "rounds": 5, "continuation": 0.5}),
    ],
)
def test_a_replay_shows_each_seat_what_it_saw(preset, agent, settings):
    """With the seats' own random draws, the learner that made the moves repeats every one."""
    table = coordlab.simulate(preset, agent, seed=8, **settings)
    (condition,) = observed(table.sample(frac=1, random_state=0)).conditions
    (again,) = choices(resolve_learner(agent, condition.design), condition, 8, 1)
    assert (again == condition.cells).all()


def test_a_move_is_predicted_from_the_past_alone():
    table = coordlab.simulate("battle_of_sexes", "humanlike", runs=6, seed=1)
    changed = table.assign(action=table["action"].where(table["round"] < 20, 1))
    learner = learner_for("humanlike", coordlab.load_design("battle_of_sexes").rules)
    before, after = (
        fit(each, learner).scores["humanlike_unfitted"].log_probability.reshape(-1, 30)
        for each in (table, changed)
    )
    assert before[:, :19] == pytest.approx(after[:, :19], abs=1e-9)
    assert before[:, 19:] != pytest.approx(after[:, 19:], abs=0.01)


def test_a_held_out_group_has_no_say_in_its_own_prediction():
    """Four groups open at the top and one at the bottom, which only a leak could foresee."""
    table = coordlab.simulate("van_huyck", "constant:action=7", runs=5, seed=1, rounds=1)
    table.loc[table["session"] == 5, ["action", "minimum"]] = 1
    logs = fit(table, "ewa").scores["ewa"].log_probability
    assert np.exp(logs[-15:]).max() < 0.001


def test_agents_and_takeovers_are_history_but_not_people():
    table = as_people(coordlab.simulate("battle_of_sexes", "humanlike", runs=8, seed=1))
    table.loc[table["seat"] == 2, "source"] = "agent"
    table.loc[(table["seat"] == 1) & (table["round"] > 20), "source"] = "takeover"
    changed = table.assign(action=table["action"].where(table["round"] <= 20, 1))
    first, second = (fit(each, ["ewa"]) for each in (table, changed))
    assert len(first.observed.units) == 8 * 20
    pd.testing.assert_frame_equal(first.parameters, second.parameters, atol=1e-3)


def test_what_the_data_cannot_tell_stays_put_and_says_so():
    result = fit(coordlab.simulate("van_huyck", "ewa", runs=4, seed=1), "humanlike:lapse=0.2")
    found = result.parameters.set_index("parameter")
    assert "lapse" not in found.index and result.fitted["humanlike"].learner.lapse == 0.2
    assert found.loc["turns", "estimate"] == found.loc["turns", "default"]
    assert found.loc["turns", "note"] == "the data say little"


def test_simulated_play_does_not_share_the_datas_luck():
    table = coordlab.simulate("min_effort", "fictitious", runs=20, seed=1)
    (played,) = courses(fit(table, "fictitious:random_ties=true", seed=1, moves=100))
    assert 0 < played.summary["error"].iloc[1] < 0.3


def test_the_yardsticks():
    table = coordlab.simulate("van_huyck", "constant:action=3", runs=4, seed=1)
    found = fit(table, "fictitious").comparison.set_index("learner")
    assert found.loc[GUESSING, "log_loss"] == pytest.approx(np.log(7))
    assert found.loc[REPEATING, "hits"] == pytest.approx(0.9 + 0.1 / 7)


@pytest.mark.parametrize(
    ("preset", "runs", "name", "count"),
    [
        ("min_effort", 4, "independent groups", 4),
        ("min_effort", 1, "groups that share people", 25),
        ("goeree_holt", 1, "people", 10),
        ("battle_of_sexes", 1, "people", 2),
    ],
)
def test_people_who_met_are_held_out_together_where_they_can_be(preset, runs, name, count):
    found = observed(coordlab.simulate(preset, "random", runs=runs, seed=1))
    assert (found.unit_name, found.unit_count) == (name, count)


def test_large_data_are_sampled_by_whole_groups():
    table = coordlab.simulate("van_huyck", "random", runs=50, seed=1)
    found = observe(table, 900, np.random.default_rng(0))
    assert list(found.by_unit(np.ones(900))) == [150] * 6


class Copycat:
    def __init__(self, game):
        self.next = 1

    def choose(self, game, rng):
        return self.next

    def learn(self, game, own, others):
        self.next = others[0]


def test_a_researchers_own_class_is_compared_too():
    table = coordlab.simulate("battle_of_sexes", [Copycat, "random"], runs=4, seed=1)
    table["source"] = np.where(table["seat"] == 1, "human", "agent")
    assert fit(table, ["ewa", Copycat]).comparison.loc[0, "learner"] == "Copycat"


class Imitator:
    """Copies the partner, or else leans to action 2."""

    bounds = {"lean": (0.0, 1.0)}

    def __init__(self, game, copying=0.5, lean=1, label="x"):
        self.copying, self.lean, self.seen = copying, lean, None

    def choose(self, game, rng):
        copies, leans = rng.random(2) < (self.copying, self.lean)
        return self.seen if copies and self.seen else 1 + int(leans)

    def learn(self, game, own, others):
        self.seen = others[0]


@patch.object(simulated, "_CHOICES_AT_A_POINT", 0)
@patch.object(mistakes, "REPLAYS", 2)
@pytest.mark.thorough
def test_the_numbers_of_a_researchers_own_class_are_estimated():
    name, truth = f"{__name__}:Imitator", {"copying": 0.7, "lean": 0.25}
    table = coordlab.simulate("battle_of_sexes", f"{name}:copying=0.7,lean=0.25", runs=10, seed=1)
    result = fit(table, Imitator)
    assert list(result.parameters["parameter"]) == list(truth)
    for row in result.parameters.itertuples():
        assert row.low <= truth[row.parameter] <= row.high
        assert row.estimate == pytest.approx(truth[row.parameter], abs=0.12)
        assert not row.low <= row.default <= row.high
    options = dict(result.fitted["Imitator"].learner.options)
    assert list(options.values()) == list(result.parameters["estimate"])


def test_arguments_are_searched_by_their_kind_unless_they_are_held():
    class Kinds:
        bounds = {"slope": (-2.0, 2.0)}

        def __init__(self, game, share=1e-9, count=3, flag=True, slope=1, scale=4.0, word="x"):
            pass

    axes = axes_of(Custom(cls=Kinds), held={"scale"})
    assert [(a.name, a.values[0], a.values[-1], a.continuous) for a in axes] == [
        ("share", 1e-9, 1, True),
        ("count", 1, 15, False),
        ("flag", False, True, False),
        ("slope", -2, 2, True),
    ]


def test_bounds_that_name_no_argument_are_refused(monkeypatch):
    monkeypatch.setattr(Imitator, "bounds", {"leen": (0, 1)})
    with pytest.raises(coordlab.InputError, match="leen"):
        fit(coordlab.simulate("battle_of_sexes", "random", runs=4, seed=1), Imitator)


def test_simulated_moments_agree_with_nonlinear_least_squares():
    """A linear probability model, with a third parameter that does nothing and a refused end."""
    rng = np.random.default_rng(1)
    x, clusters = np.column_stack([np.ones(2000), rng.random(2000)]), np.arange(2000) // 50
    cells = (rng.random(2000) < x @ [0.2, 0.5] + rng.normal(0, 0.1, 40)[clusters]).astype(int)
    draws = rng.random((2, 100, 2000))

    @cache
    def simulate(point, which):
        if point[0] == 0:
            raise LearnerError("refused")
        return (draws[which] < x @ point[:2] / STEPS).astype(int)

    axes = [Axis(name, tuple(np.linspace(0, 1, STEPS + 1)), 0.9, True) for name in "abc"]
    search = Search(axes, simulate, cells, clusters)
    best = search.minimum()
    exact = sm.OLS(cells, x).fit(cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True)
    assert np.divide(best, STEPS) == pytest.approx([*exact.params, 0.9], abs=0.012)
    expected = np.array([*exact.conf_int(), (0, 1)])
    assert np.array(search.intervals(best)) == pytest.approx(expected, abs=0.02)


def test_a_whole_number_is_found_beside_a_continuous_one():
    rng = np.random.default_rng(1)
    x, draws = rng.integers(0, 20, 1000), rng.random((3, 8, 1000))

    def simulate(point, which):
        return ((x >= point[0]) ^ (draws[which] < point[1] / STEPS)).astype(int)

    axes = [Axis("from", tuple(range(20)), 2), Axis("slip", tuple(range(STEPS + 1)), 0, True)]
    search = Search(axes, simulate, simulate((13, 30), 2)[0], np.arange(1000) // 50)
    threshold, (low, high) = search.intervals(search.minimum())
    assert threshold == (13, 13) and 15 < low < 30 < high < 45


def test_estimates_are_compared_between_treatments():
    tables = [
        coordlab.simulate(
            "van_huyck", f"ewa:sensitivity={value}", runs=10, seed=seed, group_size=5
        ).assign(treatment=name, session=lambda table, seed=seed: table["session"] + 10 * seed)
        for seed, (name, value) in enumerate({"usual": 8, "same": 8, "noisy": 2}.items())
    ]
    result = fit(pd.concat(tables), "ewa:delta=0.6,rho=0.5,experience=1")
    own = result.treatment_parameters.query("parameter == 'sensitivity'")
    assert list(own["treatment"]) == ["usual", "same", "noisy"]
    assert list(own["estimate"]) == pytest.approx([8, 8, 2], rel=0.3)
    clear = result.treatment_differences.query("p_holm < 0.05")
    assert clear[["parameter", "second"]].to_numpy().tolist() == [["sensitivity", "noisy"]] * 2
    assert (clear["high"] < 0).all()


def test_a_calibrated_competitor_is_marked_and_never_recommended_as_unseen(tmp_path, capsys):
    """Avoyan and Ramos's game in other units, and cut short."""
    game = {"group_size": 6, "benefit": 20, "costs": 4, "constant": 18, "rounds": 8}
    table = as_people(coordlab.simulate("van_huyck", "humanlike", runs=6, seed=1, **game))
    table.to_csv(tmp_path / "a.csv", index=False)
    agents = ["--agent", "humanlike", "--agent", "fictitious"]
    main(["fit", str(tmp_path / "a.csv"), "--out", str(tmp_path), *agents])
    said, page = capsys.readouterr().out, (tmp_path / "fit.html").read_text("utf-8")
    for text in (said, page):
        assert "Your data are of the same game as Avoyan and Ramos" in text
        assert text.count("that is no reason to prefer humanlike.") == 2
        assert "not calibrated on them, fictitious predicts best" in text
        assert "For a pilot" not in text
    assert page.count("<td>humanlike (calibrated on Avoyan and Ramos") == 2
    marks = pd.read_csv(tmp_path / "comparison.csv").set_index("learner")["calibrated_on"]
    assert list(marks.dropna().index) == ["humanlike"]


@pytest.mark.parametrize("study", ["Myung", "Hawkins", "Goeree", "Friedman", "Andrade"])
def test_a_study_behind_the_defaults_is_known_by_its_game(study):
    case = next(case for case in evidence()["cases"] if case["study"].startswith(study))
    design = design_of(case["settings"])
    table = coordlab.simulate(design, "random", runs=2, seed=1)
    shipped = {"shipped": Fitted(resolve_learner("humanlike", design), [])}
    people, agents = (Fit(observed(each), shipped, {}, {}, 1) for each in (as_people(table), table))
    assert people.may_have_seen("shipped") == [case["study"]]
    assert not agents.may_have_seen("shipped")


def test_estimates_are_those_of_the_first_release():
    """The figures are what release 0.1.0 printed for this table."""
    table = coordlab.simulate("van_huyck", "ewa:delta=0.8,optimism=0.4", runs=5, seed=1)
    result = fit(table, ["ewa", "fictitious"])
    assert list(result.parameters["estimate"]) == pytest.approx(
        [0.7938, 0.8224, 0.6129, 0.8691, 8.9992, 0.4135, 1.0], abs=1e-3
    )
    assert list(result.parameters["high"]) == pytest.approx(
        [0.9048, 0.9916, 0.9892, 2.0903, 16.1474, 0.7438, 1.0], abs=1e-3
    )
    assert list(result.comparison["log_loss"]) == pytest.approx(
        [1.427, 1.5621, 1.7576, 1.9459], abs=1e-4
    )


def test_the_sides_of_an_asymmetric_game_are_drawn_apart():
    sides = {"payoffs": [[1, 1], [0, 0]], "payoffs_2": [[0, 0], [1, 1]]}
    table = coordlab.simulate("stag_hunt", "ewa:sensitivity=50", runs=2, seed=1, rounds=3, **sides)
    (played,) = courses(fit(table, "ewa"))
    means = played.by_round.groupby(["series", "learner"])["mean"].mean()
    assert list(means["seat 1's share of action 2"]) == pytest.approx([0, 0], abs=0.03)
    assert list(means["seat 2's share of action 2"]) == pytest.approx([1, 1], abs=0.03)


def test_the_command_takes_mixed_designs_with_lost_rounds(tmp_path, capsys):
    sizes = coordlab.simulate("van_huyck", "ewa", runs=3, seed=1, group_size=3)
    rematched = coordlab.simulate("goeree_holt", "ewa", seed=2)
    as_people(sizes).drop(index=[0, 40]).to_csv(tmp_path / "a.csv", index=False)
    as_people(rematched).to_csv(tmp_path / "b.csv", index=False)
    out = tmp_path / "fitted"
    files = [str(tmp_path / name) for name in ("a.csv", "b.csv")]
    main(["fit", *files, "--out", str(out), "--agent", "ewa", "--agent", "pattern"])

    assert "Fitted 184 moves of 4 independent groups" in capsys.readouterr().out
    assert (out / "fit.html").read_text("utf-8").count("<img") == 2
    assert pd.read_csv(out / "comparison.csv")["log_loss"].notna().all()
    assert (out / "agent.toml").read_text() == (out / "learners" / "ewa.toml").read_text()
    delta = pd.read_csv(out / "parameters.csv").set_index("parameter").loc["delta", "estimate"]
    assert resolve_learner(out / "agent.toml", coordlab.load_design("van_huyck")).delta == delta

    played = pd.read_csv(out / "play.csv").query("learner == '(observed)' and round == 10")
    means = [table.loc[table["round"] == 10, "action"].mean() for table in (sizes, rematched)]
    assert list(played["mean"]) == pytest.approx(means)

    main(["simulate", "van_huyck", "--agent", str(out / "agent.toml")])
    assert f"ewa:delta={delta:g}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["pairs.csv", "efforts.csv"], "several games"),
        (["alone.csv"], "two people or more"),
        (["efforts.csv", "--agent", "hmm_em_max"], "cannot play"),
        (["efforts.csv", "--agent", "llm:model=any"], "llm cannot be fitted"),
        (["efforts.csv", "--moves", "0"], "moves = 0"),
        (["efforts.csv", "--seed", "-1"], "seed = -1"),
        (["play.csv", "--agent", "fictitious"], "play.csv, an input"),
    ],
)
def test_bad_input_gets_one_message(tmp_path, monkeypatch, capsys, options, cause):
    monkeypatch.chdir(tmp_path)
    pairs = coordlab.simulate("battle_of_sexes", "random", seed=1)
    alone = pairs.assign(source=np.where(pairs["seat"] == 1, "human", "agent"))
    efforts = coordlab.simulate("van_huyck", "random", seed=2)
    for name, table in {"pairs": pairs, "play": pairs, "alone": alone, "efforts": efforts}.items():
        table.to_csv(f"{name}.csv", index=False)
    with pytest.raises(SystemExit, match="2"):
        main(["fit", *options, "--out", ".", "--force"])
    assert cause in capsys.readouterr().err
    assert len(list(tmp_path.iterdir())) == 4


def test_the_log_likelihood_and_the_bic_of_two_simple_learners():
    """Without sensitivity, `ewa` gives each of 7 efforts the same chance, and nothing is fitted."""
    table = coordlab.simulate("van_huyck", "constant:action=3", runs=4, seed=1, rounds=2)
    found = fit(table, ["ewa:sensitivity=0", "constant:action=3"]).comparison.set_index("learner")
    # A learner without a formula has two rates of mistakes, and the lowest lapse is 0.001.
    expected = {"ewa": (-120 * np.log(7), 0), "constant": (120 * np.log(1 - 0.006 / 7), 2)}
    for name, (logs, count) in expected.items():
        assert list(found.loc[name, ["log_likelihood", "parameters", "bic"]]) == pytest.approx(
            [logs, count, count * np.log(120) - 2 * logs]
        )
