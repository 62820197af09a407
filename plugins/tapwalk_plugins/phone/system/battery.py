"""The battery, as its service reports it."""

from __future__ import annotations

_MEASURED = {"ac": 0, "usb": 1, "status": 2, "present": 1, "level": 87, "temp": 291}


class Battery:
    """Fixed battery readings, which `dumpsys battery set` can override."""

    def __init__(self) -> None:
        self.overrides: dict[str, int] = {}
        """What `dumpsys battery set` has put in place of the measured values."""

    def __getitem__(self, key: str) -> int:
        return self.overrides.get(key, _MEASURED[key])

    def __contains__(self, key: str) -> bool:
        return key in _MEASURED
