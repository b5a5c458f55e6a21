"""A formula game in plain Python: who is asked, what each seat earns, and who may see what.

It follows docs/formulas.md and shares no code with the product. Numbers are exact fractions.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction

TALK = ("message", "belief")


@dataclass(frozen=True)
class Formula:
    """The text for a design file, and the same thing as a function of a `Seat`."""

    text: str
    of: Callable


@dataclass(frozen=True)
class Options:
    values: tuple  # the two ends, if any number between them can be chosen
    labels: tuple = ()
    continuous: bool = False

    def settings(self):
        if self.continuous:
            return {"lowest": self.values[0], "highest": self.values[1], "continuous": True}
        if self.labels and self.values != tuple(range(1, len(self.values) + 1)):
            return {"actions": dict(zip(self.labels, self.values, strict=True))}
        return {"actions": list(self.labels or self.values)}

    def word(self, value):
        return self.labels[self.values.index(value)] if self.labels else value


@dataclass(frozen=True)
class Stage:
    name: str
    options: Options
    who: int | str | list | None = None
    when: Formula | None = None
    in_turn: bool = False
    shown: str = "before"
    to: int | str | list | None = None

    def settings(self):
        own = {"name": self.name, "who": self.who, "when": self.when and self.when.text}
        own |= {"in_turn": self.in_turn, "shown": self.shown, "to": self.to}
        return _given(own) | ({} if self.name == "action" else self.options.settings())


@dataclass(frozen=True)
class Draw:
    name: str
    value: str
    allows: Callable  # whether a seat's value is one that the formula can give
    each: str = "group"
    every: str = "round"
    shown: str = "before"
    to: int | str | list | None = None
    decimals: int = 2

    def settings(self):
        keys = ("value", "each", "every", "shown", "to", "decimals")
        return _given({key: getattr(self, key) for key in keys})


@dataclass(frozen=True)
class Rules:
    size: int
    actions: Options
    roles: tuple = ()
    network: str | list | None = None
    parameters: dict = field(default_factory=dict)
    draws: tuple = ()
    stages: tuple = ()
    payoffs: dict = field(default_factory=dict)  # by role, or all seats' under None
    feedback: str | dict = "all"
    guessed: Callable | None = None  # the one figure of the others that the payoff uses, if any

    def settings(self):
        """The keys of a design file."""
        frame = {"game": "formula", "group_size": self.size, "network": self.network}
        frame |= {"seats": list(self.roles) or None, "parameters": self.parameters}
        return _given(frame) | self.actions.settings() | self.block_settings()

    def block_settings(self):
        """The keys with which a block changes to these rules, from others for the same seats."""
        payoffs, feedback = _texts(self.payoffs), self.feedback
        return {
            "payoff": payoffs.get(None, payoffs),
            "feedback": _texts(feedback) if isinstance(feedback, dict) else feedback,
            "draws": {draw.name: draw.settings() for draw in self.draws},
            "stages": [stage.settings() for stage in self.stages],
        }

    @property
    def seats(self):
        return range(1, self.size + 1)

    @property
    def columns(self):
        return list(dict.fromkeys(each.name for each in (*self.draws, *self.stages)))

    def role(self, seat):
        return self.roles[seat - 1] if self.roles else None

    def named(self, who):
        """The seats that a `who` or a `to` names."""
        listed = who if isinstance(who, list) else [who]
        return [s for s in self.seats if who is None or s in listed or self.role(s) in listed]

    def neighbours(self, seat):
        if self.network == "ring":
            return sorted({(seat - 2) % self.size + 1, seat % self.size + 1})
        if self.network == "star":
            return [1] if seat > 1 else list(self.seats[1:])
        return self.network[seat - 1] if self.network else []

    def members(self, among, seat):
        """The seats of a set such as `others`, as this seat means it."""
        team = [each for each in self.seats if self.role(each) == self.role(seat)]
        return {
            "group": list(self.seats),
            "others": [each for each in self.seats if each != seat],
            "neighbours": self.neighbours(seat),
            "team": team,
            "rivals": [each for each in self.seats if each not in team],
        }.get(among, self.named(among))

    def stage_of(self, name, seat):
        """The stage of this name that may ask this seat."""
        return next((s for s in self.stages if s.name == name and seat in self.named(s.who)), None)

    def turn(self, name, seat):
        """When a seat is asked. Seats that choose at once have the same turn."""
        stage = self.stage_of(name, seat)
        return self.stages.index(stage), seat if stage.in_turn else 0

    def sees(self, viewer, name, seat, asked=None):
        """Whether a seat's number is shown when the viewer is `asked` a stage, or in the end."""
        for draw in (draw for draw in self.draws if draw.name == name):
            in_time = draw.shown == "before" or (draw.shown == "after" and not asked)
            return in_time and viewer == seat and viewer in self.named(draw.to)
        stage = self.stage_of(name, seat)
        if not stage or asked in TALK:
            return False
        if asked and self.turn(name, seat) >= self.turn(asked, viewer):
            return False
        if viewer == seat:
            return True
        if stage.shown == "never" or not self._is_told(viewer, stage, seat):
            return False
        if asked or name != self.stages[-1].name:
            return stage.shown == "before" or not asked
        # The last stage goes by the feedback, but what was shown to a later mover stays known.
        moves_later = self.stage_of(name, viewer) and self.sees(viewer, name, seat, asked=name)
        fed_back = self.neighbours(viewer) if self.feedback == "neighbours" else []
        return bool(moves_later) or self.feedback == "all" or seat in fed_back

    def _is_told(self, viewer, stage, seat):
        if stage.to in ("team", "neighbours"):
            return seat in self.members(stage.to, viewer)
        return viewer in self.named(stage.to)


@dataclass(frozen=True)
class Played:
    """One group's round. `values` has each draw and answer, by name and then by seat."""

    rules: Rules
    values: dict
    round: int = 1

    @classmethod
    def from_rows(cls, rules, rows):
        """From a group's rows in the decisions table."""
        values = {
            name: {int(row["seat"]): exact(row[name]) for row in rows if row.get(name, "") != ""}
            for name in (*rules.columns, *TALK)
        }
        return cls(rules, values, int(rows[0]["round"]))

    def get(self, name, seat):
        return self.values.get(name, {}).get(seat)

    def with_answer(self, name, seat, answer):
        return replace(self, values=self.values | {name: self.values[name] | {seat: answer}})

    def is_asked(self, name, seat):
        stage = self.rules.stage_of(name, seat)
        return bool(stage and (not stage.when or stage.when.of(Seat(self, seat))))

    def questions(self, seat):
        """The names of the stages that ask this seat, in order."""
        rules = self.rules
        own = (stage.name for stage in rules.stages if rules.stage_of(stage.name, seat) is stage)
        return [name for name in own if self.is_asked(name, seat)]

    def payoff(self, seat):
        payoffs = self.rules.payoffs
        return payoffs.get(self.rules.role(seat), payoffs.get(None)).of(Seat(self, seat))

    def results(self, seat):
        feedback = self.rules.feedback if isinstance(self.rules.feedback, dict) else {}
        return {label: formula.of(Seat(self, seat)) for label, formula in feedback.items()}

    def shown(self, viewer, asked=None):
        """The draws and answers that a seat may see at a question or in the end."""
        return {
            (name, seat): value
            for name in self.rules.columns
            for seat, value in self.values[name].items()
            if self.rules.sees(viewer, name, seat, asked)
        }

    def shown_while_waiting(self, viewer):
        """The most that a seat may see before the round is over."""
        rules, early = (
            self.rules,
            [each.name for each in self.rules.draws if each.shown == "before"],
        )
        known = {
            key: v for name in self.questions(viewer) for key, v in self.shown(viewer, name).items()
        }
        for (name, seat), value in self.shown(viewer).items():
            stage = rules.stage_of(name, seat)
            if name in early or (stage and (seat == viewer or self._is_early(stage))):
                known[name, seat] = value
        return known

    def _is_early(self, stage):
        return stage.shown == "before" and stage.name != self.rules.stages[-1].name

    def view(self, viewer, asked=None):
        """All that a seat may know of the round, at a question or in the end."""
        known = self.shown(viewer, asked) | {"guess": self.get("belief", viewer)}
        if asked != "message":
            known["messages"] = self.values["message"]
        if not asked and self.rules.feedback != "none":
            known |= {"points": self.payoff(viewer), "results": self.results(viewer)}
        return known


@dataclass(frozen=True)
class Seat:
    """What the names in a formula mean for one seat."""

    played: Played
    number: int

    @property
    def own(self):
        return self.played.get("action", self.number)

    @property
    def round(self):
        return self.played.round

    def parameter(self, name):
        return self.played.rules.parameters[name]

    def value(self, name):
        """A draw, or a stage: the answer of the one seat that it asks, or else this seat's."""
        rules = self.played.rules
        asked = [seat for seat in rules.seats if rules.stage_of(name, seat)]
        return self.played.get(name, asked[0] if len(asked) == 1 else self.number)

    def answers(self, among, name="action"):
        given = (self.played.get(name, s) for s in self.played.rules.members(among, self.number))
        return [answer for answer in given if answer is not None]


def exact(number):
    return Fraction(str(number))


def _given(settings):
    return {key: value for key, value in settings.items() if value is not None}


def _texts(formulas):
    return {key: formula.text for key, formula in formulas.items()}
