"""The calibration on a made-up corpus, and the evidence that the real one left."""

import json
import math
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import coordlab
from agents.humanlike import Humanlike
from coordlab.fitting.calibration.corpus import Case
from coordlab.fitting.calibration.figures import Layout, code_of
from coordlab.fitting.calibration.judging import check_ranges
from coordlab.fitting.calibration.search import Search
from coordlab.fitting.calibration.trials import Trial, Trials
from coordlab.fitting.calibration.writing import MANUAL, tables
from coordlab.fitting.evidence import LATE_PLAY, design_of, evidence
from coordlab.fitting.space import Space
from coordlab.fitting.trust import agents_error

HUNT = {"game": "matrix", "participants": 8, "rounds": 4, "payoffs": [[5, 0], [3, 3]]}


def test_the_figures_of_two_pairs_worked_by_hand():
    moves = [[(1, 2), (1, 1), (2, 1), (2, 1)], [(2, 2), (2, 2), (2, 2), (1, 1)]]
    table = pd.DataFrame(
        {"session": 1, "block": 1, "round": round, "group": group, "seat": seat,
         "participant": 2 * group + seat, "action": action}
        for group, rounds in enumerate(moves) for round, pair in enumerate(rounds, 1)
        for seat, action in enumerate(pair, 1)
    ).sample(frac=1, random_state=1)  # fmt: skip

    def figure(name, outcome):
        layout = Layout(table, design_of(HUNT), outcome)
        return layout.distribution(name, {"action": table["action"].to_numpy()})

    def coded(shares):
        return {code_of(key): share for key, share in shares.items()}

    assert figure("opening", "cell") == coded({"1:1": 0.25, "1:2": 0.25, "2:2": 0.5})
    assert figure("late", "cell") == coded({"2,1": 0.5, "2,2": 0.25, "1,1": 0.25})
    assert figure("late", "pair") == coded({"1,2": 0.5, "2,2": 0.25, "1,1": 0.25})
    assert figure("late", "sum") == coded({"3": 0.5, "4": 0.25, "2": 0.25})
    assert figure("repeats", "pair") == coded({"True": 5 / 8, "False": 3 / 8})


def case(study, stags):
    return Case(study, "", HUNT, "pair", {"opening": {1: stags, 2: 1 - stags}})


def test_a_search_closes_in_and_a_study_left_out_has_no_say():
    held = set(Humanlike().parameter_names()) - {"team_pull", "worst_case", "safety"}
    space = Space(Humanlike(), held)

    def found(unseen):
        trials = Trials([case("seen", 0.5), case("unseen", unseen)], 2000)
        return Search.uninformed(space).continued(space, trials, ["unseen"], 4, seed=1).point

    def distance(point):
        trial = Trial(case("seen", 0.5), 20_000)
        return trial.distance(trial.figures(trial.played(space.learner(point), 0)))

    assert (found(0.01) == found(0.99)).all()
    assert distance(found(0.01)) < 0.75 * distance(Search.uninformed(space).point)


def test_an_80_percent_range_holds_80_percent_of_normal_errors():
    rng = np.random.default_rng(1)
    cases = [
        {"study": study, "features": [], "levels": {LATE_PLAY: (0.5, 0.5 + bias + error)}}
        for study, bias in enumerate(rng.normal(0, 0.1, 40))
        for error in rng.normal(0, 0.05, 3)
    ]
    found = check_ranges(cases, LATE_PLAY)
    assert found["held"] == pytest.approx(0.8, abs=0.07)
    assert found["half width"] == pytest.approx(1.28 * 0.05 * math.sqrt(2), rel=0.2)


def test_the_manual_and_the_readme_give_the_stored_evidence():
    made, manual = tables(Humanlike(), evidence()), MANUAL.read_text("utf-8")
    assert all(table in manual for table in made.values())
    unseen, _, _, random, noise = map(float, re.findall(r"0\.\d+", made["scores"])[-5:])
    readme = " ".join((MANUAL.parents[1] / "README.md").read_text("utf-8").split())
    assert re.search(rf"is {unseen:.2f}\b.*? {random:.2f}\b.*? {noise:.2f}\b", readme)
    assert "NaN" not in json.dumps(evidence())


def error_for(preset, outcome, span=1.0, learner=None, **settings):
    design = coordlab.load_design(preset, **settings)
    return agents_error(learner or Humanlike(), outcome, [design], span)


def test_a_range_is_drawn_from_the_studies_that_are_most_alike():
    efforts, shares = error_for("van_huyck", "late_effort", 6), error_for("stag_hunt", "share_1")
    assert 0 < shares.of_a_difference < 0.5 < efforts.of_a_difference < 3
    assert "Van Huyck" in efforts.source and "Van Huyck" not in shares.source
    assert not efforts.outside and not shares.outside


def test_there_is_no_range_where_nothing_was_measured():
    other = replace(Humanlike(), lapse=0.1)
    assert math.isnan(error_for("van_huyck", "convergence").of_a_difference)
    assert math.isnan(error_for("van_huyck", "payoff", math.inf).of_a_difference)
    assert math.isnan(error_for("van_huyck", "late_effort", learner=other).of_a_difference)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"messages": "leader"}, "messages from a leader"),
        ({"feedback": "none"}, "without feedback"),
        ({"group_size": 30}, "30 seats"),
        ({"highest": 20}, "20 actions"),
        ({"blocks": [{}, {"regroup": False}]}, "stay together"),
    ],
)
def test_a_step_outside_the_studies_is_named(settings, words):
    (sentence,) = error_for("van_huyck", "late_effort", **settings).outside
    assert words in sentence
