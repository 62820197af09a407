"""The clock, as an object that tests can replace."""

import time


class Clock:
    def now(self) -> float:
        """Return the seconds since an arbitrary start. The value never goes back."""
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


CLOCK = Clock()
