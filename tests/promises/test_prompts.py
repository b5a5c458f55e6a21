"""A language model reads all that its seat is shown in a formula game, and nothing else.

Models hold every seat of a generated design. It is simulated again for each draw, with other
numbers, and for each stage, with other answers by one participant. A prompt must then change if the
game's own `Rules` say that its seat can see a difference, and must otherwise stay the same.
"""

import json
import os
import random
import re
import zlib
from collections import Counter, defaultdict

import pytest

import coordlab
from tests.promises.formula_twin import with_other_draws
from tests.promises.record import Row
from tests.support import formula_games
from tests.support.commands import rows
from tests.support.design_text import as_toml
from tests.support.formula_rules import TALK, Played
from tests.support.model_server import StandInServer, keys_of, legal_answer, prompt_of

SEEDS = [int(seed) for seed in os.environ.get("PROMPT_SEEDS", "16").split()]
CHANGED = 2  # the participant who gives other answers


@pytest.fixture
def model(own_study, monkeypatch):
    formula_games.write_wording(own_study)
    monkeypatch.chdir(own_study)
    with StandInServer() as server:
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        yield server


def draw_design(seed):
    design = formula_games.draw_study(random.Random(f"prompts {seed}"))
    for settings in (design, *design["blocks"]):
        if settings.get("messages") == "chat":
            settings["messages"] = "none"
    if design["matching"] != "perfect_stranger" and "matching_group" not in design:
        design["participants"] = design["group_size"]
    return design | {"rounds": 2} | ({"wording": formula_games.OWN_WORDING} if seed % 3 else {})


def answering(changed_stage=None):
    """Each answer depends only on who is asked what in which round."""

    def answer(request):
        (name, allowed), *_ = keys_of(request).items()
        if name.startswith("answer_"):
            return legal_answer(request)
        earlier = len(re.findall(r"^# Result", prompt_of(request), re.M))
        lot = zlib.crc32(f"{request['model']} {name} {earlier}".encode()) // 7
        lot += request["model"] == f"p{CHANGED}" and name == changed_stage
        options = allowed.get("enum") or [allowed["minimum"], allowed["maximum"]]
        return json.dumps({name: options[lot % len(options)]})

    return answer


def prompts_and_views(model, design, file, changed_stage=None):
    """By participant, round and question: the prompt, and all that the seat may know by then."""
    model.behave, model.requests = answering(changed_stage), []
    file.with_name("llm_calls.jsonl").unlink(missing_ok=True)  # or its answers would be used again
    file.write_text(as_toml(design))
    line_up = [f"llm:model=p{number}" for number in range(1, design["participants"] + 1)]
    table = list(map(Row, rows(coordlab.simulate(file, line_up, seed=1).to_csv())))
    prompts, found, past = defaultdict(list), {}, defaultdict(list)
    for request in model.requests:
        prompts[request["model"], next(iter(keys_of(request)))].append(prompt_of(request))
    for row in sorted(table, key=lambda row: row.place):
        group = [r for r in table if (r.place, r["group"]) == (row.place, row["group"])]
        rules = (design | design["blocks"][int(row["block"]) - 1])["rules"]
        played, seat = Played.from_rows(rules, group), int(row["seat"])
        for name in [*(name for name in TALK if row.get(name)), *played.questions(seat)]:
            view = [*past[row.number], played.view(seat, name)]
            found[row.number, row.place, name] = prompts[f"p{row.number}", name].pop(0), view
        past[row.number].append(played.view(seat))
    return found


def test_a_prompt_changes_just_when_its_seat_can_see_a_change(model, own_study):
    file, verdicts = own_study / "generated.toml", Counter()
    for seed in SEEDS:
        design = draw_design(seed)
        rules, first = design["rules"], prompts_and_views(model, design, file)
        for name in rules.columns:
            is_draw = name in (draw.name for draw in rules.draws)
            twin = with_other_draws(design, name) if is_draw else design
            second = prompts_and_views(model, twin, file, name)
            for key in first.keys() & second.keys():
                (prompt, view), (other_prompt, other_view) = first[key], second[key]
                if view == other_view:
                    assert prompt == other_prompt, f"Seed {seed}, other {name}: {key}"
                else:
                    assert prompt != other_prompt, f"Seed {seed}, other {name}: {key}"
                verdicts[view == other_view] += 1
    assert verdicts[True] and verdicts[False]
