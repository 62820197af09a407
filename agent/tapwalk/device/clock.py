"""Time, behind a seam that tests can replace."""

import time


class Clock:
    def now(self) -> float:
        """Seconds from an arbitrary start. Never goes back."""
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


CLOCK = Clock()
