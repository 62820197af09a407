"""Reads `dumpsys battery`."""

from __future__ import annotations

import re

from tapwalk.api import Vitals


def parse_vitals(dump: str) -> Vitals:
    # Some vendors add a second block with the same keys, and Android's own comes first.
    facts = dict(reversed(re.findall(r"^ +(\w+): (\S+)\s*$", dump, re.MULTILINE)))
    if facts.get("present") == "false":
        return Vitals()
    level, scale, tenths = (
        int(facts[key]) if re.fullmatch(r"-?\d{1,9}", facts.get(key, "")) else None
        for key in ("level", "scale", "temperature")
    )
    return Vitals(
        battery_percent=None if level is None or level < 0 else 100 * level / (scale or 100),
        temperature_c=None if tenths is None else tenths / 10,
    )
