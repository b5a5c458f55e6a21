"""A design's agents sit among stand-ins for its people, and no setting is ignored silently."""

import pytest

import coordlab
from coordlab.cli import main
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.simulation.unused import UNUSED

SCRIPTED = {"participants": 16, "rounds": 3, "agent_seats": 4, "agent": "constant:action=7"}


def learners(*agents, **settings):
    table = coordlab.simulate("min_effort", agents, seed=1, **SCRIPTED | settings)
    return table.groupby("participant")["agent"].first().tolist()


def test_the_last_seats_are_scripted_and_the_others_stand_in_for_people():
    scripted = ["constant:action=7"] * 4
    assert learners() == ["humanlike"] * 12 + scripted
    assert learners(bot="ewa") == ["ewa"] * 12 + scripted
    assert learners("ewa", "random", bot="ewa") == ["ewa", "random"] * 6 + scripted


@pytest.mark.parametrize("agent_seats", [0, 16])
def test_seats_that_are_all_alike_have_one_learner(agent_seats):
    assert learners(agent_seats=agent_seats) == ["constant:action=7"] * 16
    assert learners("ewa", agent_seats=agent_seats) == ["ewa"] * 16


@pytest.mark.parametrize(("placement", "counts"), [("pack", {0, 4}), ("spread", {1})])
def test_the_agents_are_packed_or_spread(placement, counts):
    table = coordlab.simulate("min_effort", "random", runs=5, agent_placement=placement, **SCRIPTED)
    groups = [table[key] for key in ("session", "block", "round", "group")]
    assert set((table["agent"] != "random").groupby(groups).sum()) == counts


def test_each_treatment_has_its_own_agents():
    treatments = {"alone": {"agent_seats": 0}, "seeded": {}}
    table = coordlab.simulate("min_effort", runs=2, treatments=treatments, **SCRIPTED)
    scripted = table[table["agent"] != "humanlike"].groupby("treatment", observed=False)
    assert scripted["participant"].nunique().to_dict() == {"alone": 0, "seeded": 4}


def test_more_learners_than_peoples_seats_are_refused():
    with pytest.raises(InputError, match="4 agent_seats"):
        learners(*["random"] * 13)


def test_the_settings_called_unused_change_no_choice():
    base = coordlab.load_design("van_huyck", group_size=3, beliefs=True, seed=1)
    others = {"pay": "random_round", "absent": "wait", "history": not base.history, "wording": "a"}
    others |= dict.fromkeys(("completion_url", "declined_url"), "https://example.org")
    changed = coordlab.load_design(base, **dict.fromkeys(UNUSED, 7) | others)
    one, other = (coordlab.simulate(d, "ewa")[["action", "belief"]] for d in (base, changed))
    assert one.equals(other)


def test_a_new_setting_is_either_played_or_called_unused():
    played = {
        "game", "continuous", "participants", "group_size", "blocks", "rounds", "continuation",
        "matching", "matching_group", "roles", "feedback", "messages", "beliefs", "treatments",
        "treatment", "seed", "agent", "agent_seats", "agent_placement", "bot", "block_order",
        "start", "assign",
    }  # fmt: skip
    assert set(Design.model_fields) - set(UNUSED) == played


@pytest.mark.parametrize(
    ("options", "note"),
    [
        ("--set rounds=2", ""),
        ("--set absent=wait", "absent changes no choice"),
        ("--set messages=chat", "Only language models chat"),
        ("--set agent_placement=spread", "unless agent_seats"),
        ("--set bot=ewa", "bot does not play"),
        ("--set agent=ewa", "in place of the design's agent"),
        ("--set treatments={a={},b={rounds=2}}", "b will not be played"),
    ],
)
def test_the_command_says_what_it_leaves_out(options, note, tmp_path, capsys):
    out = str(tmp_path / "runs.csv")
    main(["simulate", "min_effort", "--agent", "random", "--out", out, *options.split()])
    said = capsys.readouterr().err
    assert note in said and said.count("Note:") == bool(note)
