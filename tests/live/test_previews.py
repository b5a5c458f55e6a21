"""The preview beside a real session, on the server, and under axe-core."""

import re
from pathlib import Path

import pytest
import requests
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from coordlab import load_design
from coordlab.preview.arms import Arm
from coordlab.preview.document import preview_html
from coordlab.preview.example_session import ExampleSession
from coordlab.preview.tour import EXAMPLE_SEED, tour
from coordlab.scaffold import write_study
from coordlab.texts.study import Study, reading
from tests.support.browser import PHONE
from tests.support.commands import run
from tests.support.page_text import plain
from tests.support.person import Person
from tests.support.previews import FIRM
from tests.support.server import Server

EXAMPLES = Path(__file__).parents[2] / "examples"
RULES = """
The wage is {{ wage }}.

{{ if role == 'Boss' }}You own the firm.{{ else }}You work there.{{ endif }}

{{ payoff_table }}
"""


@pytest.fixture(scope="module")
def firm(tmp_path_factory):
    write_study(folder := tmp_path_factory.mktemp("firm"))
    treatments = '[treatments.plain]\n[treatments.framed]\nwording = "framed"\n'
    (folder / "firm.toml").write_text(FIRM + treatments)
    (folder / "wording/framed").mkdir()
    (folder / "wording/framed/instructions.md").write_text(RULES)
    with Server(folder) as server:
        yield server


def test_the_preview_has_the_words_of_a_real_sessions_pages(firm, monkeypatch):
    monkeypatch.chdir(firm.folder)
    with reading(Study()):
        arm = Arm.checked(load_design("firm.toml").arm("framed"))
        sections, example = tour(arm), ExampleSession(arm.design, EXAMPLE_SEED)
        list(example.play_on())
    answers = [
        iter([move.answers for move in example.play.moves(seat) if move.answers])
        for seat in example.seats.values()
    ]

    session = firm.create("firm", 3, treatment="framed", seed=EXAMPLE_SEED)
    people, seen = [Person(link) for link in session.links], set()
    for _ in range(20):
        shown = (each.reload() if each.screen.name == "Waiting" else each.screen for each in people)
        seen |= {screen.text for screen in shown}
        for person, own in zip(people, answers, strict=True):
            if re.search('name="(rate|action)"', person.screen.html):
                person.submit(**next(own))
            elif person.screen.name not in ("Waiting", "Earnings"):
                person.submit(**person.screen.usual_form())
            seen.add(person.screen.text)
    seen |= {Person(session.shared_link).screen.text}

    usual = [page for title in list(sections)[:4] for _, page in sections[title]]
    late = dict(sections["People who get no seat"])["The session takes nobody else"]
    assert len(usual) > 15
    assert [text for text in map(plain, usual) if text not in seen] == []
    assert plain(late).replace("has already started", "is over") in seen


def test_a_session_keeps_its_words_and_only_the_experimenter_sees_them(firm):
    session = firm.create("firm", 3, treatment="framed", **{"parameters.wage": 321})
    rules = firm.folder / "wording/framed/instructions.md"
    rules.write_text(RULES.replace("The wage is", "The pay is"))
    try:
        assert "The wage is 321." in session.get("/lab/{code}/preview")
        assert "The pay is 200." in session.get("/preview/firm")
    finally:
        rules.write_text(RULES)
    for path in (f"/lab/{session.code}/preview", "/preview/firm", "/preview/firm/words"):
        assert requests.get(firm.url + path).url.endswith("/login")
    description = plain(session.get("/SessionDescription/{code}"))
    assert "Play lasts 2 rounds" in description and "100 rounds" not in description


def test_the_create_page_says_in_words_what_its_form_holds(firm, new_tab):
    tab = new_tab(re.search(r"http\S+/enter\S+", firm.log)[0])
    tab.goto(f"http://localhost:{firm.port}/create_session")
    tab.select_option("#session_config", "firm")
    summary = tab.locator("[data-config=firm]")
    expect(summary).to_contain_text("one of the treatments below")
    tab.select_option('[name="firm.treatment"]', "framed")
    tab.click("#edit-config-firm a")
    tab.get_by_label("Rounds in each block").locator("visible=true").fill("<b>")
    expect(summary).to_contain_text("rounds = <b>")
    tab.fill('[name="firm.rounds"]', "1")
    expect(summary).to_contain_text("Play lasts 1 round")
    tab.goto(summary.get_by_role("link").get_attribute("href"))
    expect(tab.locator("section.treatment")).to_contain_text("Round 1 of 1")


def test_check_gives_the_file_and_line_of_each_mistake(own_study):
    mistakes = {
        "wording/a/instructions.md": "Hello.\n{{ group_sise }}",
        "wording/b/instructions.md": "Hello.\n![A chart](chart.png)",
        "wording/c/quiz.toml": '[one]\nanswer = "Maybe"\ntext = "Why?"\nchoices = ["Yes", "No"]',
        "matrix/rules.html": "Hello.\n{{ if treatment == 'a' }}Firm{{ endif }}",
        "battle_of_sexes/Outcome.html": "Hello.\n{{ pionts }}",
    }
    for name, text in mistakes.items():
        (own_study / name).parent.mkdir(exist_ok=True)
        (own_study / name).write_text(text)
    arms = "".join(f'[treatments.{name}]\nwording = "{name}"\n' for name in "abc")
    (own_study / "arms.toml").write_text(f'preset = "van_huyck"\n{arms}')
    said = run(own_study, "coordlab", "check", status=2).stdout
    found = re.findall(r"PROBLEM Wording of [^:]+: (\S+), line (\d+)", said)
    assert sorted(found) == [(name, "2") for name in sorted(mistakes)]


def test_axe_finds_no_serious_fault_on_any_screen(new_tab, tmp_path):
    (ring := tmp_path / "ring.toml").write_text("""
        game = "formula"
        participants = 4
        group_size = 4
        rounds = 1
        network = "ring"
        lowest = 0
        highest = 10
        continuous = true
        draws.prize = {value = "pick(1, 2)"}
        payoff = "prize * min(neighbours) + max(others) - own"
        """)
    short = {"participants": 2, "group_size": 2, "blocks": 1, "rounds": 2, "history": True}
    designs = [
        load_design("min_effort_continuous", **short, messages="chat", beliefs=True),
        load_design("battle_of_sexes", rounds=1, messages="intent", absent="end_group"),
        load_design(ring),
        load_design(EXAMPLES / "manager.toml", rounds=1).arm("workplace"),
    ]
    tab = new_tab("data:,", PHONE)
    tab.set_content(preview_html("all", [Arm.checked(design) for design in designs]))
    assert tab.locator(".screen").count() > 60
    faults = [
        (fault["id"], fault["nodes"][0]["html"])
        for fault in Axe().run(tab).response["violations"]
        if fault["impact"] in ("serious", "critical")
    ]
    assert faults == []
