"""A matrix game in words. Its actions go by the design's labels."""

from html import unescape

from coordlab.texts.game_texts import Variables
from coordlab.texts.language import Html, say
from coordlab.texts.pair_texts import PairTexts


class Texts(PairTexts):
    @property
    def role(self) -> int | None:
        return self.game.seat if self.sides_differ else None

    def rules(self) -> Variables:
        own, partner = self.choosing(), self.partner()
        action, other = own.actions()[-1], partner.actions()[0]
        points, their_points = self.points(action, other)
        example = say(
            "For example, in this table: if you choose {own} and your partner chooses {other}, "
            "you get {points} {points:point|points} and your partner gets {their_points}.",
            own=own.word(action),
            other=partner.word(other),
            points=points,
            their_points=their_points,
        )
        return {
            "symmetric": not self.sides_differ,
            "options": self._options(),
            "role_1": self.choosing(1).role_name,
            "role_2": self.choosing(2).role_name,
            "payoff_examples": Html(f"<p>{example}</p>"),
            "partners_table": partner.table(),
            "partners_payoff_table": partner.payoff_table(),
        }

    def _options(self) -> str:
        """As plain text."""
        sides = [self.choosing(seat) for seat in (1, 2)]
        lists = [", ".join(map(side.word, side.actions())) for side in sides]
        if lists[0] == lists[1]:
            return lists[0]
        each = (
            say("{options} in role {role}", options=options, role=side.role_name)
            for options, side in zip(lists, sides, strict=True)
        )
        return unescape("; ".join(each))
