"""Picks the screens of the rounds that say something new, so that a long design stays short."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable

from coordlab.design import Block, Design
from coordlab.engine.positions import Phase
from coordlab.engine.seats import Seat
from coordlab.preview.example_pages import ExamplePages, Page
from coordlab.texts import wording_names
from coordlab.texts.wording_variables import role_of

Captioned = tuple[str, Page]

# Of each page of a block's first round, this many seats' are compared. Later rounds take one.
_SEATS_COMPARED = 3
# Of the questions that differ only in their payoff table, this many are shown for each role.
_MOST_TABLES = 3

_PAGE_NAMES = {
    Phase.LOBBY: "waiting for a group",
    Phase.NEW_RULES: "rules",
    Phase.TURN_WAIT: "waiting for one's turn",
    Phase.CHAT: "chat",
    Phase.OUTCOME: "result",
}
_STAGE_NAMES = {"action": "choice", "belief": "guess"}
_TAG = re.compile(r"<[^>]*>")
_VALUE = re.compile(r"[-−]?\d[\d.,]*|\b[A-Z]\b")  # a number, or a letter such as a chat's label
_PAYOFF_TABLE = re.compile(r'<figure class="payoffs.*?</figure>', re.DOTALL)


class RoundScreens:
    """A screen is kept if it has words that the role has not met on such a page, or new rules."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self._kept: dict[str, list[Captioned]] = defaultdict(list)  # by role
        self._looks = Counter[Hashable]()
        self._stages_met: set[str] = set()
        # These are by role and page.
        self._phrases: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._tables: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._rules: dict[str, set[Design]] = defaultdict(set)

    def by_role(self) -> dict[str, list[Captioned]]:
        """The screens under the title of their section."""
        titles = {role: _title(role) for role in self._kept}
        return {titles[role]: self._kept[role] for role in sorted(titles)}

    def look_at(self, pages: ExamplePages, seat: Seat, remark: str = "") -> None:
        """Keep the seat's open page if it is new."""
        view, own, name = pages.session.view(seat), pages.own_texts(seat), _page_name(pages, seat)
        role = role_of(own) if own else ""
        block, round = view.block, view.periods[view.period].round
        # The second round adds the table of earlier rounds. Later ones add nothing.
        kind = role, name, _rules_of(block), block.number == 1, round == 1
        self._looks[kind] += 1
        if self._looks[kind] > (_SEATS_COMPARED if round == 1 else 1):
            return
        page = pages.open_page(seat)
        is_new = self._has_new_phrases((role, name), page)
        if pages.session.is_asked(seat):
            self._stages_met.add(str(view.play.asked(seat)))
            is_new |= round == 1 and self._has_new_table((role, name), page)
        elif seat.position.phase is Phase.NEW_RULES:
            is_new |= block.has_new_rules and block.design not in self._rules[role]
            self._rules[role].add(block.design)
        if is_new:
            place = f"Block {block.number}, round" if len(self._design.each_block) > 1 else "Round"
            caption = f"{place} {round}: {name}{remark}"
            self._kept[role].append((caption, page))
            if seat.position.phase is Phase.NEW_RULES and pages.questions(seat):
                mistaken = pages.after_wrong_answers(seat)
                self._kept[role].append((f"{caption}, after wrong answers", mistaken))

    def stages_not_met(self) -> set[str]:
        stages = {stage for block in self._design.each_block for stage in block.stages}
        return stages - self._stages_met - {"chat"}

    def look_for_other_stages(self, pages: ExamplePages) -> None:
        """Play another session, and keep the questions that no earlier one has reached."""
        session = pages.session
        for seat in filter(session.is_asked, session.play_on()):
            if session.play.asked(seat) in self.stages_not_met():
                self.look_at(pages, seat, remark=", after other example answers")

    def _has_new_phrases(self, kind: tuple[str, str], page: Page) -> bool:
        phrases = {" ".join(_VALUE.sub("", text).split()) for text in _TAG.split(str(page))}
        is_new = not phrases <= self._phrases[kind]
        self._phrases[kind] |= phrases
        return is_new

    def _has_new_table(self, kind: tuple[str, str], page: Page) -> bool:
        known, table = self._tables[kind], "".join(_PAYOFF_TABLE.findall(str(page)))
        is_new = table not in known and len(known) < _MOST_TABLES
        known.add(table)
        return is_new


def _title(role: str) -> str:
    if not role:
        return "The rounds"
    shown = wording_names.role(role)
    return f"The rounds in the role {role}" + (f", called {shown}" if shown != role else "")


def _rules_of(block: Block) -> Hashable:
    return block.design, block.paid, block.regroup, block.has_new_rules


def _page_name(pages: ExamplePages, seat: Seat) -> str:
    if pages.session.is_asked(seat):
        stage = str(pages.session.play.asked(seat))
        return _STAGE_NAMES.get(stage, stage)
    return _PAGE_NAMES.get(seat.position.phase, "waiting for the others")
