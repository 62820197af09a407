"""Errors that reach the user as one message and an exit status, never as a traceback."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class TapwalkError(Exception):
    """The work could not go on. A run that ends this way can be resumed."""

    exit_status = 3


class InputError(TapwalkError):
    """Wrong usage or input. Nothing was changed."""

    exit_status = 2


class Busy(InputError):
    """Another process holds the run, the device or the job. Trying again later may work."""


class PluginError(TapwalkError):
    """A plugin raised, hung or returned nonsense. The message names it."""


class SlowPattern(TapwalkError):
    """A user's pattern has used up its time on one text."""


def describe_invalid(source: object, error: ValidationError) -> str:
    """Describe the first fault in a document in one line: its source, the place and the cause."""
    fault = error.errors()[0]
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"])
    unknown = fault["type"] == "extra_forbidden"
    cause = "unknown key" if unknown else fault["msg"].removeprefix("Value error, ")
    return ": ".join(filter(None, [str(source), place.lstrip("."), cause]))


def closest(wrong: str, known: Iterable[str]) -> str | None:
    """Return the known name that was probably meant, if one is close enough."""
    return next(iter(get_close_matches(wrong, list(known), n=1, cutoff=0.75)), None)


def suggest(wrong: str, known: Iterable[str]) -> str:
    """Return a sentence that points from a mistyped name to the right ones."""
    names = sorted(known)
    choices = f"Choose from: {', '.join(names)}."
    return f"Did you mean {meant}? {choices}" if (meant := closest(wrong, names)) else choices
