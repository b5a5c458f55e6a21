"""The battle of the sexes: Andalman and Kemp's two moves, or Myung and Romero's continuum."""

from agents import forms
from agents.definitions import Definition
from coordlab.design import Amount, Design, setting


class BattleOfSexes(Design):
    game: str = "battle_of_sexes"
    high: Amount = setting(2.0, "Points for meeting at one's own favourite")
    low: Amount = setting(1.0, "Points for meeting at the partner's favourite")
    miss: Amount = setting(0.0, "Points for not meeting")
    b: float = setting(0.5, "Asymmetry of the continuous battle of the sexes", ge=0, le=1)

    bots = ("hmm_em_max", "pattern")
    seats_by_number = True

    def lower(self) -> Definition:
        if not self.continuous:
            return forms.battle(high=self.high, low=self.low, miss=self.miss)
        b = self.b
        return forms.battle(high=(1 + b) ** 2, low=(1 - b) ** 2, miss=b * b - 1, continuous=True)

    @property
    def payoff_keys(self) -> tuple[str, ...]:
        return ("b",) if self.continuous else ("high", "low", "miss")
