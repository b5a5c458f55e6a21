"""What one person's instructions promised. A term is None if they did not state it."""

import math
from fractions import Fraction

from tests.promises.pages import stated


class Terms:
    def __init__(self, text):
        self.text = text
        self.choice_seconds = stated(text, "You have # seconds for each choice")
        self.block_page_seconds = stated(text, "about it. You have # seconds to read that page")
        self.new_rules_seconds = stated(text, "If the rules change, you have # seconds")
        self.reading_seconds = stated(
            text.replace("wait for you up", "wait up"), "other page, the others wait up to # second"
        )
        self.people_to_start = stated(text, "you wait until # people are ready, yourself included")
        self.lobby_seconds = stated(text, "You wait for at most # seconds")
        self.waiting_pay = stated(text, "with the waiting page open, you earn # a minute") or 0
        self.points_per_unit = stated(text, "# points are worth") or 1
        self.lost_round_points = stated(text, "every other member gets # point")
        self.further_rounds = stated(text, "by their average number, which is #")
        self.fee = stated(text, "You receive # for coming") or 0
        self.agents_stand_in = "an agent chooses for you" in text
        self.draws = next(
            (unit for unit in ("round", "block") if f"One {unit} is drawn" in text), None
        )

    def says(self, words):
        return words in self.text

    def place(self, block, round):
        """The exports' block and round. Where pages name no block, rounds are numbered through."""
        per_block = stated(self.text, "blocks of # round")
        if block or not per_block:
            return block or 1, round
        return (round - 1) // int(per_block) + 1, (round - 1) % int(per_block) + 1

    def place_of(self, page):
        return self.place(page.block, page.round)

    def sure_rounds(self, block):
        """The rounds that a block has before chance decides whether it goes on."""
        own = stated(self.text, f"Block {block} has at least # round")
        return own or stated(self.text, "at least # round")

    def seconds_for(self, page):
        """The time limit that the instructions state for this page."""
        if page.name == "NewRules":
            is_shuffled = self.says("an order that is drawn at random")
            has_rules = "with new rules" in page.text or (is_shuffled and "its rules" in page.text)
            return (has_rules and self.new_rules_seconds) or self.block_page_seconds
        if page.field or page.name in ("Outcome", "RoundsLost"):
            return self.choice_seconds
        return self.reading_seconds

    def money(self, points):
        amount = Fraction(max(points, 0)) / self.points_per_unit
        return self._rounded(amount, "points earn is rounded up to a multiple of #")

    def money_for_waiting(self, seconds):
        amount = Fraction(self.waiting_pay * seconds, 60)
        return amount and self._rounded(amount, "by the second, and rounded up to a multiple of #")

    def _rounded(self, amount, sentence):
        unit = stated(self.text, sentence)
        return math.ceil(amount / unit) * unit
