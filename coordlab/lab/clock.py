"""The time that deadlines run on, which stands still while the server cannot answer."""

import time

# The server looks at the clock several times a second. A longer gap means that it was stalled.
_LONGEST_GAP = 2.0

_elapsed, _last_read = 1.0, time.monotonic()


def now() -> float:
    global _elapsed, _last_read
    read = time.monotonic()
    _elapsed, _last_read = _elapsed + min(read - _last_read, _LONGEST_GAP), read
    return _elapsed
