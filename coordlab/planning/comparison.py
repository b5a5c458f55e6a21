"""What a study compares: two costs, treatments between or within its sessions, or nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.loading.designs import load_design, spell


@dataclass(frozen=True)
class Comparison:
    """Each later treatment is compared with the first: a difference is later minus first."""

    designs: tuple[Design, ...]  # one for each treatment, or the one in which costs are dealt
    treatments: tuple[str, ...]
    costs: tuple[float, ...] = ()  # the two that are compared within sessions

    @property
    def of_treatments(self) -> bool:
        """Whether each side has a design of its own. Otherwise two costs are compared."""
        return not self.costs

    @property
    def shares_sessions(self) -> bool:
        """Whether treatments are dealt within sessions. Those of --versus may not fit in one."""
        seats = {(design.assign, design.start, design.participants) for design in self.designs}
        needed = sum(design.seats_that_start_together for design in self.designs)
        first = self.designs[0]
        is_dealt = first.assign == "matching_group" and len(self.designs) > 1
        return is_dealt and len(seats) == 1 and needed <= first.participants

    @property
    def sides_by_session(self) -> list[list[int]]:
        """For each kind of session that the study runs in turn, the places of its designs."""
        sides = list(range(len(self.designs)))
        return [sides] if self.shares_sessions else [[side] for side in sides]

    @property
    def kinds_of_session(self) -> int:
        return len(self.sides_by_session)

    @property
    def single(self) -> bool:
        """Whether there is one treatment, and so nothing to compare."""
        return len(self.treatments) == 1

    @property
    def copied(self) -> bool:
        """Whether a copy of the design stands for a second treatment that is yet to be written."""
        return len(self.designs) == 2 and self.designs[0] == self.designs[1]

    def design_of(self, treatment: str) -> Design:
        return self.designs[self.treatments.index(treatment) if self.of_treatments else 0]


def cost_label(cost: float) -> str:
    return f"cost {spell(float(cost))}"


def comparison_for(
    design: Design,
    costs: str | Sequence[float] | None = None,
    versus: Mapping[str, object] | None = None,
    needs_two: bool = False,
) -> Comparison:
    """The comparison that is asked for, or else the design's treatments or its two lowest costs.

    A design with neither is described alone or, with `needs_two`, compared with a copy of itself.
    """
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
    if needs_two:
        return _between(design, {})
    return Comparison((design,), (design.treatment or "this design",))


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


def _between(design: Design, versus: Mapping[str, object]) -> Comparison:
    other = load_design(design, **versus)
    if other.seed != design.seed:
        raise InputError("A seed is not a treatment. Give it with --seed.")
    if other.game != design.game or other.treatments:
        raise InputError("--versus changes settings of one game, as in --versus rounds=20.")
    keys = dict.fromkeys((*design.setting_keys, *other.setting_keys))
    changed = [key for key in keys if getattr(design, key, None) != getattr(other, key, None)]
    # A table such as `parameters` is left out where one of its own entries is named.
    changed = [key for key in changed if not any(each.startswith(f"{key}.") for each in changed)]
    first, second = (
        " ".join(f"{key}={spell(getattr(side, key, None), ',')}" for key in changed)
        for side in (design, other)
    )
    return Comparison((design, other), (first or "this design", second or "a second treatment"))
