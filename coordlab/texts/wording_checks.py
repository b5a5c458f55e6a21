"""Finds the mistakes in a design's wording, before any participant meets them."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from coordlab.design import Design
from coordlab.inputs.text_files import read_text
from coordlab.texts import catalogues, handout, instructions, rendering, wording_names
from coordlab.texts.game_texts import GameTexts
from coordlab.texts.language import BLANK
from coordlab.texts.study import TEMPLATES, current_study
from coordlab.texts.wording import Wording, current_wording, read_wording, worded
from coordlab.texts.wording_files import WordingError, line_of
from coordlab.texts.wording_folders import (
    CONSENT,
    DEBRIEFING,
    FOLDER,
    INSTRUCTIONS,
    TEXTS,
    TO_WRITE,
)
from coordlab.texts.wording_quiz import written_questions
from coordlab.texts.wording_tags import located_errors, tags_in, unknown_names, why_unknown
from coordlab.texts.wording_texts import SENTENCES, WORDS, Keys, spelling_aside
from coordlab.texts.wording_variables import by_role

Problems = Iterator[WordingError]
_Check = Callable[[type[GameTexts], Design], Problems]

_TERMS = ("lab/terms.html", "lab/conversion.html", "lab/language_model.html")
_EDITION = re.compile(r"\{#\s*Edition\s+(\d+)")
_FOR_THE_EXPERIMENTER = ("/admin_report.html", "lab/overview.html", "lab/control.html")
_EMPTY_IN_TEMPLATES = ("seed", "treatment", "treatments")


def problems(texts: type[GameTexts], design: Design) -> list[WordingError]:
    """All that is wrong with the words of one treatment, as the study's files have them now."""
    try:
        wording = read_wording(design, _app(texts))
    except WordingError as error:
        return [error]
    return [
        *_problems(texts, design.arm(), wording, _agents_in_vain),
        *untold(texts, design.arm(), wording),
    ]


def checked_wording(texts: type[GameTexts], design: Design, for_people: bool = True) -> Wording:
    """The words for a new session. It raises the first problem, if there is any.

    Bots and agents can play a game that our own instructions cannot state.
    """
    wording = read_wording(design, _app(texts))
    found = _problems(texts, design.arm(), wording)
    for problem in [*found, *(untold(texts, design.arm(), wording) if for_people else ())]:
        raise problem
    return wording


def untold(texts: type[GameTexts], design: Design, wording: Wording) -> Problems:
    """The rules that neither our instructions nor the researcher's state."""
    if path := wording.path(INSTRUCTIONS):
        if line := line_of(wording.text(path), TO_WRITE):
            yield WordingError(path, line, "Write the rule that this line asks for, and delete it.")
    elif reasons := texts.unstated(design):
        folder = wording.folder or f"{FOLDER}/NAME"
        advice = f"Write the rules here, starting with: coordlab wording DESIGN --out {folder}"
        yield WordingError(f"{folder}/{INSTRUCTIONS}", 0, " ".join([*reasons, advice]))


def _problems(
    texts: type[GameTexts], design: Design, wording: Wording, *more: _Check
) -> list[WordingError]:
    found: list[WordingError] = []
    with worded(wording), _no_engine_log():
        for check in (*_CHECKS, *more):
            try:
                with located_errors():
                    found.extend(check(texts, design))
            except WordingError as error:
                found.append(error)
    # Several checks may trip over one mistake. The first of them explains it best.
    return list({(each.file, each.line): each for each in reversed(found)}.values())[::-1]


def _app(texts: type[GameTexts]) -> str:
    return texts.template("rules").partition("/")[0]


@contextmanager
def _no_engine_log() -> Iterator[None]:
    """oTree's engine prints a traceback for a test that fails, besides raising an error."""
    logger = logging.getLogger("otree.templating.nodes")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled


def _templates(texts: type[GameTexts], design: Design) -> Problems:
    """The study's templates can be read, and none tests a name that is always empty."""
    wording = current_wording()
    code = " ".join(map(read_text, current_study().folder.glob(f"{_app(texts)}/*.py")))
    # The app's own code may give its templates a variable of such a name.
    empty = [name for name in _EMPTY_IN_TEMPLATES if not re.search(rf"{name}(['\"]:|=)", code)]
    for path in wording.files:
        if path.endswith(".html") and not path.endswith(_FOR_THE_EXPERIMENTER):
            tags = tags_in(wording.text(path))
            own = {name for tag in tags for name in tag.new_names}
            for tag in (tag for tag in tags if tag.is_test):
                for name in set(tag.names).intersection(empty) - own:
                    yield WordingError(path, tag.line, why_unknown(name))
    for name in wording.templates:
        rendering.load(name)


def _terms(texts: type[GameTexts], design: Design) -> Problems:
    wording, ours = current_wording(), TEMPLATES / _TERMS[0]
    if path := wording.templates.get(_TERMS[0]):
        first_line = ours.read_text("utf-8").partition("\n")[0]
        if _edition(wording.text(path)) < _edition(first_line):
            yield WordingError(
                path,
                line_of(wording.text(path), "Edition") or 1,
                "This copy of our terms is older than ours, so it may no longer be true. Delete "
                f"it, or compare it with {ours}, bring it up to date, and give it that file's "
                f"first line: {first_line}",
            )


def _edition(terms: str) -> int:
    found = _EDITION.search(terms)
    return int(found[1]) if found else 0


def _sentences(texts: type[GameTexts], design: Design) -> Problems:
    wording = current_wording()
    file, reworded = wording.rewording.file, wording.rewording.table(SENTENCES)
    if not reworded and not wording.rewording.table(WORDS):
        return
    english = catalogues.page_texts(current_study().folder)
    known = {spelling_aside(wording.translations.get(text, text)): text for text in english}
    known |= {spelling_aside(text): text for text in english}
    terms = {text for name in _TERMS for text in catalogues.texts_in(TEMPLATES / name)}
    for old, new in reworded.items():
        if spelling_aside(old) == spelling_aside(new):
            continue  # it changes nothing, and may be a sentence of an earlier release
        if not (ours := known.get(spelling_aside(old))):
            yield file.error((SENTENCES, old), _unknown_sentence(old, list(known)))
        elif problem := _wrong_blanks(ours, new, all_are_needed=ours in terms):
            yield file.error((SENTENCES, old), problem)
    everything = " ".join([*known, repr(design)])
    for word in wording.rewording.table(WORDS):
        if not re.search(rf"(?<!\w){re.escape(spelling_aside(word))}(?!\w)", everything, re.I):
            yield file.error((WORDS, word), f"None of our sentences has the word {word!r}.")


def _unknown_sentence(sentence: str, known: list[str]) -> str:
    longer = [text for text in known if spelling_aside(sentence) in text]
    meant = get_close_matches(sentence, known, 1, 0.8) or sorted(longer, key=len)
    advice = f'Did you mean "{meant[0]}"?' if meant else "coordlab wording DESIGN lists them."
    return f'"{sentence}" is not one of our sentences. {advice}'


def _wrong_blanks(ours: str, new: str, all_are_needed: bool) -> str:
    offered, used = ({blank[1] for blank in BLANK.finditer(text)} for text in (ours, new))
    listed = " ".join(f"{{{name}}}" for name in sorted(offered)) or "none"
    if used - offered or "{{" in new or re.search("[{}]", BLANK.sub("", new)):
        return f"The new text has a blank that cannot be filled. This sentence's are: {listed}"
    if all_are_needed and offered - used:
        return f"This sentence states the terms of the session, so it must keep {listed}."
    return ""


def _names(texts: type[GameTexts], design: Design) -> Problems:
    """A file in wording/ itself serves every design, so it may name what this one lacks."""
    wording = current_wording()
    if wording.path(TEXTS) == f"{FOLDER}/{TEXTS}":
        return
    known = wording_names.keys_in(design, _roles(texts, design))
    for keys in wording.rewording.entries:
        if keys[0] not in (WORDS, SENTENCES) and keys not in known:
            yield wording.rewording.file.error(keys, _unknown_name(keys, known))


def _unknown_name(keys: Keys, known: set[Keys]) -> str:
    while len(keys) > 2 and not any(each[:2] == keys[:2] for each in known):
        keys = keys[:-1]
    depth = len(keys) - 1
    beside = sorted({each[depth] for each in known if each[:-1] == keys[:depth]})
    there = f"It has {', '.join(beside)}." if beside else "It has no names of that kind."
    return f"The design has no {keys[-1]!r} under [{'.'.join(keys[:-1])}]. {there}"


def _roles(texts: type[GameTexts], design: Design) -> list[str]:
    blocks = instructions.blocks_with_rules(design)
    return list(dict.fromkeys(role for block in blocks for role in by_role(texts, design, block)))


def _instructions(texts: type[GameTexts], design: Design) -> Problems:
    """Every name is known in every branch, and every test can come out true."""
    wording, roles = current_wording(), _roles(texts, design)
    if not (path := wording.path(INSTRUCTIONS)):
        return
    source = wording.text(path)
    if not re.sub(r"<!--.*?-->|\{#.*?#\}", "", source, flags=re.DOTALL).strip():
        yield WordingError(path, 0, "This file is empty. Write the rules in it, or delete it.")
    if line := line_of(source, "<img"):
        yield WordingError(path, line, "Write a picture as ![what it shows](picture.png).")
    blocks = instructions.blocks_with_rules(design)
    seen = {name for b in blocks for name in instructions.author_variables(texts, design, b)}
    yield from (WordingError(path, *problem) for problem in unknown_names(source, seen))
    for tag in tags_in(source):
        if "role" in tag.names and (problem := _wrong_role(tag.compared_with("role"), roles)):
            yield WordingError(path, tag.line, problem)
        if tag.is_test and "block" in tag.names and len(blocks) < len(design.each_block):
            problem = (
                "In this design no page begins a later block, so only the text for block 1 would "
                "be read. Write the blocks as a list, with [[blocks]]."
            )
            yield WordingError(path, tag.line, problem)


def _wrong_role(named: list[str], roles: list[str]) -> str:
    if not roles:
        return "This design has no roles."
    wrong = [name for name in named if name not in roles]
    return f"There is no role {wrong[0]!r}. The design has {', '.join(roles)}." if wrong else ""


def _quiz(texts: type[GameTexts], design: Design) -> Problems:
    roles = _roles(texts, design)
    for question in written_questions():
        if question.waits_for_role and (problem := _wrong_role(question.roles, roles)):
            yield question.error("role", problem)
        for tag in tags_in(question.entry.text):
            if "role" in tag.names and (problem := _wrong_role(tag.compared_with("role"), roles)):
                yield question.error("text", problem)
    instructions.quiz(texts, design)


def _consent_and_debriefing(texts: type[GameTexts], design: Design) -> Problems:
    facts = instructions.facts(design)
    for name in (CONSENT, DEBRIEFING):
        with located_errors(facts):
            rendering.render(f"{FOLDER}/{name}", facts)
    yield from ()


def _agents_in_vain(texts: type[GameTexts], design: Design) -> Problems:
    """The word may have another meaning, so this does not keep a session from being created."""
    wording, facts = current_wording(), instructions.facts(design)
    for name in () if design.agents_can_move else (CONSENT, DEBRIEFING):
        shown = rendering.render(f"{FOLDER}/{name}", facts)
        if word := re.search(r"\bagent", shown, re.IGNORECASE):
            yield WordingError(
                wording.path(name),
                line_of(wording.text(wording.path(name)), f" {word[0]}"),
                "This text mentions agents, but the design has none. Put that sentence between "
                "{{ if agents_can_move }} and {{ endif }}.",
            )


def _every_sheet(texts: type[GameTexts], design: Design) -> Problems:
    """The printed instructions hold every block's and every role's text, and the survey."""
    with located_errors(instructions.facts(design)):
        rendering.render("lab/Handout.html", handout.sheets(texts, design))
        for block in instructions.blocks_with_rules(design):
            readers = by_role(texts, design, block).values() or [texts(design, block.game)]
            for own in readers:
                page = instructions.new_rules(texts, design, block, own=own)
                rendering.render("lab/block.html", page)
                instructions.role_quiz(own)
    yield from ()


_CHECKS: tuple[_Check, ...] = (
    _templates, _terms, _sentences, _names, _instructions, _quiz, _consent_and_debriefing,
    _every_sheet,
)  # fmt: skip
