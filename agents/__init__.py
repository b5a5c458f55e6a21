"""Games as payoffs, draws and stages, and the learners that play them.

It may import numpy and numba, and nothing from coordlab or oTree.
"""

from agents.agent import Agent
from agents.games import Game
from agents.learner import Learner, LearnerError
from agents.registry import LEARNERS, learner_for

__all__ = ["LEARNERS", "Agent", "Game", "Learner", "LearnerError", "learner_for"]
