"""The kind of game that a design file states with formulas.

Each module reads one subject's keys as users type them, and turns them into the dataclasses of
`agents.definitions`. It may import `design`, `inputs` and `agents`.
"""

from coordlab.games.formula.kind import Formula

__all__ = ["Formula"]
