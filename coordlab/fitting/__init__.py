"""Fits learners to a researcher's decisions, and calibrates them on published figures.

It may import the simulator, the reader, the analysis and the report, but nothing of oTree.
"""
