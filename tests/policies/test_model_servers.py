"""Stand-ins that behave as the manuals and bug reports of real model servers describe."""

import json
import math
import re
import time
from email.utils import formatdate
from itertools import count

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import coordlab
from agents.language_model import LanguageModel
from coordlab.engine.stand_ins import _model_server
from coordlab.policies.model_requests import Request
from coordlab.policies.model_server import ModelServer, ServerError
from coordlab.policies.prompt_length import PromptLengths
from coordlab.simulation.model_trial import try_models
from coordlab.texts.study import Study
from tests.support.model_server import SILENCE, Error, asks_for, legal_answer, prompt_of
from tests.support.offline_session import OfflineSession

MODEL = "llm:model=tiny"
PAIR = {"participants": 2, "group_size": 2, "blocks": 1, "rounds": 2, "seed": 1}
REQUEST = Request(LanguageModel(model="tiny"), "Rules", '{"action": {"enum": [1]}}', {})


def play(model=MODEL, preset="min_effort", **settings):
    return coordlab.simulate(preset, [model, "ewa"], **PAIR | settings)


def kept():
    return pd.read_json("llm_calls.jsonl", lines=True, dtype=False)


def has_system_message(request):
    return request["messages"][0]["role"] == "system"


def has_limits(request):
    return re.search("maxLength|minimum|maximum", json.dumps(request.get("response_format")))


def has_schema(request):
    return request.get("response_format", {}).get("type") == "json_schema"


REFUSALS = {
    "Gemma on vLLM": (has_system_message, "System role not supported"),
    "Azure": (
        has_limits,
        "Invalid schema for response_format 'answer': 'maximum' is not permitted",
    ),
    "DeepSeek": (has_schema, "This response_format type is unavailable now"),
    "OpenAI's reasoning models": (
        lambda request: "temperature" in request,
        "Unsupported parameter: 'temperature' is not supported with this model.",
    ),
    "no JSON mode at all": (lambda request: "response_format" in request, "Bad response_format"),
    "no reason given": (lambda request: has_system_message(request) or has_schema(request), "No."),
}


def refusing(name):
    dislikes, message = REFUSALS[name]
    return lambda request: Error(400, message) if dislikes(request) else legal_answer(request)


@pytest.mark.parametrize("server", REFUSALS)
def test_each_server_plays_the_same_game_as_one_that_takes_everything(model, server, monkeypatch):
    monkeypatch.setenv("COORDLAB_LLM_PARALLEL", "1")
    game = {"preset": "goeree_holt", "messages": "chat", "beliefs": True}
    expected = play(**game, calls="usual.jsonl")
    questions, model.requests = len(model.requests), []

    model.behave = refusing(server)
    assert play(**game).equals(expected)
    assert len(kept()) == questions and (kept()["error"] == "").all()
    assert len(model.requests) <= questions + 3  # what is refused once is not sent again
    sent = {json.dumps(request["messages"]) for request in model.requests}
    assert {json.dumps(json.loads(prompt)) for prompt in kept()["prompt"]} <= sent


@pytest.mark.parametrize("server", REFUSALS)
def test_the_check_passes_each_server(model, server):
    model.behave = refusing(server)
    design = coordlab.load_design("goeree_holt", messages="chat", agent=MODEL, **PAIR)
    assert try_models([design], Study()) == {MODEL: ""}


def test_the_check_sends_each_kind_of_request_that_play_sends(model):
    def shapes():
        sent, model.requests = model.requests, []
        return {json.dumps(r | {"messages": r["messages"][0]}) for r in sent}

    blocks = [{"messages": "chat"}, {"messages": "intent", "beliefs": True}]
    agent = f"{MODEL},temperature=0.5"
    design = coordlab.load_design("min_effort", **PAIR | {"blocks": blocks, "agent": agent})
    coordlab.simulate(design)
    played = shapes()
    assert try_models([design], Study()) == {agent: ""}
    assert len(model.requests) == 5 and shapes() == played

    model.behave = lambda r: Error(403) if asks_for(r) == "belief" else legal_answer(r)
    assert "gave no belief: the server answered 403" in try_models([design], Study())[agent]


def test_a_limit_is_still_enforced_where_the_server_takes_none(model):
    def behave(request):
        if has_limits(request) or asks_for(request) != "action":
            return refusing("Azure")(request)
        return '{"action": 171}'

    model.behave = behave
    with pytest.raises(coordlab.InputError, match="171 is greater than the maximum"):
        play(preset="goeree_holt")


def test_a_temperature_is_sent_only_if_given_and_is_never_changed(model):
    play()
    assert not any("temperature" in request for request in model.requests)
    assert f"{MODEL},temperature=1" in set(play(f"{MODEL},temperature=1")["agent"])
    assert model.requests[-1]["temperature"] == 1

    model.behave = refusing("OpenAI's reasoning models")
    play(f"{MODEL},temperature=1", calls="one.jsonl")
    with pytest.raises(coordlab.InputError, match="Leave temperature out"):
        play(f"{MODEL},temperature=0.7")
    for slip, cause in (("temperature=3", "outside 0 to 2"), ("chat_turns=11", "outside 0 to 10")):
        with pytest.raises(coordlab.InputError, match=cause):
            play(f"{MODEL},{slip}")


THOUGHT = 'Perhaps {"action": 7}, or else'


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        (f'<think>{THOUGHT}</think>{{"action": 2}}', 2),
        (f'{THOUGHT}</think>\n{{"action": 2}}', 2),
        (f'[THINK]{THOUGHT}[/THINK]{{"action": 2}}', 2),
        ({"content": '{"action": 2}', "reasoning_content": THOUGHT}, 2),
        (
            {
                "content": [
                    {"type": "thinking", "thinking": [{"type": "text", "text": THOUGHT}]},
                    {"type": "text", "text": '{"action"'},
                    {"type": "text", "text": ": 2}"},
                ]
            },
            2,
        ),
        (f"<think>{THOUGHT}", None),
        (f"<think>Hm.</think><think>{THOUGHT}", None),
        (f"[THINK]{THOUGHT}", None),
        ({"content": THOUGHT, "finish_reason": "length"}, None),
        ({"content": None, "reasoning_content": THOUGHT}, None),
    ],
)
def test_a_move_inside_a_thought_is_no_answer(model, reply, action):
    model.behave = lambda request: reply if asks_for(request) == "action" else legal_answer(request)
    if action is None:
        with pytest.raises(coordlab.InputError, match=r"cut off|no JSON object"):
            play()
    else:
        assert play().query("participant == 1")["action"].tolist() == [action] * 2


def tokens_in(text):
    """Like a real tokenizer, it spends more tokens on numbers and tables than on prose."""
    return len(re.findall(r"\d{1,3}|[A-Za-z]{1,7}|\S", text))


@pytest.mark.parametrize(
    "read",
    [
        lambda tokens: min(tokens, 2048),
        lambda tokens: min(tokens, 1900),
        lambda tokens: tokens if tokens <= 1900 else 950,
    ],
    ids=["the usual context", "another context", "half is dropped"],
)
def test_no_move_counts_once_the_server_drops_the_start_of_the_prompt(model, read):
    model.count_tokens = lambda request: read(tokens_in(prompt_of(request)))
    for _ in range(2):  # the second time it resumes, and has no earlier count to go by
        with pytest.raises(coordlab.InputError, match=r"too long .* OLLAMA_CONTEXT_LENGTH"):
            play(rounds=60)
    answered = kept().query("answer != ''")
    lengths = [tokens_in(prompt_of({"messages": json.loads(sent)})) for sent in answered["prompt"]]
    assert lengths == answered["prompt_tokens"].tolist() and max(lengths) > 1800

    design = coordlab.load_design("min_effort", agent=MODEL, **PAIR | {"rounds": 60})
    assert "too long" in try_models([design], Study())[MODEL]


def test_a_live_seat_goes_to_the_default_agent_once_its_prompts_are_cut(model):
    context = 10_000

    def count_tokens(request):
        return min(tokens_in(prompt_of(request)), context)

    model.count_tokens = count_tokens
    _model_server.cache_clear()  # another test's stand-in had another address
    session = OfflineSession(participants=2, blocks=1, rounds=3, agent_seats=1, agent=MODEL)
    session.arrive(1)
    context = max(map(count_tokens, model.requests)) + 5
    session.choose(1, 1, 1)
    moves = session.play.board.moves[2]
    assert [move.agent for move in moves] == [MODEL, "humanlike", "humanlike"]
    assert "too long" in moves[1].agent_error


def test_a_server_that_reads_everything_is_seldom_tested_and_never_refused(model):
    model.count_tokens = lambda request: tokens_in(prompt_of(request))
    play(rounds=40, messages="chat")
    assert (kept()["error"] == "").all()
    assert (kept()["stage"] == "length_test").mean() < 0.05


@given(st.integers(300, 9000), st.floats(2, 6), st.lists(st.integers(2000, 60_000), max_size=30))
def test_a_prompt_that_fits_is_never_called_cut_and_one_that_is_cut_is_noticed(
    context, characters_per_token, sizes
):
    def read(request):
        return min(int(request.characters / characters_per_token), context)

    lengths = PromptLengths()
    for size in [math.ceil(260 * characters_per_token), *sizes]:
        request = Request(REQUEST.learner, "", "x" * size, {})
        tokens = size / characters_per_token
        was_cut = lengths.was_cut(request, read(request), read)
        if tokens < context:
            assert not was_cut
        elif tokens > 1.02 * context:
            assert was_cut


@pytest.mark.parametrize(
    ("headers", "least_seconds"),
    [
        (dict, 0),
        (lambda: {"retry-after-ms": "300"}, 0.3),
        (lambda: {"Retry-After": "0.3"}, 0.3),
        (lambda: {"Retry-After": formatdate(time.time() + 1.5, usegmt=True)}, 0.4),
    ],
)
def test_a_rate_limit_is_waited_for_as_long_as_it_asks(model, headers, least_seconds):
    times = []

    def behave(request):
        times.append(time.monotonic())
        return Error(429, headers=headers()) if len(times) == 1 else "Done"

    model.behave = behave
    assert ModelServer().reply_to(REQUEST, 60, time.monotonic() + 60).text == "Done"
    assert times[1] - times[0] >= least_seconds


def test_a_simulation_waits_out_a_long_rate_limit_but_not_an_empty_account(model, capsys):
    requests = count()
    model.behave = lambda request: 429 if next(requests) < 30 else legal_answer(request)
    assert len(play()) == 4 and capsys.readouterr().err.count("limits the rate") == 1

    model.behave = lambda request: Error(429, "No credit is left.", "insufficient_quota")
    with pytest.raises(coordlab.InputError, match="No credit is left"):
        play(calls="other.jsonl")


def test_no_request_is_sent_after_a_live_seats_deadline(model):
    model.behave = lambda request: SILENCE
    with pytest.raises(ServerError, match="silent"):
        ModelServer().reply_to(REQUEST, 60, time.monotonic() + 1)
    assert len(model.requests) <= 1
