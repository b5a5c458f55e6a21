"""What a study compares: two costs within its sessions, or treatments between sessions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.loading.designs import load_design, spell

# A plain change of incentive for a design that holds no comparison, by the setting that it changes.
# For goeree_holt, it gives that study's other treatment.
_SECOND_TREATMENTS: dict[str, Callable[[Any], float]] = {
    "costs": lambda design: (
        design.costs[0] + design.benefit / 2
        if design.costs[0] < design.benefit / 2
        else design.costs[0] / 2
    ),
    "b": lambda design: design.b / 2 or 0.5,
    "high": lambda design: 2 * design.high - design.miss,
}


@dataclass(frozen=True)
class Comparison:
    """Each later treatment is set against the first, and a difference is the later less that."""

    designs: tuple[Design, ...]  # one for each treatment, or the one in which costs are dealt
    treatments: tuple[str, ...]
    costs: tuple[float, ...] = ()  # the two that are compared within sessions
    made_up: bool = False  # the design held no comparison, and none was asked for

    @property
    def between_sessions(self) -> bool:
        return not self.costs

    @property
    def identical(self) -> bool:
        """Whether the second treatment is a mere copy of the first."""
        return self.between_sessions and self.made_up and self.designs[0] == self.designs[1]


def cost_label(cost: float) -> str:
    return f"cost {spell(float(cost))}"


def comparison_for(
    design: Design,
    costs: str | Sequence[float] | None = None,
    versus: Mapping[str, Any] | None = None,
) -> Comparison:
    """The one asked for; or else the design's treatments, its two lowest costs, or one made up."""
    if costs is not None and versus:
        raise InputError("Give either two costs to compare or a second treatment, not both.")
    if len(arms := design.arms) > 1:
        if costs is not None or versus:
            raise InputError(
                f"This design compares its own treatments ({', '.join(arms)}). For another "
                f"comparison, pick one of them, as in --set treatment={next(iter(arms))}."
            )
        return Comparison(tuple(arms.values()), tuple(arms))
    design = design.arm()
    if versus:
        return _between(design, versus)
    dealt = sorted(
        {cost for block in design.each_block if len(set(block.costs)) > 1 for cost in block.costs}
    )
    if dealt:
        return _within(design, dealt, costs)
    if costs is not None:
        raise InputError(
            "This design has no two costs to compare. To compare it with another design, give "
            "what differs, as in --versus rounds=20."
        )
    return replace(_between(design, _second_treatment(design)), made_up=True)


def _within(design: Design, dealt: list[float], costs: str | Sequence[float] | None) -> Comparison:
    chosen = dealt[:2] if costs is None else _as_costs(design, costs)
    if len(chosen) != 2 or len(set(chosen) & set(dealt)) != 2:
        raise InputError(
            f"costs = {spell(tuple(chosen), ',')} should be two of the design's costs "
            f"({spell(tuple(dealt), ', ')}). To compare with another design, give its settings, "
            "as in --versus costs=0.75."
        )
    return Comparison((design,), tuple(map(cost_label, chosen)), tuple(chosen))


def _as_costs(design: Design, costs: str | Sequence[float]) -> Sequence[float]:
    return load_design(design.each_block[-1].design, costs=costs).each_block[0].costs


def _second_treatment(design: Design) -> dict[str, float]:
    blocks = design.blocks if isinstance(design.blocks, tuple) else ()
    for key, changed in _SECOND_TREATMENTS.items():
        if key in design.payoff_keys and not any(key in block for block in blocks):
            return {key: round(changed(design), 9)}
    return {}


def _between(design: Design, versus: Mapping[str, Any]) -> Comparison:
    other = load_design(design, **versus)
    if other.seed != design.seed:
        raise InputError("A seed is no treatment. Give it with --seed.")
    if other.game != design.game or other.treatments:
        raise InputError("--versus changes settings of one game, as in --versus rounds=20.")
    changed = [key for key, value in design if value != getattr(other, key)]
    first, second = (
        " ".join(f"{key}={spell(getattr(side, key), ',')}" for key in changed)
        for side in (design, other)
    )
    return Comparison((design, other), (first or "this design", second or "a copy of it"))
