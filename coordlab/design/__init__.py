"""The settings of an experiment, its blocks, and the checks that they fit together.

It may import `inputs` and `agents`.
"""

from coordlab.design.analysis import NO_ANALYSIS, Analysis
from coordlab.design.blocks import BLOCK_KEYS, BLOCK_SWITCHES, Block, settings_by_block
from coordlab.design.design import BASIC_KEYS, OPTION_KEYS, Design
from coordlab.design.settings import (
    CEILING,
    DEFAULT_AGENT,
    MAX_SEED,
    MOST_STAGES,
    Amount,
    Changes,
    setting,
)

__all__ = [
    "BASIC_KEYS",
    "BLOCK_KEYS",
    "BLOCK_SWITCHES",
    "CEILING",
    "DEFAULT_AGENT",
    "MAX_SEED",
    "MOST_STAGES",
    "NO_ANALYSIS",
    "OPTION_KEYS",
    "Amount",
    "Analysis",
    "Block",
    "Changes",
    "Design",
    "setting",
    "settings_by_block",
]
