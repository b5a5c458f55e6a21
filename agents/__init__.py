"""The payoffs of each family of game, and the learners that play them.

It may import numpy and numba, and nothing from coordlab or oTree.
"""

from agents.agent import Agent, Turn
from agents.games import Game
from agents.learner import Learner, LearnerError
from agents.registry import LEARNERS, learner_for

__all__ = ["LEARNERS", "Agent", "Game", "Learner", "LearnerError", "Turn", "learner_for"]
