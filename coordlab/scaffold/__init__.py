"""A study's folder: writing it, upgrading it, and knowing which of its files are private.

It may import `texts`, `output` and what lies below them, and nothing of `lab`.
"""

from coordlab.scaffold.new import write_study

__all__ = ["write_study"]
