"""Whole sessions of agents, without oTree: one design, or a sweep over many."""

from coordlab.simulation.request import prepare
from coordlab.simulation.runs import Simulation
from coordlab.simulation.single import simulate, simulate_to_file

__all__ = ["Simulation", "prepare", "simulate", "simulate_to_file"]
