import numpy as np
import pandas as pd
import pytest

from coordlab import InputError, simulate
from coordlab.replication import recorded
from coordlab.replication.bench import Bench


def people(*scripts, **settings):
    """A decisions table in which each script is followed by a pair of people."""
    games = [
        simulate("battle_of_sexes", script, seed=1, **settings).assign(session=number)
        for number, script in enumerate(scripts, 1)
    ]
    return pd.concat(games, ignore_index=True).assign(source="human")


def test_replay_equals_live_play_against_the_same_moves():
    live = simulate("battle_of_sexes", ["random", "hmm_em_max"], runs=5, seed=3)
    record = live.assign(source="human", action=live["action"].where(live["seat"] == 1, 1))
    (games,) = recorded.complete_games(record)
    actions, payoffs = recorded.replay(games, seed=3, model_seat=2)
    closing = live[live["round"] > 15]
    assert actions.ravel().tolist() == closing["action"].tolist()
    assert payoffs.ravel().tolist() == closing["payoff"].tolist()


def test_the_model_follows_alternators_and_gives_in_to_the_stubborn():
    stubborn = ["constant:action=2", "constant:action=1"]
    games = recorded.complete_games(people("alternate", stubborn, "alternate"))
    claims, tables = recorded.study(Bench(1), games)
    assert [claim.ours.value for claim in claims] == pytest.approx([2 / 3, 1, 1])
    assert tables["recorded"]["gives in"].tolist() == pytest.approx([0, 1 / 3])
    assert claims[2].verdict == "partly"  # one pair is not enough


def test_only_whole_games_of_two_people_are_replayed():
    table = pd.concat(
        [people(*["alternate"] * 4), people("alternate", rounds=20).assign(session=5)],
        ignore_index=True,
    )
    table.loc[(table["session"] == 1) & (table["round"] == 30), "source"] = "takeover"
    table = table[(table["session"] != 2) | (table["round"] != 3)]
    table = table[(table["session"] != 3) | (table["round"] < 15)]
    games = recorded.complete_games(table.sample(frac=1, random_state=1))
    assert sorted(records.actions.shape for records in games) == [(1, 20, 2), (1, 30, 2)]
    assert games[0].actions[0, :3, 0].tolist() == [1, 2, 1]
    assert recorded.note(table, games).startswith("2 of the 5 ")


@pytest.mark.parametrize("design", ["van_huyck", "battle_of_sexes_continuous"])
def test_another_game_is_refused(design):
    with pytest.raises(InputError, match="no game to replay"):
        recorded.complete_games(simulate(design, "random").assign(source="human"))


def test_without_a_table_the_claims_are_not_tested():
    claims, tables = recorded.study(Bench(1), [])
    assert [claim.verdict for claim in claims] == ["not tested"] * 3
    assert np.isnan([claim.ours for claim in claims]).all()
    assert not tables
