"""The preview of a design's screens, made without a server."""

import re
from base64 import b64encode
from collections import Counter

import pytest
from bs4 import BeautifulSoup

from coordlab import InputError
from coordlab.cli import main
from coordlab.texts.study import Study, reading
from tests.support.previews import FIRM, preview, screens, text_of

PICTURE = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"></svg>'


def test_each_treatment_and_role_has_its_screens_in_order(in_study):
    (in_study / "firm.toml").write_text(
        f'{FIRM}[treatments."<b>plain"]\n[treatments.framed]\nwording = "framed"\n'
    )
    (folder := in_study / "wording/framed").mkdir()
    (folder / "chart.svg").write_bytes(PICTURE)
    (folder / "texts.toml").write_text('[roles]\nBoss = "Owner"')
    (folder / "instructions.md").write_text(
        "The wage is {{ wage }}. ![A chart](chart.svg)\n\n"
        "{{ if role == 'Boss' }}You own the firm.{{ else }}You work there.{{ endif }}"
    )
    main(["preview", "firm.toml", "--out", "out"])
    html = (in_study / "out/preview.html").read_text("utf-8")
    plain, framed = (screens(part) for part in html.split('<section class="treatment"')[1:])

    assert [caption for section, caption, _ in plain if section == "Before play"] == [
        "Consent", "Instructions", "Quiz", "Quiz, after wrong answers on two attempts", "Lobby",
    ]  # fmt: skip
    first_round = [(section.split()[-1], name) for section, name, _ in plain if "Round 1" in name]
    assert [(role, name.removeprefix("Round 1: ")) for role, name in first_round] == [
        ("Boss", "rate"), ("Boss", "waiting for the others"), ("Boss", "result"),
        ("Worker", "waiting for one's turn"), ("Worker", "choice"),
        ("Worker", "waiting for the others"), ("Worker", "result"),
    ]  # fmt: skip
    told = {section: text for section, caption, text in framed if caption == "Round 1: rules"}
    assert "You own the firm." in told["The rounds in the role Boss, called Owner"]
    assert "You own" not in told["The rounds in the role Worker"]
    assert "The wage is 200." in framed[0][2] and "The wage" not in str(plain)
    assert "Consent" not in [caption for _, caption, _ in framed]  # it is named by its number

    document = BeautifulSoup(html, "html.parser")
    assert document.select("section > h2")[0].text == "Treatment <b>plain"
    ids = Counter(tag["id"] for tag in document.select("[id]"))
    assert max(ids.values()) == 1
    links = {tag.get("src") or tag["href"] for tag in document.select("[src], [href]")}
    picture = f"data:image/svg+xml;base64,{b64encode(PICTURE).decode()}"
    assert {link for link in links if link[1:] not in ids} == {picture, "data:,"}


@pytest.mark.parametrize(
    ("absent", "told", "never_told"),
    [
        ("agent", "An agent chose for you while you were away", "Someone is absent"),
        ("end_group", "Someone is absent, so there is no complete group", "agent"),
    ],
)
def test_the_notices_are_those_of_the_design(absent, told, never_told):
    shown = " ".join(text for *_, text in screens(preview("stag_hunt", rounds=2, absent=absent)))
    assert told in shown and never_told not in shown
    for notice in ("has paused the session", "came too late", "no free seat", "Stop for good"):
        assert notice in shown


def test_the_earnings_add_up_from_the_example_play():
    html = preview("van_huyck", participants=2, group_size=2, rounds=1, points_per_unit=0.1)
    own, lowest, points = map(float, re.findall(r"[\d.]+", text_of(html, "Round 1: result"))[-3:])
    assert points == pytest.approx(0.2 * lowest - 0.1 * own + 0.6)
    assert f"Your payment ${5 + 10 * points:.2f}" in text_of(html, "Earnings and debriefing")


def test_a_rare_stage_is_looked_for_and_one_that_never_comes_is_named(tmp_path):
    (file := tmp_path / "rare.toml").write_text("""
        game = "formula"
        rounds = 1
        actions = [1, 2]
        payoff = "own"
        draws.die = {value = "pick(1, 2, 3, 4)"}
        stages = [
            {name = "one", when = "die == 1"}, {name = "four", when = "die == 4"},
            {name = "seven", when = "die == 7"}, {name = "action"},
        ]""")
    html = preview(file)
    assert {"one", "four"} <= set(re.findall(r"Round 1: (\w+)", html))
    assert "seven: no example session came to this stage" in html


def test_a_large_design_has_no_more_screens_than_a_small_one():
    small = screens(preview("min_effort", participants=4, blocks=2, rounds=2))
    large = screens(preview("min_effort", participants=900, group_size=30, blocks=3, rounds=3))
    assert len(large) == len(small) and "You play in a group of 30" in large[1][2]


def test_every_blocks_new_rules_are_shown_but_not_all_its_rounds():
    blocks = [{"constant": constant, "rounds": 1} for constant in range(100, 108)]
    shown = screens(preview("van_huyck", participants=2, group_size=2, blocks=blocks))
    rules = [text for _, caption, text in shown if caption.endswith(": rules")]
    assert [f"{constant}.1" in text for constant, text in enumerate(rules, 101)] == [True] * 7
    assert sum(caption.endswith(": choice") for _, caption, _ in shown) == 3


def test_no_model_is_called_and_the_sessions_seed_is_not_used():
    settings = {"rounds": 1, "continuation": 0.5, "agent_seats": 1, "messages": "chat"}
    first, second = (
        preview("battle_of_sexes", agent="llm:model=none", seed=seed, **settings) for seed in (5, 6)
    )
    assert screens(first) == screens(second)
    assert "language model" in text_of(first, "Consent")


def test_a_mistake_in_a_rounds_template_is_refused_with_its_line(in_study):
    (page := in_study / "matrix/Outcome.html").write_text("<p>\n{{ pionts }}</p>")
    with pytest.raises(InputError, match=r"matrix/Outcome.html, line 2: .*`points`"):
        preview("stag_hunt", rounds=1)
    page.write_text("<p>{{ player.confidence }}</p>")
    with reading(Study()):
        assert "matrix/Outcome.html uses player" in preview("stag_hunt", rounds=1)
