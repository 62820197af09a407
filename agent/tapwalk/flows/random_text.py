"""Makes up the texts of `type_random` steps."""

from __future__ import annotations

from random import choices
from string import ascii_lowercase, digits

from tapwalk.flows.format import TypeRandom


def random_text(step: TypeRandom) -> str:
    """It is not seeded, since its purpose is to differ from what earlier plays have saved."""

    def word() -> str:
        return "".join(choices(ascii_lowercase, k=step.length))

    match step.of:
        case "number":
            return "".join(choices(digits[1:]) + choices(digits, k=step.length - 1))
        case "email":
            return f"{word()}@example.com"
        case "name":
            return f"{word()} {word()}".title()
        case "text":
            return word()
