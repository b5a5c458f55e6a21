"""Tables as people save them, checked and turned into one clean decisions table."""

from coordlab.reading.cells import read_table
from coordlab.reading.decisions import Reading, read_decisions
from coordlab.reading.numbers import numbers

__all__ = ["Reading", "numbers", "read_decisions", "read_table"]
