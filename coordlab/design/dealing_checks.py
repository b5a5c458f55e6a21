"""Refuses a design whose matching groups cannot start apart, or be dealt their treatments."""

import math

from coordlab.design import Design
from coordlab.errors import InputError

# People meet these before they are dealt a treatment, or all treatments share them.
_OF_THE_SESSION = (
    "participants", "agent_seats", "start", "lobby_seconds", "participation_fee", "waiting_pay",
    "completion_url", "declined_url",
)  # fmt: skip


def check_treatments(design: Design) -> None:
    """Treatments that are dealt within a session must all fit into it."""
    if design.assign == "session":
        return
    arms = list(design.arms.values())
    for key in _OF_THE_SESSION:
        if len({getattr(arm, key) for arm in arms}) > 1:
            raise InputError(
                f"The treatments differ in {key}, but under assign = matching_group they share a "
                f"session, which has only one. Set {key} above the treatments."
            )
    needed = sum(arm.seats_that_start_together for arm in arms)
    if arms[0].participants < needed:
        raise InputError(
            f"participants = {arms[0].participants} is too few for one matching group in each "
            f"treatment, as assign = matching_group asks. Try participants = {needed} or more."
        )


def smallest_cohort(design: Design, arm: Design) -> Design:
    """The treatment as the fewest seats play it that can be dealt to it."""
    size = arm.seats_that_start_together
    if arm.agent_seats * size % arm.participants and arm.agent_seats < arm.participants:
        step = arm.participants // math.gcd(arm.participants, size)
        raise InputError(
            f"agent_seats = {arm.agent_seats} cannot be shared evenly among matching groups of "
            f"{size}. Try agent_seats = 0, or a multiple of {step}."
        )
    if arm.start == "together":
        in_a_block = sum(each.seats_that_start_together for each in design.arms.values())
        return arm.for_seats(size * max(arm.participants // in_a_block, 1))
    if arm.draws_groups_again and not arm.matching_group and size < arm.participants:
        several = range(2 * size, arm.participants + 1, size)
        raise InputError(
            "Groups are drawn again during play, so start = when_full needs to know how many "
            "people start together and are matched among themselves. Try matching_group = "
            f"{next((n for n in several if arm.participants % n == 0), size)}."
        )
    return arm.for_seats(size)
