"""From a session config, as changed on oTree's "create session" page, to a checked design."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from coordlab.design import DEFAULT_AGENT, Design
from coordlab.design_files import load_design
from coordlab.errors import InputError
from coordlab.learners import resolve_learner
from coordlab.matching import draw_seed

# oTree fixes an app's rounds when it starts, so each app has this many and skips the unused ones.
MAX_ROUNDS = 100

_OTREE_KEYS = {
    "app_sequence", "display_name", "doc", "mturk_hit_settings", "name", "num_demo_participants",
    "real_world_currency_per_point", "use_browser_bots",
}  # fmt: skip


def live_design(config: Mapping[str, Any], participants: int, currency_places: int = 2) -> Design:
    """The design of a new session, with its seed drawn and its learners named in full."""
    settings = {key: value for key, value in config.items() if key not in _OTREE_KEYS}
    (preset,) = settings.pop("preset")
    if config.get("real_world_currency_per_point", 1) != 1:
        raise InputError("real_world_currency_per_point is not used. Set points_per_unit instead.")
    if str(given := settings.pop("participants", participants)) != str(participants):
        raise InputError(
            f"participants = {given}, but the session is to have {participants}. "
            "Leave participants out, and give the number of participants alone."
        )
    settings["participation_fee"] = Decimal(settings["participation_fee"])
    design = load_design(preset, participants=participants, **settings)
    if design.periods > MAX_ROUNDS:
        blocks = min(design.blocks, MAX_ROUNDS)
        raise InputError(
            f"blocks = {design.blocks} of rounds = {design.rounds} make {design.periods} rounds, "
            f"and a live session has at most {MAX_ROUNDS}. "
            f"Try blocks = {blocks} and rounds = {MAX_ROUNDS // blocks}."
        )
    if design.cash_unit % Decimal(10) ** -currency_places:
        raise InputError(f"cash_unit = {design.cash_unit} is not money here. Try cash_unit = 1.")
    agent = resolve_learner(design.agent, design).label
    return load_design(
        design,
        seed=draw_seed() if design.seed is None else design.seed,
        agent=agent,
        bot=resolve_learner(design.bot or _usual_bot(design, agent), design).label,
    )


def _usual_bot(design: Design, agent: str) -> str:
    """The agent, if one was chosen, or else the learner of the game's own paper."""
    if agent != DEFAULT_AGENT:
        return agent
    return "hmm_em_max" if design.game == "battle_of_sexes" and not design.continuous else "pattern"
