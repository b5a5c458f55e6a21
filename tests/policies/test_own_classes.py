"""A researcher's class in a live seat and on several cores."""

from pathlib import Path

import pytest

import coordlab
from tests.policies.unruly import Unruly
from tests.support.offline_session import OfflineSession

NAME = "tests.policies.unruly:Unruly"


@pytest.fixture(autouse=True, scope="module")
def _folder(tmp_path_factory):
    """One for all, since a worker stays in the folder in which it started."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("classes"))
        yield


def asked():
    notes = [line.split() for line in Path("asked.txt").read_text().splitlines()]
    Path("asked.txt").unlink()
    return [int(round) for round, _ in notes], {process for _, process in notes}


def seat(options, seconds=60):
    agent = f"{NAME}:{options}"
    session = OfflineSession(
        participants=2, blocks=1, rounds=4, agent_seats=1, agent=agent, decision_seconds=seconds
    )
    session.arrive(1)
    return session, agent


@pytest.mark.parametrize(
    ("options", "cause", "lost_round"),
    [
        ("trouble=raise", "ZeroDivisionError", 2),
        ("trouble=cheat", "chose 99", 2),
        ("trouble=exit", "with status 3", 2),
        ("trouble=exit,step=learn", "with status 3", 3),
        ("trouble=exit,holds_a_lock=true", "with status 3", 2),
    ],
)
def test_a_failure_costs_one_move(options, cause, lost_round):
    session, agent = seat(options)
    session.choose(1, 1, 1, 1)
    moves = session.play.board.moves[2]
    assert [move.agent for move in moves] == [
        "humanlike" if round == lost_round else agent for round in (1, 2, 3, 4)
    ]
    assert cause in moves[lost_round - 1].agent_error and moves[3].action in (3, 4)
    assert asked()[0].count(2) == 1


def test_a_restart_asks_nothing_again():
    session, _ = seat("at=0")
    session.choose(1, 1)
    session.restart()
    session.choose(1, 1)
    assert [move.action for move in session.play.board.moves[2]] == [1, 2, 3, 4]
    assert asked()[0] == [1, 2, 3, 4]


def test_the_simulator_shares_a_class_out_among_processes():
    settings = {"seed": 1, "runs": 12, "participants": 4, "blocks": 1, "rounds": 2}
    alone = coordlab.simulate("min_effort", Unruly, workers=1, **settings)
    assert len(asked()[1]) == 1
    for _ in range(10):  # until a second process has started
        shared = coordlab.simulate("min_effort", f"{NAME}:pause=0.03", workers=2, **settings)
        assert shared.drop(columns="agent").equals(alone.drop(columns="agent"))
        if len(processes := asked()[1]) > 1:
            break
    assert len(processes) > 1
