"""TEMPORARY: the earlier name, until plan has switched."""

from coordlab.analysis.tied_ranks import rank_sum  # noqa: F401
