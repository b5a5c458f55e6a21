"""Every simulation of Myung and Romero 2010 and Andalman and Kemp 2004, with verdicts.

Each study is a function from a `Bench` to `Findings`. `testbed` runs them and `report` shows them.
This folder may import analysis, simulation, output and the folders below them.
"""
