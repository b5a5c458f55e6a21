"""Games and the learners that play them. Nothing here knows of oTree, files or the command line."""

from agents.agent import Agent, Turn
from agents.games import Game
from agents.learner import Learner, LearnerError
from agents.registry import LEARNERS, learner_for

__all__ = ["LEARNERS", "Agent", "Game", "Learner", "LearnerError", "Turn", "learner_for"]
