"""What a study compares: two costs within its sessions, or two designs between sessions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from coordlab.design import Design
from coordlab.design_files import load_design, spell
from coordlab.errors import InputError


@dataclass(frozen=True)
class Comparison:
    designs: tuple[Design, ...]  # one, or one for each treatment
    treatments: tuple[str, str]  # the difference is the second less the first
    made_up: bool = False  # the design held no comparison, and none was asked for

    @property
    def between_sessions(self) -> bool:
        return len(self.designs) == 2


def cost_label(cost: float) -> str:
    return f"cost {spell(float(cost))}"


def comparison_for(
    design: Design,
    costs: str | Sequence[float] | None = None,
    versus: Mapping[str, Any] | None = None,
) -> Comparison:
    """The comparison asked for; by default the two lowest costs, or else a second treatment."""
    own = sorted(set(design.costs)) if design.game == "min_effort" else []
    if costs is not None and versus:
        raise InputError("Give either two costs to compare or a second treatment, not both.")
    if versus:
        return _between(design, versus)
    if costs is None and len(own) < 2:
        return replace(_between(design, _second_treatment(design)), made_up=True)
    if len(own) < 2:
        raise InputError(
            "This design has no two costs to compare. To compare it with another design, give "
            "what differs, as in --versus rounds=20."
        )
    chosen = own[:2] if costs is None else load_design(design, costs=costs).costs
    if len(chosen) != 2 or len(set(chosen) & set(own)) != 2:
        raise InputError(
            f"costs = {spell(tuple(chosen), ',')} should be two of the design's costs "
            f"({spell(tuple(own), ', ')}). To compare with another design, give its settings, "
            "as in --versus costs=0.75."
        )
    return Comparison((design,), (cost_label(chosen[0]), cost_label(chosen[1])))


def _second_treatment(design: Design) -> dict[str, float]:
    """A plain change of incentive. For goeree_holt, it is that study's other treatment."""
    if design.game == "min_effort":
        cost, half = design.costs[0], design.benefit / 2
        return {"costs": round(cost + half if cost < half else cost / 2, 9)}
    if design.continuous:
        return {"b": design.b / 2 or 0.5}
    return {"high": round(2 * design.high - design.miss, 9)}


def _between(design: Design, versus: Mapping[str, Any]) -> Comparison:
    other = load_design(design, **versus)
    if other.seed != design.seed:
        raise InputError("A seed is no treatment. Give it with --seed.")
    changed = [key for key, value in design if value != getattr(other, key)]
    first, second = (
        " ".join(f"{key}={spell(getattr(side, key), ',')}" for key in changed)
        for side in (design, other)
    )
    return Comparison((design, other), (first or "the design", second or "the same design"))
