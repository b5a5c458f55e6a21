"""A matrix game in words. Its actions go by the design's labels."""

from coordlab.texts.game_texts import Variables
from coordlab.texts.language import say
from coordlab.texts.pair_texts import PairTexts


class Texts(PairTexts):
    names_actions = True

    @property
    def role(self) -> int | None:
        return None if self.game.symmetric else self.game.seat

    def word(self, action: float) -> str:
        return self.block.design.labels[int(action) - 1]

    def prompt(self) -> str:
        return say("Make your choice")

    def refusal(self) -> str:
        return say("Please choose one of the options.")

    def rules(self) -> Variables:
        first, *_, last = self.actions()
        return {
            "options": ", ".join(map(self.word, self.actions())),
            "own": self.word(last),
            "other": self.word(first),
            "example_points": self.points(last, first),
            "partners_table": self.partner().table(),
        }
