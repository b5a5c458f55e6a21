"""A study's folder: writing it, upgrading it, and knowing which of its files are private."""

from coordlab.scaffold.new import write_study

__all__ = ["write_study"]
