"""From decisions to a page for a co-author, with every table and figure as a file."""

from coordlab.report.writing import write_report

__all__ = ["write_report"]
