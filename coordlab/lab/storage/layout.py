"""oTree's numbering of a session's pages: every page of every round of every app, from 1."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from otree.api import Page, WaitPage
from otree.common import get_builtin_constant, get_pages_module

from coordlab.engine.positions import AT_THE_DOOR, Activity, Phase, Position

Outline = list[tuple[str, int, list[str]]]  # each app's name, its rounds, and its pages' names

# A page that a study adds to a game takes its phase from the game's page before it.
_PHASE_AFTER = {
    None: Phase.INTRO,
    Phase.BRIEFING: Phase.INTRO,
    Phase.CHOICE: Phase.AFTER_CHOICE,
    Phase.SETTLING: Phase.OUTCOME,
    Phase.OUTCOME: Phase.AFTER_OUTCOME,
    Phase.INTERRUPTION: Phase.AFTER_OUTCOME,
    Phase.SURVEY: Phase.AFTER_OUTCOME,
}


@dataclass(frozen=True)
class App:
    name: str
    rounds: int
    pages: list[type[Page | WaitPage]]

    @classmethod
    def named(cls, name: str) -> "App":
        rounds = get_builtin_constant(name, "num_rounds")
        return cls(name, rounds, get_pages_module(name).page_sequence)

    @property
    def is_game(self) -> bool:
        return any(hasattr(page, "_phase") for page in self.pages)

    @property
    def wait_pages(self) -> list[type[WaitPage]]:
        return [page for page in self.pages if issubclass(page, WaitPage)]

    def kinds(self) -> list[tuple[Phase, Activity]]:
        kinds, before = [], None
        for page in self.pages:
            if hasattr(page, "_phase"):
                kinds.append((page._phase, page._activity))
                if page._phase not in (Phase.TURN_WAIT, Phase.STAGE) or before is not Phase.CHOICE:
                    before = page._phase
            else:
                activity = Activity.OTHER_WAIT if page in self.wait_pages else Activity.OTHER_PAGE
                phase = _PHASE_AFTER.get(before, Phase.BEFORE_CHOICE)
                kinds.append((phase if self.is_game else Phase.OUTSIDE, activity))
        return kinds


class Layout:
    def __init__(self, app_sequence: Sequence[str]) -> None:
        self.apps = [App.named(name) for name in app_sequence]
        self._kinds = [app.kinds() for app in self.apps]
        # The index of each app's first page, and then that of the earnings page.
        self.first_index = list(accumulate((a.rounds * len(a.pages) for a in self.apps), initial=1))

    @property
    def last_index(self) -> int:
        return self.first_index[-1] - 1

    @cached_property
    def outline(self) -> Outline:
        return [(app.name, app.rounds, [page.__name__ for page in app.pages]) for app in self.apps]

    def position(self, index: int) -> Position:
        if index == 0:
            return AT_THE_DOOR
        part = bisect_right(self.first_index, index) - 1
        if part == len(self.apps):
            return Position(index, part, 0, Phase.OUTSIDE, Activity.FINISHED)
        round, place = divmod(index - self.first_index[part], len(self._kinds[part]))
        return Position(index, part, round + 1, *self._kinds[part][place])

    def renumbered(self, index: int, old: Outline) -> int:
        """Return the new index of a page after the study has changed, or that of the next page."""
        if index == 0:
            return 0
        before = index - 1
        for part, (_, rounds, names) in enumerate(old):
            if before >= rounds * len(names):
                before -= rounds * len(names)
                continue
            round, place = divmod(before, len(names))
            now = [page.__name__ for page in self.apps[part].pages]
            kept = next((now.index(name) for name in names[place:] if name in now), len(now))
            return self.first_index[part] + round * len(now) + kept
        return self.first_index[-1]
