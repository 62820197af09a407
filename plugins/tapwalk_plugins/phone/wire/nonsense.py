"""Corrupts dump replies, for the `nonsense-dumps` fault."""

from __future__ import annotations

import json
from random import Random


def spoil(reply: dict[str, object], dice: Random) -> bytes:
    """Return an HTTP body that holds a damaged form of this reply: cut short, noise or null."""
    xml = str(reply["result"])
    cut = dice.randrange(1, len(xml.rstrip()))
    noise = dice.randbytes(200)

    def holding(result: str | None) -> bytes:
        return json.dumps(reply | {"result": result}).encode()

    return dice.choice(
        [
            holding(xml[:cut]),
            holding(noise.decode("latin-1")),
            holding(None),
            holding(xml)[:cut],
            noise,
        ]
    )
