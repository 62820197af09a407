"""What becomes of a dump on a phone that talks nonsense."""

from __future__ import annotations

import json
from random import Random


def spoil(reply: dict[str, object], dice: Random) -> bytes:
    """The body of an HTTP response that should have held this reply."""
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
