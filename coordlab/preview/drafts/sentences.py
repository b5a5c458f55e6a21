"""A draft of `texts.toml`: the names and the sentences that a design's screens show."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import unescape
from itertools import chain

from coordlab.preview.arms import Arm
from coordlab.preview.drafts.marked_wordings import WithMarkedSentences
from coordlab.preview.drafts.rules import quoted
from coordlab.preview.tour import tour
from coordlab.texts.wording import recording
from coordlab.texts.wording_texts import SENTENCES, WORDS, Keys

_ABOUT = """\
# Change the text on the right of each =. You may delete every line that you leave as it is.

# A word or phrase to replace in all the sentences below, such as:
# number = "hours"
"""
_ABOUT_SENTENCES = """\
# A {blank} is filled from the design. {rounds:round|rounds} agrees with the number.
"""


def texts_draft(arms: Sequence[Arm]) -> str:
    """The arms have the wording with the other drafts, whose sentences are thus left out."""
    names: dict[Keys, set[str]] = defaultdict(set)
    pages: list[tuple[str, list[str]]] = []  # each with its caption and its sentences
    for arm in arms:
        with recording() as used:
            screens = tour(replace(arm, wording=WithMarkedSentences.of(arm.wording)))
        for keys, name in used.names.items():
            names[keys].add(name)
        for caption, page in chain.from_iterable(screens.values()):
            pages.append((caption, WithMarkedSentences.sentences_in(str(page))))
    wording = arms[0].wording
    # A name that differs between treatments cannot be given once for all of them.
    agreed = {keys: name for keys, (name, *others) in names.items() if not others}
    lines = [f"{_ABOUT}[{WORDS}]", *map(_line, wording.rewording.table(WORDS).items())]
    lines += [*_names(agreed), f"\n{_ABOUT_SENTENCES}[{SENTENCES}]"]
    for caption, sentences in _by_screen(pages).items():
        lines.append(f"\n# {caption}")
        lines += [_line((english, unescape(wording.sentence(english)))) for english in sentences]
    return "\n".join(lines) + "\n"


def _by_screen(pages: list[tuple[str, list[str]]]) -> dict[str, list[str]]:
    """Each sentence under the first screen that has it, unless most screens have it."""
    counts = Counter(sentence for _, sentences in pages for sentence in sentences)
    common = [sentence for sentence, count in counts.items() if count > len(pages) / 2]
    found, listed = defaultdict[str, list[str]](list), set(common)
    for caption, sentences in pages:
        for sentence in sentences:
            if sentence not in listed:
                listed.add(sentence)
                found[caption].append(sentence)
    return found | {"On most screens": common}


def _names(names: dict[Keys, str]) -> Iterator[str]:
    tables: dict[Keys, list[str]] = defaultdict(list)
    for keys, name in names.items():
        tables[keys[:-1]].append(f"{_key(keys[-1])} = {quoted(name)}")
    for keys in sorted(tables):
        yield f"\n[{'.'.join(map(_key, keys))}]"
        yield from tables[keys]


def _line(pair: tuple[str, str]) -> str:
    return f"{quoted(pair[0])} = {quoted(pair[1])}"


def _key(key: str) -> str:
    return key if re.fullmatch(r"[\w-]+", key, re.ASCII) else quoted(key)
