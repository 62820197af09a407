"""The options that a phone starts with. The launcher passes them to its process as JSON."""

from __future__ import annotations

from dataclasses import dataclass

API_LEVELS = {7: 24, 8: 26, 9: 28, 10: 29, 11: 30, 12: 31, 13: 33, 14: 34, 15: 35, 16: 36}
PACE_NAMES = ("instant", "real", "slow")
TOOLKITS = ("views", "compose", "flutter")
FAULTS = (
    "cable",
    "adb",
    "server-killed",
    "server-hung",
    "other-client",
    "lost-reply",
    "empty-dumps",
    "nonsense-dumps",
    "reboot",
    "screen-off",
    "heads-up",
    "shade",
    "blank-dumps",
    "failing-dumps",
    "forgotten",
)
MAX_PHONES = 64


@dataclass(frozen=True)
class Options:
    app: str
    journal: str | None
    pace: str
    seed: int
    android: int
    maker: str
    toolkit: str
    installed: bool
    asleep: bool
    pin: str | None
    faults: list[str]
    fault_every: int
    fault_seconds: float
    count: int
    name: str | None
    port: int
    adb_port: int
    adb_path: str
