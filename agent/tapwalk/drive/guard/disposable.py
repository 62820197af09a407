"""Sorts the guard's objections for `guard.mode = "disposable"`, where data may be lost."""

from __future__ import annotations

from tapwalk.drive.guard import harms
from tapwalk.drive.guard.languages import CHANGING
from tapwalk.store.reasons import NO_SECRETS, PIN_PAD, UNREADABLE

_LOCKING_OUT = ("signing out", "changing credentials", "changing what an account may do")
_LEAVING = ("calling", harms.ADVERT)
_ALWAYS = (*_LOCKING_OUT, *_LEAVING, CHANGING, NO_SECRETS, PIN_PAD, UNREADABLE)
_DESTROYING = ("deleting", "overwriting", "disabling", "a warning")


def destroys(objection: str) -> bool:
    """Whether it is to be done last, since it may take away what other work needs."""
    return objection.removeprefix("confirms ").startswith(_DESTROYING)


def ends_the_run(objection: str, title: str) -> bool:
    """Whether it could lock the run out or leave the app. `title` is that of the window."""
    said = objection.partition(":")[2]
    is_of_account = harms.ACCOUNT.find(f"{said} {title}") or harms.SECRETS.find(said)
    is_barred = objection.removeprefix("confirms ").startswith(_ALWAYS)
    return is_barred or (destroys(objection) and bool(is_of_account))
