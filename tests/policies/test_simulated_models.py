"""Language models in the simulator, against a stand-in for their server."""

import json
from itertools import count
from pathlib import Path

import pandas as pd
import pytest

import coordlab
from coordlab.texts.plain_text import plain_text
from tests.support.commands import run
from tests.support.model_server import KEY, SILENCE, asks_for, legal_answer, schema

MODEL = "llm:model=org/tiny:1b"
SMALL = {"participants": 2, "group_size": 2, "blocks": 1, "rounds": 3}


def kept():
    return pd.read_json("llm_calls.jsonl", lines=True, dtype=False)


def test_every_stage_is_asked_once_and_kept_and_then_replayed_without_a_server(
    model, monkeypatch, capsys
):
    Path("bold.txt").write_bytes("You are bold, naïve and très gentil.".encode("cp1252"))
    agents = [f"{MODEL},temperature=0.3,persona=bold.txt", "ewa"]
    blocks = [{"messages": "intent", "beliefs": True}, {"messages": "chat", "benefit": 3000}]
    settings = {"participants": 4, "rounds": 2, "blocks": blocks, "runs": 2}
    model.taking(0.05)
    played = coordlab.simulate("min_effort", agents, **settings)

    # Two runs of two models: a quiz, then 2 x (message, belief, action), 2 x (2 lines, action).
    assert len(model.requests) == 4 * 13 and "Up to 52 calls" in capsys.readouterr().err
    assert 1 < model.most_at_once <= 10
    calls = kept()
    assert len(calls) == 52 and set(calls["model"]) == {"org/tiny:1b-v1"}
    assert (calls["prompt_tokens"] == 100).all() and calls["quiz_score"].count() == 4
    chosen = calls[calls["stage"] == "action"].merge(
        played, on=["session", "participant", "block", "round"]
    )
    assert [json.loads(a)["action"] for a in chosen["answer"]] == chosen["action"].tolist()
    assert set(played["agent"]) == set(agents) and len(chosen) == 16
    for request in model.requests:
        assert request["temperature"] == 0.3
        assert request["messages"][0]["content"].startswith("You are bold, na")
    assert KEY not in Path("llm_calls.jsonl").read_text()

    monkeypatch.delenv("OPENAI_BASE_URL")
    assert coordlab.simulate("min_effort", agents, **settings).equals(played)


def test_a_model_reads_what_a_person_would_and_no_more(model):
    played = coordlab.simulate(
        "van_huyck", [MODEL, "constant:action=6", "constant:action=7"], seed=1,
        participants=3, group_size=3, rounds=2, feedback="minimum",
    )  # fmt: skip
    instructions, pages = (m["content"] for m in model.requests[-1]["messages"])
    first = played[(played["participant"] == 1) & (played["round"] == 1)].iloc[0]
    assert "You play in a group of 3" in instructions and "may be a language model" in instructions
    assert "| | 1 | 2 | 3 | 4 | 5 | 6 | 7 |\n| 1 | 0.7 |" in pages
    outcome = pages[pages.index("# Result of round 1") : pages.index("# Round 2")]
    assert [line.split("|")[2].strip() for line in outcome.strip().splitlines()[1:]] == [
        f"{value:g}" for value in (first["action"], first["minimum"], first["payoff"])
    ]


def test_a_model_answers_in_the_studys_language_and_with_its_words(model, own_study, monkeypatch):
    settings = own_study / "settings.py"
    settings.write_text(settings.read_text() + '\nLANGUAGE_CODE = "de"\n')
    monkeypatch.chdir(own_study)
    model.behave = lambda r: (
        'Gern: {"action": "Rot"}' if asks_for(r) == "action" else legal_answer(r)
    )
    played = coordlab.simulate("battle_of_sexes", MODEL, seed=1, rounds=2)
    assert schema(model.requests[-1])["properties"]["action"]["enum"] == ["Rot", "Grün"]
    assert model.requests[-1]["messages"][0]["content"].startswith("Sie nehmen an einer Studie")
    assert played["action"].tolist() == [1] * 4


FAILURES = {
    "the model refused": {"refusal": "I would rather not."},
    "not allowed": '{"action": 99}',
    "no JSON object": "Seven!",
    "answered 429": 429,
    "answered 500": 500,
    "silent": SILENCE,
}


def test_each_failure_is_tried_again(model):
    trouble = dict(enumerate(FAILURES.values(), 1))

    def behave(request):
        pages = request["messages"][1]["content"]
        asked = asks_for(request) == "action" and pages.count("# Result") + 1
        return trouble.pop(asked, None) or legal_answer(request)

    model.behave = behave
    coordlab.simulate("min_effort", [MODEL, "ewa"], decision_seconds=3, **SMALL | {"rounds": 6})
    # The last three are repeated by the client library, within one call.
    errors = kept().query("error != ''")
    assert errors["round"].tolist() == [1, 2, 3] and not trouble
    assert all(cause in error for cause, error in zip(FAILURES, errors["error"], strict=False))


@pytest.mark.parametrize(("status", "attempts"), [(503, 4), (401, 1)])
def test_a_lasting_failure_stops_the_run_which_then_resumes_without_asking_twice(
    model, status, attempts
):
    answered = count()
    model.behave = lambda r: legal_answer(r) if next(answered) < 3 else status
    with pytest.raises(coordlab.InputError, match=f"In round 3 .* answered {status}") as stopped:
        coordlab.simulate_to_file("out.csv", "min_effort", [MODEL, "ewa"], **SMALL)
    assert len(model.requests) == 3 + attempts and not Path("out.csv").exists()
    assert KEY not in str(stopped.value) + Path("llm_calls.jsonl").read_text()

    with open("llm_calls.jsonl", "a") as killed:
        killed.write('{"session": 1, "se')
    model.behave = legal_answer
    for _ in range(2):
        coordlab.simulate_to_file("out.csv", "min_effort", [MODEL, "ewa"], **SMALL)
    assert len(model.requests) == 3 + attempts + 1 and len(pd.read_csv("out.csv")) == 6


def test_nothing_is_sent_without_a_server_or_past_the_ceiling(model, monkeypatch):
    with pytest.raises(coordlab.InputError, match=r"up to 3,040 calls.*--max-calls 3040"):
        coordlab.simulate("min_effort", MODEL, runs=2)
    Path("mine.txt").write_text("My notes\n")
    with pytest.raises(coordlab.InputError, match=r"Line 1 of mine\.txt"):
        coordlab.simulate("min_effort", MODEL, calls="mine.txt")
    with pytest.raises(coordlab.InputError, match=r"persona=gone\.txt"):
        coordlab.simulate("min_effort", f"{MODEL},persona=gone.txt")
    monkeypatch.delenv("OPENAI_BASE_URL")
    with pytest.raises(coordlab.InputError, match="Set OPENAI_BASE_URL"):
        coordlab.simulate("min_effort", MODEL)
    assert model.requests == []


def test_a_sweep_varies_a_models_temperature(model, tmp_path):
    small = [f"--set={key}={value}" for key, value in SMALL.items()]
    sweep = "sweep", "min_effort", "--agent", MODEL, "--vary", "temperature=0,1", "--runs", 2
    done = run(tmp_path, "coordlab", *sweep, *small, "--out", "t.csv", COORDLAB_LLM_PARALLEL="1")
    assert "Up to 32 calls" in done.stderr and model.most_at_once == 1
    assert sorted(request["temperature"] for request in model.requests) == [0] * 16 + [1] * 16
    first = Path("t.csv").read_text()
    run(tmp_path, "coordlab", *sweep, *small, "--out", "t.csv", OPENAI_BASE_URL="")
    assert Path("t.csv").read_text() == first


def test_a_tables_headings_stay_over_their_columns():
    html = """<table><tr><th rowspan="2">You</th><th colspan="2">They</th></tr>
        <tr><th>A</th><th>B</th></tr><tr><th>A</th><td><b>1</b> / 2</td><td>3</td></tr></table>
        <p hidden>Unseen</p><button>Next</button>"""
    assert plain_text(html) == "| You | They |\n| | A | B |\n| A | 1 / 2 | 3 |"
