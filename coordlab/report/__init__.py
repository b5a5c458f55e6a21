"""The report: one page for a co-author, with every table and figure also as a file.

This folder may import analysis, reading, theory, output and the folders below them.
"""

from coordlab.report.writing import write_report

__all__ = ["write_report"]
