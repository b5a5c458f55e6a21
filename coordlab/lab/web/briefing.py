"""The pages that explain the rules and check that they are understood, and the survey."""

import json

from coordlab.engine.positions import Activity, Phase
from coordlab.lab.otree_compat.participants import session_code
from coordlab.lab.storage.models import LabPlayer
from coordlab.lab.storage.state import lab
from coordlab.lab.web.paging import GamePage
from coordlab.pages import briefing
from coordlab.texts import instructions, survey
from coordlab.texts.game_texts import Variables
from coordlab.texts.quiz import QuizQuestion
from coordlab.texts.wording import Wording, worded


class _Briefing(GamePage):
    @property
    def _questions(self) -> list[QuizQuestion]:
        return briefing.questions(self._view, self._phase, self._app.Texts, self._currency)


class Instructions(_Briefing):
    """Shows the app's `rules.html` or the wording's `instructions.md`, until the quiz is passed."""

    _phase, _activity = Phase.BRIEFING, Activity.READING
    template_name = "lab/Instructions.html"

    def _variables(self) -> Variables:
        return briefing.instructions_page(self._view, self._app.Texts, self._currency)

    def _accept(self) -> None:
        if not self._questions:  # the page Quiz is then skipped
            self._view.play.brief(self._view.seat, block=1)


class Quiz(Instructions):
    """After two attempts the answers show, so nobody is stuck."""

    template_name = "lab/Quiz.html"

    @property
    def _attempts(self) -> int:
        return self.player.field_maybe_none("quiz_attempts") or 0

    def _variables(self) -> Variables:
        texts, currency = self._app.Texts, self._currency
        return briefing.quiz_page(self._view, texts, currency, self._posted, self._attempts)

    def _refusal(self) -> str:
        # A form that is sent again carries the count that it was first sent with.
        if self._posted.get("attempt", str(self._attempts)) == str(self._attempts):
            self.player.quiz_attempts = self._attempts + 1
        return briefing.refusal(self._questions, self._posted)

    def _accept(self) -> None:
        self._view.play.brief(self._view.seat, block=1)


class NewRules(_Briefing):
    """Shows a block's rules, or a role's instructions and questions, before their first round."""

    _phase, _activity = Phase.NEW_RULES, Activity.OTHER_PAGE
    template_name = "lab/NewRules.html"

    def _variables(self) -> Variables:
        # The group is waiting, so the answers show after the first attempt that fails.
        texts, attempts = self._app.Texts, instructions.ATTEMPTS_BEFORE_HELP
        return briefing.new_rules_page(self._view, texts, self._currency, self._posted, attempts)

    def _refusal(self) -> str:
        return briefing.refusal(self._questions, self._posted)

    def _accept(self) -> None:
        self._view.play.note_rules_read(self._view.seat)


class Survey(GamePage):
    """Asks the wording's `survey.toml`, after the last round of the session's last game."""

    _phase, _activity = Phase.SURVEY, Activity.OTHER_PAGE
    template_name = "lab/Survey.html"

    @staticmethod
    def is_displayed(player: LabPlayer) -> bool:
        return bool(_wording_of_session(player).survey)

    def _variables(self) -> Variables:
        with worded(_wording_of_session(self.player)):
            return instructions.survey_page()

    def _accept(self) -> None:
        answers = survey.answers(_wording_of_session(self.player).survey, self._posted)
        self.player.survey = json.dumps(answers, ensure_ascii=False)


def _wording_of_session(player: LabPlayer) -> Wording:
    stored = lab.store.opened(session_code(player.participant))
    return stored.wording_of(stored.seat_of(player.participant))
