"""Games whose payoffs, draws, conditions and feedback are formulas."""

from agents.formulas.building import formula_game, value_of

__all__ = ["formula_game", "value_of"]
