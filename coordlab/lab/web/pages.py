"""The pages that every game has. An app's own pages add its texts and tables to them."""

import json
from decimal import Decimal
from html import escape

from starlette.responses import Response

from coordlab.engine.positions import Activity, Phase
from coordlab.lab.storage.models import LabPlayer
from coordlab.lab.web import chat_lines
from coordlab.lab.web.navigation import to_current_page
from coordlab.lab.web.paging import AnswerPage, GamePage, GameWaitPage
from coordlab.play.board import LOST
from coordlab.texts import instructions, review, screens, survey
from coordlab.texts.game_texts import Variables
from coordlab.texts.language import from_catalogue, say
from coordlab.texts.numbers import readings, typed_action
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


class Lobby(GameWaitPage):
    """Waits for the seat's group to be drawn: at the start, and among people alone later too."""

    _phase = Phase.LOBBY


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
        self._view.play.brief(self._view.seat, self._view.block.number)


class _Stage(AnswerPage):
    def _screen(self) -> Variables:
        raise NotImplementedError

    def _variables(self) -> Variables:
        return self._screen() | {
            "missed_last_round": self._view.missed(rounds_ago=1),
            "said_in_chat": chat_lines.transcript(self._view),
        }

    def _refusal(self) -> str:
        game, typed = self._view.game, self._posted.get(self._stage)
        if typed_action(game, typed) is not None:
            return ""
        if any(map(game.allows, readings(typed))):
            return say(
                "That can be read as two different numbers. Please leave out the mark between "
                "thousands, or add a 0 after the last decimal."
            )
        return self._texts.refusal()


class Message(_Stage):
    """Takes the action that the seat names to its group, under `intent` and `leader`."""

    _phase, _stage = Phase.MESSAGE, "message"
    template_name = "lab/Message.html"
    form_fields = ["message"]

    def _screen(self) -> Variables:
        return screens.message(self._texts, self._view.past)


class TalkWaitPage(GameWaitPage):
    """Waits for the group's messages, or for its members to come to the chat."""

    _phase = Phase.TALK_WAIT


class Chat(GamePage):
    """Lasts `chat_seconds`. Its lines are sent beside the page's form."""

    _phase, _activity = Phase.CHAT, Activity.WAITING
    template_name = "lab/Chat.html"

    def _variables(self) -> Variables:
        view = self._view
        label = view.play.board.label(view.seat.number, view.period)
        return screens.chat(self._texts, view.past, label) | {
            "chat_lines": chat_lines.transcript(view),
            "chat_url": f"/p/{self.participant.code}/chat/{view.round_number}",
        }

    def post(self) -> Response:
        return super().post() if self._view.seat.bot else to_current_page(self.participant)


class Belief(_Stage):
    """Takes a guess at what the others will choose."""

    _phase, _stage = Phase.BELIEF, "belief"
    template_name = "lab/Belief.html"
    form_fields = ["belief"]

    def _screen(self) -> Variables:
        return screens.belief(self._texts, self._view.past, self._view.said, self._view.heard)


class Decision(_Stage):
    """Takes the action."""

    _phase, _stage = Phase.CHOICE, "action"

    def _screen(self) -> Variables:
        return screens.decision(self._texts, self._view.past, self._view.said, self._view.heard)


class ResultsWaitPage(GameWaitPage):
    """Waits for the group's choices. Then agents move, and each `player.points` is set."""

    _phase = Phase.SETTLING


class Outcome(GamePage):
    """Shows a round in which the person chose."""

    _phase, _activity = Phase.OUTCOME, Activity.DECIDING

    def _variables(self) -> Variables:
        return screens.outcome(self._texts, self._view.past)


class RoundsLost(GamePage):
    """Tells of the rounds that an absence has cost, among people alone."""

    _phase, _activity = Phase.INTERRUPTION, Activity.DECIDING
    template_name = "lab/RoundsLost.html"

    def _variables(self) -> Variables:
        view = self._view
        lost = review.just_lost(self._app.Texts, view.play.board, view.seat.number)
        return lost | {"own_absence": view.move.source != LOST, "is_last": view.is_last_round}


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
