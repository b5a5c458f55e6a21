import base64
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coordlab.texts import instructions, rendering, wording_markdown
from coordlab.texts.handout import handout
from coordlab.texts.language import say
from coordlab.texts.wording import read_wording, recording, worded
from tests.support.reader import plain

BY_ROLE = """# For all
Each firm has {{ group_size - 1 }} workers.

You are the {{ role }}.

# Private
{{ if role == 'Manager' }}
The owner is watching.
{{ else }}
The union is watching.
{{ endif }}
"""


def role_page(author, design, seat):
    with author.reading(design) as texts:
        own = texts(design, design.rules.for_seat(seat))
        page = instructions.new_rules(texts, design, own.block, own=own, for_role=True)
        return plain(rendering.page_alone("lab/NewRules.html", page))


def test_the_authors_text_takes_the_place_of_our_task_and_our_terms_follow(author):
    author.save("instructions.md", "# Work\nA team has **{{ group_size }}**.\n---\nPage two")
    html = author.rules(author.design(messages="intent", beliefs=True))
    assert "<h2>Work</h2>" in html and "<strong>15</strong>" in html
    assert "Your task" not in html and html.count('class="leaf own"') == 2
    headings = re.findall("<h2>(.*?)</h2>", html)
    assert {"Messages", "Guesses", "Rounds and groups", "Payment", "Stopping"} < set(headings)


def test_a_file_comes_from_the_wordings_folder_then_from_the_shared_one(author):
    author.save("wording/instructions.md", "Shared by all.")
    assert "Shared by all." in author.rules(author.design())
    author.save("instructions.md", "Only this arm.")
    assert "Shared" not in author.rules(author.design())


def test_numbers_come_from_the_design(author):
    author.save(
        "instructions.md",
        "{{ base }}; {{ sizes.1 }}; {{ actions }}; {{ actions_of.bonus }}; {{ base / 8 }}; "
        "{{ payoff(role='Worker', bonus=8, own=20, others=10) }}",
    )
    design = author.design("manager", **{"parameters.base": 1000})
    assert "1,000; 7; 0, 10, 20; 6, 8; 125; 980" in author.rules(design)


def test_a_loop_makes_the_rows_of_a_table(author):
    rows = "{{ for a in actions }}\n| {{ a }} | {{ payoff(own=a, others=7) }} |\n{{ endfor }}"
    author.save("instructions.md", f"| You | Points |\n|--|--|\n{rows}\n")
    cells = re.findall("<td>(.*?)</td>", author.rules(author.design(highest=7, lowest=6)))
    assert cells == ["6", "1.2", "7", "1.3"]


def test_nobody_is_told_a_role_before_it_is_theirs_or_reads_anothers_text(author):
    author.save("instructions.md", BY_ROLE)
    author.save("texts.toml", '[roles]\nWorker = "Clerk"')
    design = author.design("manager")
    before = plain(author.rules(design))
    assert "Each firm has 2 workers." in before
    assert not re.search("You are the|Private|watching", before)
    manager, worker = (role_page(author, design, seat) for seat in (1, 3))
    assert "You are the Manager." in manager and "owner" in manager and "union" not in manager
    assert "You are the Clerk." in worker and "union" in worker and "owner" not in worker


def test_a_table_or_an_example_for_one_role_is_not_shown_to_all(author):
    table = "{{ payoff_table }}"
    author.save(
        "instructions.md",
        f"Hello\n\n{{{{ if role == 'Manager' }}}}{table}{{{{ else }}}}{table}{{{{ endif }}}}\n\n"
        "You would get {{ payoff(bonus=6, Worker=10) }}.",
    )
    design = author.design("manager")
    assert not re.search("<table|You would", author.rules(design))
    manager, worker = (role_page(author, design, seat) for seat in (1, 3))
    assert "You would get 460." in manager and "210" not in manager
    assert "You would get 210." in worker and "460" not in worker


def test_a_later_block_shows_its_own_text_even_if_no_rule_changes(author):
    author.save(
        "instructions.md", "{{ if block == 2 }}A rival has opened.{{ else }}Calm.{{ endif }}"
    )
    design = author.design(blocks=[{}, {}])
    assert "rival" not in author.rules(design)
    with author.reading(design) as texts:
        page = instructions.new_rules(texts, design, design.each_block[1])
        assert "A rival has opened." in rendering.render("lab/block.html", page)
        assert "A rival has opened." in handout(texts, design)


def test_a_picture_is_part_of_the_page_whatever_the_case_of_its_name(author):
    author.save("My Firm.PNG", b"\x89PNG pixels")
    author.save("instructions.md", "![A firm](my%20firm.png)")
    address = "data:image/png;base64," + base64.b64encode(b"\x89PNG pixels").decode()
    assert f'<img src="{address}" alt="A firm">' in author.rules(author.design())


def test_html_cannot_run_or_hide_our_terms(author):
    author.save("instructions.md", "H<sub>2</sub> <script>x()</script> [a](javascript:x) <details>")
    html = author.rules(author.design())
    assert "H<sub>2</sub> &lt;script&gt;" in html and not re.search("<details|href=.java", html)


def test_a_value_stays_text(author):
    @settings(max_examples=40)
    @given(st.text("*_`[]()<>&#|\\{}!-1. a\"'", min_size=1).map("a{}a".format))
    def check(value):
        (paragraph,) = wording_markdown.paragraphs("x.md", "*{{ label }}*", {"label": value})
        assert paragraph.html.count("<") == 4 and plain(paragraph.html) == " ".join(value.split())

    check()


def test_no_variable_holds_a_secret(author):
    url = "https://example.org/done?cc=SECRET"
    design = author.design("manager", completion_url=url, draws={"luck": {"value": "pick(4242)"}})
    with worded(read_wording(design)):
        seen = instructions.author_variables(author.texts(design), design, design.each_block[0])
    printable = repr({name: value for name, value in seen.items() if name.isidentifier()})
    assert not re.search("987654|SECRET", printable) and not {"draws", "stages"} & seen.keys()


CLEAN = {
    "instructions.md": "# Zähler\n- one\n- two\n\n---\n"
    "{{ if wording == 'own' }}Für {{ rounds }}{{ endif }}",
    "quiz.toml": '[a]\ntext = "Say “yes”, or not?"\nchoices = ["Jä", "No"]\nanswer = "Jä"\n'
    '[b]\ntext = """Two\nlines"""\nanswer = -2',
    "texts.toml": '[sentences]\n"Payment" = "Löhne"',
}
AS_WORD_SAVES = {
    "instructions.md": "# Zähler\n•\tone\n•\ttwo\n\n—\n"
    "{{ if wording == ‘own’ }}Für {{\xa0rounds }}{{ endif }}",
    "quiz.toml": "[a]\ntext = “Say “yes”, or not?”\nchoices = [“Jä”, “No”]\nanswer\xa0= „Jä“\n"
    "[b]\ntext = “””Two\nlines”””\nanswer = –2",
    "texts.toml": '[sentences]\n“Payment” = "Löhne”',
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_from_word_and_notepad_read_the_same(author, encoding):
    design = author.design()
    for name, text in CLEAN.items():
        author.save(name, text)
    clean = author.rules(design), author.quiz(design)
    assert "Für 10" in clean[0] and "Löhne" in clean[0] and clean[1][1].answer == -2
    for name, text in AS_WORD_SAVES.items():
        (author.folder / name).unlink()
        author.save(f"{name.title()}.txt", text.replace("\n", "\r\n"), encoding)
    assert (author.rules(design), author.quiz(design)) == clean


def test_one_line_calls_the_number_hours(author):
    author.save("texts.toml", '[words]\nnumber = "hours"\nround = "week"')
    with author.reading(author.design()):
        assert say("Choose your number") == "Choose your hours"
        assert say("Your participant number") == "Your participant number"
        assert say("Round {round_number}", round_number=3) == "Week 3"


def test_a_sentence_is_named_in_either_language_and_stays_text(author):
    author.save("texts.toml", '[sentences]\n"Weiter" = "Los <b>"\n"Payment" = "Lohn"')
    german = "_locale/de/LC_MESSAGES/messages.po"
    english = read_wording(author.design())
    files = {**english.files, german: (author.study.folder / german).read_bytes()}
    with worded(replace(english, language="de", files=files)), recording() as used:
        assert [say("Next"), say("Payment"), say("Welcome")] == [
            "Los &lt;b&gt;",
            "Lohn",
            "Willkommen",
        ]
    assert used.sentences == {"Next": "Los <b>", "Payment": "Lohn", "Welcome": "Willkommen"}


def test_the_fingerprint_changes_with_the_words_alone(author):
    design = author.design()
    author.save("instructions.md", "Work hard.")
    first = author.fingerprint(design)
    author.save("instructions.md", "<!-- a note -->\r\nWork\r\nhard.", "utf-16")
    author.save("texts.toml", "# nothing yet")
    assert author.fingerprint(design) == first
    author.save("instructions.md", "Work harder.")
    second = author.fingerprint(design)
    author.save("min_effort/rules.html", "Other rules")
    assert len({first, second, author.fingerprint(design)}) == 3


def test_a_kept_template_that_fails_gives_way_to_the_corrected_file(author):
    author.save("_templates/lab/way_back.html", "{{ misspelt }}")
    kept = replace(read_wording(author.design()), is_stored=True)
    author.save("_templates/lab/way_back.html", "Corrected")
    with worded(kept):
        assert rendering.render("lab/way_back.html", {"misspelt": "Kept"}) == "Kept"
        assert rendering.render("lab/way_back.html", {}) == "Corrected"
