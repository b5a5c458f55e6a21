"""What game theory predicts for one round of a game: equilibria, and the choice among them.

This folder reads no data and draws nothing. It may import agents.
"""

from coordlab.theory.logit import LogitFit, fit_logit
from coordlab.theory.solutions import Equilibrium, Solution, solve
from coordlab.theory.strategic_form import NoTheoryError

__all__ = ["Equilibrium", "LogitFit", "NoTheoryError", "Solution", "fit_logit", "solve"]
