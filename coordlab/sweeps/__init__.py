"""Sweeps: every combination of some settings and learner parameters, in one table and a plot."""

from coordlab.sweeps.sweeping import sweep

__all__ = ["sweep"]
