"""The battle of the sexes in words. Its two actions are shown as colours."""

from html import escape
from typing import Self

from agents.forms.battles import favourite
from coordlab.design import Block, Design
from coordlab.texts.game_texts import Variables
from coordlab.texts.language import say
from coordlab.texts.pair_texts import PairTexts


class Texts(PairTexts):
    choice_template = "battle_of_sexes/choice.html"

    @classmethod
    def example(cls, design: Design, block: Block) -> Self:
        """The game from the seat that prefers the first choice in the table."""
        texts = cls(design, block.game)
        return texts if favourite(texts.game, 1) == texts.marks()[0] else texts.partner()

    @property
    def names_actions(self) -> bool:
        return bool(self.game.levels)

    def rules(self) -> Variables:
        return dict(self.game.parameters)

    def actions(self) -> list[float]:
        """Red comes first. It stands for action 1 in half of the pairs, and for 2 in the others.

        Where pairs change each round or people keep their side, all pairs have the same colours,
        so that a person's favourite colour follows from their side.
        """
        pair = 0 if self.game.rematched or self.design.roles == "fixed" else self.group
        return self.game.actions[:: -1 if ((self.design.seed or 0) + pair) % 2 else 1]

    def colour(self, action: float) -> str:
        return "red" if action == self.actions()[0] else "green"

    def word(self, action: float) -> str:
        if not self.game.levels:
            return super().word(action)
        return say("Red") if self.colour(action) == "red" else say("Green")

    def label(self, action: float) -> str:
        if not self.game.levels:
            return super().label(action)
        return f'<span class="colour {self.colour(action)}">{self.word(action)}</span>'

    def keys(self) -> list[str]:
        initials = [self.word(action)[0].upper() for action in self.actions()]
        return initials if len(set(initials)) == 2 else ["F", "J"]

    def control(self, name: str, prompt: str, previewed: bool = False) -> Variables:
        buttons = [
            (action, self.colour(action), self.word(action), escape(key))
            for action, key in zip(self.actions(), self.keys(), strict=False)
        ]
        return super().control(name, prompt, previewed) | {"buttons": buttons}

    def prompt(self) -> str:
        if not self.game.levels:
            return super().prompt()
        return say("Choose a colour: click, tap or press its key")

    def refusal(self) -> str:
        return (
            say("Please choose one of the two colours.") if self.game.levels else super().refusal()
        )
