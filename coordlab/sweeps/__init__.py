"""Sweeps: every combination of some settings and learner parameters, in one table and a plot.

This folder may import analysis, simulation, output and the folders below them.
"""

from coordlab.sweeps.sweeping import sweep

__all__ = ["sweep"]
