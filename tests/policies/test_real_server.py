"""The plumbing against llama.cpp's server. Nothing is asserted about how the model plays."""

import os
import subprocess
from contextlib import suppress

import pandas as pd
import pytest
import requests

from tests.support.commands import run
from tests.support.person import Person
from tests.support.server import SECRETS, Server, free_port, until

pytestmark = pytest.mark.real_model
MODEL = "llm:model=SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def llama():
    port = free_port()
    command = ["llama-server", "-m", os.environ["REAL_MODEL"], "--port", str(port), "-c", "16384"]

    def is_up():
        with suppress(requests.ConnectionError):
            return requests.get(f"http://127.0.0.1:{port}/health").ok

    with subprocess.Popen([*command, "--parallel", "2"], stderr=subprocess.DEVNULL) as process:
        try:
            until(is_up)
            yield {"OPENAI_BASE_URL": f"http://127.0.0.1:{port}/v1", "COORDLAB_LLM_PARALLEL": "2"}
        finally:
            process.kill()


def test_a_simulation_asks_every_stage_and_replays_without_the_server(llama, own_study):
    (own_study / "talk.toml").write_text(
        f'preset = "stag_hunt"\nparticipants = 2\nmatching_group = 2\nagent = "{MODEL}"\n'
        'rounds = 1\nblocks = [{messages = "chat"}, {messages = "intent", beliefs = true}]\n'
    )
    assert "it answers" in run(own_study, "coordlab", "check", **llama).stdout
    played = run(own_study, "coordlab", "simulate", "talk.toml", **llama).stdout
    calls = pd.read_json(own_study / "llm_calls.jsonl", lines=True).query("answer != ''")
    assert set(calls["stage"]) == {"quiz", "chat", "message", "belief", "action"}
    assert len(calls) == 14 and (calls["prompt_tokens"] > 300).all()
    assert run(own_study, "coordlab", "simulate", "talk.toml").stdout == played


def test_a_person_plays_with_the_model(llama, own_study):
    with Server(own_study, variables=SECRETS | llama) as server:
        session = server.create(
            "battle_of_sexes_continuous", 2, rounds=2, agent_seats=1, agent=MODEL
        )
        Person(session.links[0]).go_to("Earnings")
        assert [row["agent"] for row in session.export("decisions")] == ["", MODEL] * 2
