"""Which rounds count for each participant's money, where one round or block is drawn."""

from collections.abc import Mapping

from agents.randomness import PAYMENT, derive
from coordlab.play.schedule import Schedule

# A block's number and a round in it. The round is None where the whole block is paid.
Drawn = tuple[int, int | None]

_FOR_EVERYONE = 0  # in place of a participant's number


class PayDraws:
    """The schedule's draw holds for everyone, except those who have a draw of their own.

    A participant's own draw never changes, because they may have been shown what it pays.
    """

    def __init__(self, schedules: Mapping[int, Schedule]) -> None:
        self._schedules = schedules  # by participant
        self.own: dict[int, Drawn] = {}  # by participant

    def drawn(self, number: int) -> Drawn | None:
        """None if the design pays every round."""
        return self.own.get(number, self._schedules[number].drawn)

    def paid(self, number: int) -> list[bool]:
        """For each period, whether it counts for the participant's money."""
        if number not in self.own:
            return self._schedules[number].paid
        block, round = self.own[number]
        periods = self._schedules[number].periods
        return [each.block.number == block and round in (None, each.round) for each in periods]

    def draw_apart(self, number: int) -> None:
        """Draw for someone whose play ends early, so that their pay tells nothing to the others.

        It is among all rounds, played or not. Otherwise it would pay to stop after a good round.
        """
        schedule = self._schedules[number]
        if schedule.drawn and number not in self.own:
            self.own[number] = _by_lot(schedule, _choices(schedule, len(schedule.periods)), number)

    def draw_among_first(self, number: int, periods: int) -> None:
        """Play was ended early, so the draw must fall on one of the participant's first periods.

        Everyone goes by the same lots, so people who played the same rounds get the same draw.
        """
        schedule = self._schedules[number]
        choices = _choices(schedule, periods) if schedule.drawn else []
        if choices and number not in self.own and schedule.drawn not in choices:
            self.own[number] = _by_lot(schedule, choices, _FOR_EVERYONE)


def _choices(schedule: Schedule, periods: int) -> list[Drawn]:
    played = [period for period in schedule.periods[:periods] if period.block.paid]
    if schedule.design.pay == "random_round":
        return [(period.block.number, period.round) for period in played]
    # A block that was only begun is paid if no block was finished.
    finished = [period for period in played if period.last] or played[:1]
    return [(period.block.number, None) for period in finished]


def _by_lot(schedule: Schedule, choices: list[Drawn], number: int) -> Drawn:
    seed, run = schedule.seed, schedule.run
    return min(
        choices, key=lambda drawn: derive(seed, run, PAYMENT, number, drawn[0], drawn[1] or 0)
    )
