"""The pages that explain the rules and check that they are understood, and the survey."""

import json
from decimal import Decimal
from html import escape

from coordlab.engine.positions import Activity, Phase
from coordlab.lab.storage.models import LabPlayer
from coordlab.lab.web.paging import GamePage
from coordlab.texts import instructions, survey
from coordlab.texts.game_texts import Variables
from coordlab.texts.language import from_catalogue, say
from coordlab.texts.quiz import QuizQuestion

QUESTIONS = survey.read_survey(survey.SURVEY_FILE)
_ATTEMPTS_BEFORE_HELP = 2


def worded_survey() -> list[Variables]:
    """The questions in the study's language. A choice is recorded as the file spells it."""
    return [
        {
            "name": question.name,
            "text": escape(from_catalogue(question.text)),
            "choices": [
                (escape(choice), escape(from_catalogue(choice))) for choice in question.choices
            ],
        }
        for question in QUESTIONS
    ]


class Instructions(GamePage):
    """Shows the app's `rules.html`, until the quiz is passed."""

    _phase, _activity = Phase.BRIEFING, Activity.READING
    template_name = "lab/Instructions.html"

    def _variables(self) -> Variables:
        design = self._view.design
        if self._view.seat.fee_counted_earlier:  # so that no second fee is promised
            design = design.model_copy(update={"participation_fee": Decimal(0)})
        return instructions.first_rules(self._app.Texts, design, self._currency)


class Quiz(Instructions):
    """After two attempts the answers show, so nobody is stuck."""

    template_name = "lab/Quiz.html"

    @property
    def _attempts(self) -> int:
        return self.player.field_maybe_none("quiz_attempts") or 0

    def _marked(self) -> list[tuple[QuizQuestion, object, bool]]:
        """Each question, what was typed for it, and whether that is right."""
        questions = instructions.quiz(self._app.Texts, self._view.design)
        typed = [self._posted.get(f"quiz_{n}", "") for n in range(1, len(questions) + 1)]
        return [(q, text, q.accepts(text)) for q, text in zip(questions, typed, strict=True)]

    def _variables(self) -> Variables:
        rows = []
        for question, typed, right in self._marked():
            note = question.hint if self._posted and not right else ""
            if note and self._attempts >= _ATTEMPTS_BEFORE_HELP:
                note += " " + say("The answer is {answer}.", answer=question.answer)
            rows.append({"text": question.text, "typed": escape(str(typed)), "note": note})
        signed = any(question.answer < 0 for question, _, _ in self._marked())
        return super()._variables() | {"quiz": rows, "attempt": self._attempts, "signed": signed}

    def _refusal(self) -> str:
        # A form that is sent again carries the count that it was first sent with.
        if self._posted.get("attempt", str(self._attempts)) == str(self._attempts):
            self.player.quiz_attempts = self._attempts + 1
        if all(right for _, _, right in self._marked()):
            return ""
        return say("Not every answer is right yet. Please try again.")

    def _accept(self) -> None:
        self._view.play.brief(self._view.seat, block=1)


class NewRules(GamePage):
    """Shows a block's rules and the person's table, before their first round in it."""

    _phase, _activity = Phase.NEW_RULES, Activity.OTHER_PAGE
    template_name = "lab/NewRules.html"

    def _variables(self) -> Variables:
        view, texts = self._view, self._app.Texts
        past = view.play.board.past(view.seat.number)
        before = texts(view.design, past[-1].game, past[-1].group) if past else None
        return instructions.new_rules(
            texts, view.design, view.block, self._currency, own=self._texts, before=before
        )

    def _accept(self) -> None:
        self._view.play.note_rules_read(self._view.seat)


class Survey(GamePage):
    """Asks `wording/survey.toml`, after the last round of the session's last game."""

    _phase, _activity = Phase.SURVEY, Activity.OTHER_PAGE
    template_name = "lab/Survey.html"

    @staticmethod
    def is_displayed(player: LabPlayer) -> bool:
        return bool(QUESTIONS)

    def _variables(self) -> Variables:
        return {
            "survey": worded_survey(),
            "longest_answer": survey.LONGEST_ANSWER,
            "any_free_text": not all(question.choices for question in QUESTIONS),
        }

    def _accept(self) -> None:
        answers = survey.answers(QUESTIONS, self._posted)
        self.player.survey = json.dumps(answers, ensure_ascii=False)
