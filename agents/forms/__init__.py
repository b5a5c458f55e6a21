"""Three games with payoffs of their own, on which a researcher's kind of game may build."""

from agents.definitions import GameError
from agents.forms.battles import battle
from agents.forms.matrices import matrix
from agents.forms.order_statistics import order_statistic

__all__ = ["GameError", "battle", "matrix", "order_statistic"]
