"""Settings that learners cannot respond to, so that no command ignores one without saying so."""

from collections.abc import Iterable, Iterator, Sequence

from coordlab.design import Design
from coordlab.loading.designs import MONEY_KEYS
from coordlab.loading.learners import is_model, kinds_in

_NO_CLOCKS = "a simulation has no clocks"
_NO_PAGES = "a simulation shows no pages"
_NO_MONEY = "learners respond to each round's points, and not to money"
_NOBODY_ABSENT = "nobody is absent in a simulation"

# Each setting that cannot change the choices of learners, with the reason.
UNUSED = {
    **{key: _NO_CLOCKS for key in Design.model_fields if key.endswith("_seconds")},
    **dict.fromkeys(("completion_url", "declined_url", "wording"), _NO_PAGES),
    **dict.fromkeys(("pay", *MONEY_KEYS), _NO_MONEY),
    **dict.fromkeys(("absent", "lost_round_points"), _NOBODY_ABSENT),
    "history": "a learner remembers past rounds whether or not they are shown",
    "belief_prize": "a learner guesses in the same way for any prize",
}

CHAT = "Only language models chat. Other learners play a round with chat as if it were silent."


def has_chat(design: Design) -> bool:
    return any("chat" in block.stages for arm in design.arms.values() for block in arm.each_block)


def has_stand_ins(design: Design) -> bool:
    """Whether some treatment seats agents among people, so that people need their own learner."""
    arms = [design.arm(name) for name in design.treatments] or [design]
    return any(0 < arm.agent_seats < arm.participants for arm in arms)


def notes_on_simulation(
    design: Design, changed: Iterable[str], agents: Sequence[str], runs: int
) -> Iterator[str]:
    """What a simulation will leave out. `changed` are the settings that the user typed."""
    arms, changed = list(design.arms.values()), set(changed)
    mixed = has_stand_ins(design)
    # A language model reads the instructions, which state these settings.
    if not any(map(is_model, [*agents, *kinds_in(design.agent)])):
        for key in sorted(changed & UNUSED.keys()):
            yield f"{key} changes no choice, because {UNUSED[key]}."
        if has_chat(design):
            yield CHAT
    if "agent_placement" in changed and not mixed:
        yield "agent_placement changes nothing, unless agent_seats gives some seats to agents."
    if "bot" in changed and (agents or not mixed):
        yield "bot does not play here. Name a learner with --agent."
    if agents and not mixed and ("agent" in changed or len({arm.agent for arm in arms}) > 1):
        yield "--agent plays every seat, in place of the design's agent."
    if runs < len(arms) and design.assign == "session":
        yield (
            f"Each run plays one treatment, so {', '.join(list(design.arms)[runs:])} will not be "
            f"played. To play them all, give --runs {len(arms)} or more."
        )
