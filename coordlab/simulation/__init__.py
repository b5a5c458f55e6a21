"""Plays whole sessions of one design with learners in every seat, without oTree.

It may import `engine` and the folders below it, and never `analysis` or oTree.
"""

from coordlab.simulation.request import prepare
from coordlab.simulation.runs import Simulation
from coordlab.simulation.single import simulate, simulate_to_file

__all__ = ["Simulation", "prepare", "simulate", "simulate_to_file"]
