"""Who depends on each group. A group's clocks run only while one of those people is connected."""

from coordlab.engine.play import Play
from coordlab.engine.seats import NEVER, Seat
from coordlab.play.seating import GroupKey


def gathered(play: Play, around: Seat | None = None) -> dict[GroupKey, list[Seat]]:
    """The seats that have reached each unsettled group. With `around`, only that seat's mates."""
    groups: dict[GroupKey, list[Seat]] = {}
    mates = play.group_mates(around) if around and play.group_of(around) else []
    for seat in sorted(mates, key=lambda mate: mate.number) if around else play.seats.values():
        if key := play.group_of(seat):
            groups.setdefault(key, []).append(seat)
    return groups


def matching_groups_to_draw(play: Play) -> list[list[Seat]]:
    """Without agents to stand in, groups are drawn as play goes on, among those still there."""
    if not play.started or play.agents_stand_in:
        return []
    return [[play.seats[number] for number in seats] for seats in play.board.matching_groups]


def watched_at(play: Play) -> dict[GroupKey, float]:
    """For each group that is playing, when someone who depends on it was last heard from."""
    groups, watched = gathered(play), {}
    for key, seats in groups.items():
        heard = (max(s.heard_at, s.awaited_at) for s in seats if play.group_waits_for(s))
        watched[key] = max(heard, default=NEVER)
    # Those who wait for a draw depend on their whole matching group.
    for seats in matching_groups_to_draw(play):
        idle = [s for s in seats if not play.group_of(s) and not play.done(s) and s.expected]
        for key in filter(None, map(play.group_of, seats if idle else ())):
            watched[key] = max(watched[key], *(seat.heard_at for seat in idle))
    # A group depends on the earlier groups of those members who are yet to join it.
    for key in sorted(watched, reverse=True):
        for earlier in filter(None, map(play.group_of, play.group_mates(groups[key][0]))):
            watched[earlier] = max(watched[earlier], watched[key])
    return watched
