"""A made-up round for a question or an example, from what a researcher has written as given."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from agents import Game
from agents.definitions import ACTION, BELIEF, MESSAGE
from agents.games import at_step
from agents.rounds import Round, RoundError
from agents.spelling import nearest
from coordlab.errors import InputError
from coordlab.texts import wording_names as names
from coordlab.texts.game_texts import GameTexts
from coordlab.texts.language import show

_WHERE = ("role", "seat", "round")
# An action comes from the first of these that is given and includes the seat.
_SETS = ("neighbours", "team", "rivals", "other", "others")


class Case:
    """One value in `given` serves every seat that it concerns. A list serves them in order."""

    def __init__(self, reader: GameTexts, given: Mapping[str, Any], knows_role: bool) -> None:
        self._reader, self._given, self._knows_role = reader, given, knows_role
        declared = reader.game.structure.definition
        self._draws = [draw.name for draw in declared.draws]
        self._stages = [stage.name for stage in declared.stages]
        known = ["own", *_SETS, *_WHERE, *declared.seats, *self._draws, *self._stages]
        for name in given.keys() - known:
            raise InputError(f"{name} cannot be given. {nearest(name, known)}")
        self._roles = {
            seat: str(replace(reader, game=reader.game.for_seat(seat)).role or "")
            for seat in range(1, reader.game.players + 1)
        }
        round = self._whole_number("round", reader.game.round, reader.design.most_periods)
        self.game = reader.game._replace(round=round).for_seat(self._seat())
        self._taken: dict[str, int] = {}  # how many seats have had a value, by its key

    def played(self) -> Round:
        """The round with all its draws and answers, and settled."""
        played, seats = Round(self.game), range(1, self.game.players + 1)
        for name in (name for name in self._draws if name in self._given):
            for seat in seats:
                if not isinstance(value := self._next(name), int | float):
                    raise InputError(f"{name} must be a number.")
                played.put(name, seat, value)
        while not played.complete:
            for question in filter(None, map(played.question, seats)):
                played.put(question.stage, question.seat, self._answer(question))
        for key, value in self._given.items():
            if key not in _WHERE and not self._taken.get(key):
                raise InputError(f"{key} is given, but in this case nobody is asked for it.")
            if isinstance(value, list | tuple) and len(value) != self._taken[key]:
                raise InputError(f"{key} lists {len(value)} values, for {self._taken[key]} seats.")
        try:
            played.settle()
        except RoundError:
            if missing := [name for name in self._draws if name not in self._given]:
                raise InputError(
                    f"The case also needs a value for {' or '.join(missing)}."
                ) from None
            raise
        return played

    def payoff(self, played: Round, is_own: bool) -> float:
        if not self._is_placed:
            role = self._roles[self.game.players]
            raise InputError(f'Say whose points are meant, by giving role = "{role}" or a seat.')
        if not is_own and self.game.players != 2:
            raise InputError("other_payoff is the partner's, so it needs groups of two.")
        return played.get("payoff", self.game.seat if is_own else 3 - self.game.seat) or 0.0

    def as_shown(self) -> dict[str, object]:
        """What is given, as participants would read it. `role` stays the reader's own."""
        shown: dict[str, object] = {}
        for key, value in self._given.items():
            if key != "role":
                items = value if isinstance(value, list | tuple) else [value]
                words = [self._word(key, item) for item in items]
                separator = "; " if any("," in word for word in words) else ", "
                is_as_given = words == [show(value)]
                shown[key] = value if is_as_given else separator.join(words)
        return shown

    @property
    def _is_placed(self) -> bool:
        is_named = "role" in self._given or "seat" in self._given
        return is_named or self._knows_role or len(set(self._roles.values())) == 1

    def _seat(self) -> int:
        seat = self._whole_number("seat", self._reader.game.seat, len(self._roles))
        if "role" not in self._given:
            return seat
        role = getattr(self._given["role"], "name", str(self._given["role"]))
        if not (seats := [each for each in self._roles if self._roles[each] == role]):
            roles = filter(None, self._roles.values())
            raise InputError(f"There is no role {role}. {nearest(role, roles)}")
        if "seat" in self._given and seat not in seats:
            raise InputError(f"Seat {seat} does not have the role {role}.")
        return seat if seat in seats else seats[0]

    def _whole_number(self, key: str, default: int, most: int) -> int:
        if (value := self._given.get(key, default)) not in range(1, max(most, default) + 1):
            raise InputError(f"{key} must be a whole number from 1 to {most}.")
        return int(value)

    def _answer(self, question: Game) -> float:
        if question.stage in (MESSAGE, BELIEF):  # they change no payoff
            return question.lowest
        keys = self._keys_for(question.seat) if question.stage == ACTION else [question.stage]
        if not (key := next((key for key in keys if key in self._given), None)):
            wanted = next(key for key in keys if key in ("own", "others", question.stage))
            example = question.labels[0] if question.labels else question.plain(question.lowest)
            raise InputError(f"The case also needs {wanted}, as in {wanted} = {example!r}.")
        value, texts = self._next(key), replace(self._reader, game=question)
        by_word = {texts.word(action): action for action in question.actions}
        by_word |= dict(zip(question.labels, question.actions, strict=False))
        number = by_word.get(value) if isinstance(value, str) else value
        if not isinstance(number, int | float) or not question.allows(number):
            possible = ", ".join(question.labels or by_word)
            limits = f"{show(question.lowest)} to {show(question.highest)}"
            raise InputError(f"{key} cannot be {value}. It can be {possible[:200] or limits}.")
        return number

    def _keys_for(self, seat: int) -> list[str]:
        role, own = self._roles[seat], self.game.seat
        if seat == own:
            return ["own", role, "team", ACTION]
        sets = ["neighbours"] if seat in self.game.neighbours else []
        sets.append("team" if role == self._roles[own] else "rivals")
        return [role, *sets, "other", "others", ACTION]

    def _next(self, key: str) -> object:
        value, place = self._given[key], self._taken.get(key, 0)
        self._taken[key] = place + 1
        if isinstance(value, list | tuple) and value:
            return list(value)[min(place, len(value) - 1)]  # `played` refuses a wrong length
        return value

    def _word(self, key: str, value: object) -> str:
        stage = key if key in self._stages else ACTION
        if isinstance(value, str):
            return names.action(value, stage)
        if key in (*_WHERE, *self._draws) or not isinstance(value, int | float):
            return show(value)
        # Seats may have different actions, so those of the seats that are meant come first.
        steps = [
            each for each in enumerate(self.game.structure.steps) if each[1].stage.name == stage
        ]
        steps.sort(key=lambda each: (self.game.seat in each[1].seats) != (key == "own"))
        asked = (at_step(self.game, index) for index, _ in steps)
        game = next((game for game in asked if game.allows(value)), None)
        return show(value) if game is None else replace(self._reader, game=game).word(value)
