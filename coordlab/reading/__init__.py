"""Reads tables as people save them, checks them, and returns one clean decisions table.

It may import the designs, their loading, `coordlab.play` and `coordlab.inputs`, but no analysis.
"""

from coordlab.reading.cells import read_table
from coordlab.reading.decisions import Reading, read_decisions
from coordlab.reading.numbers import numbers

__all__ = ["Reading", "numbers", "read_decisions", "read_table"]
