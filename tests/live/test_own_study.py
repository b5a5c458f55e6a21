"""A study changed as the manual says: design, learner, wording and language."""

import pytest

from tests.support.commands import run
from tests.support.person import Person
from tests.support.server import Server

LEARNER = """
class Steady:
    def __init__(self, game):
        pass

    def choose(self, game, rng):
        if game.round == 2:
            raise ValueError("<b>no idea</b>")
        return 3
"""


def set_language(study, code):
    settings = study / "settings.py"
    settings.write_text(settings.read_text().replace('CODE = "en"', f'CODE = "{code}"'))


def test_own_design_learner_and_wording(own_study):
    (own_study / "mine.py").write_text(LEARNER)
    (own_study / "pairs.toml").write_text(
        'preset = "min_effort"\ngroup_size = 2\nblocks = 1\nrounds = 3\nagent = "mine:Steady"\n'
    )
    (own_study / "broken.toml").write_text('preset = "min_effort"\nrunds = 3\n')
    (own_study / "wording/consent.html").write_text("<p>Approved by Zoë.</p>", "cp1252")
    (own_study / "wording/debriefing.html").write_text("<p>Grüße</p>", "utf-8-sig")
    (own_study / "wording/survey.toml").write_text("[sleep]\ntext = 'Hours of sleep?'\n")
    with Server(own_study) as server:
        assert "broken.toml: Unknown setting 'runds'" in server.log
        session = server.create("pairs", 2, agent_seats=1)
        person = Person(session.links[0])
        assert "Approved by Zoë." in person.screen.text
        assert "Hours of sleep?" in person.go_to("Survey").text
        person.submit(survey_sleep="7")
        assert "<p>Grüße</p>" in person.screen.html and "\ufeff" not in person.screen.html
        assert session.export("survey")[0]["sleep"] == "7"
        agents = [row["agent"] for row in session.export("decisions") if row["agent"]]
        assert agents == ["mine:Steady", "humanlike", "mine:Steady"]
        assert "ValueError: &lt;b&gt;no idea" in session.get("/AdminReport/{code}")
        assert "Approved by Zoë." in session.get("/lab/{code}/handout")


@pytest.mark.parametrize(("language", "payment"), [("de", "Auszahlung"), ("es", "pago")])
def test_no_english_is_left_on_any_page(own_study, language, payment):
    set_language(own_study, language)
    with Server(own_study) as server:
        for config, answers in (("min_effort", (11, 19)), ("battle_of_sexes", (2, 1, 0))):
            person = Person(server.create(config, 4, agent_seats=3, blocks=1, rounds=1).links[0])
            quiz = {f"quiz_{n}": answer for n, answer in enumerate(answers, 1)}
            seen = [person.screen]
            for form in ({"consent": "yes"}, {}, {}, quiz, {"action": 9}, {"action": 1}, {}, {}):
                seen.append(person.submit(**form))
            assert person.screen.name == "Earnings" and payment in person.screen.text
            words = set(" ".join(screen.text for screen in seen).lower().split())
            assert not words & {"the", "you", "your", "and", "of", "next", "points", "round"}


def test_the_preflight_passes_a_new_study_and_names_each_problem(own_study):
    assert "PROBLEM" not in run(own_study, "coordlab", "check").stdout

    set_language(own_study, "fr")
    (own_study / "long.toml").write_text('preset = "min_effort"\nrounds = 30\n')
    (own_study / "odd.toml").write_text('preset = "battle_of_sexes"\nparticipants = 3\n')
    found = run(own_study, "coordlab", "check", status=2, OTREE_ADMIN_PASSWORD="otree").stdout
    problems = [line for line in found.splitlines() if line.startswith("PROBLEM")]
    causes = ["easy to guess", "odd.toml", "at most 100", "coordlab translate fr"]
    assert all(cause in line for cause, line in zip(causes, problems, strict=True))
    assert "left to translate" in run(own_study, "coordlab", "translate", "fr").stdout


def test_new_does_not_write_over_a_study(study):
    assert "already holds" in run(study, "coordlab", "new", ".", status=2).stderr
