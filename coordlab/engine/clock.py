"""The time that deadlines run on, which stands still while the server cannot answer."""

import time

# The server ticks several times a second. A longer gap means that it was stalled.
_LONGEST_GAP = 1.0


class Clock:
    def __init__(self) -> None:
        self._elapsed, self._ticked_at = 0.0, time.monotonic()

    def __call__(self) -> float:
        return self._elapsed + min(time.monotonic() - self._ticked_at, _LONGEST_GAP)

    def tick(self) -> None:
        self._elapsed, self._ticked_at = self(), time.monotonic()
