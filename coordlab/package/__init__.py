"""The replication package that a journal asks for: data, materials, code and results.

It may import `planning`, `scaffold` and what lies below them, and nothing of `lab`.
"""

from coordlab.package.writing import write_package

__all__ = ["write_package"]
