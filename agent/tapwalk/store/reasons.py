"""The reasons for skipping an item that the code reads back.

Runs store these texts, and later releases classify them. Do not reword any of them.
"""

from __future__ import annotations

import re
from enum import Flag, auto
from functools import lru_cache

GUARDED = "guarded, "  # comes before the guard's objection, which can begin with the next six
NO_SECRETS = "a password, PIN or code is never invented"
PIN_PAD = "a PIN pad"
STRICT = "strict mode"
USER_RULE = "your rule"
FULL_SCREEN_ADVERT = "an advert that fills the screen"
UNREADABLE = "a language that the guard cannot read"
EXISTING_DATA = GUARDED + "existing data"
NOT_OWN = f"{EXISTING_DATA}: probes change such a value only in what the run has made"
NEEDS_SECRET = "its form needs a password or code, and a failed try can lock an account"
DISABLED = "disabled"
LEFT_TO_FLOW = "left to the flow "
SAME_LINK = "the same link was followed elsewhere"
SAME_CONTROL = "the same control was tried elsewhere"
BACK_TRAP = "one of many look-alike pages that ignore BACK"
EARLIER_TRAP = "a trap in the earlier run: "
DEEPER_THAN = "deeper than "
TRIED_AGAIN = "tried again after an interruption"
CHECKLIST_DONE = "every item on the checklist has an outcome"  # why a whole run ended
CHOSEN_TEXT = "as the strategy chose"  # the note of an action
BEGUN_ON = "Go by yourself to where the run began, on "  # a step of a finding with no known route

_NAMED_SETTING = re.compile(r"(.*) \((\w+\.\w+|--[\w-]+)\)")


class Reason(Flag):
    """The kinds of reason. A PIN pad, for example, is both `GUARDED` and a `LOGIN_WALL`."""

    GUARDED = auto()
    LOGIN_WALL = auto()
    STRICT = auto()
    EXISTING_DATA = auto()
    USER_RULE = auto()
    ADVERT = auto()
    DISABLED = auto()
    BACK_TRAP = auto()
    EARLIER_TRAP = auto()
    RETRIED = auto()
    TRIED_ELSEWHERE = auto()
    LIMIT = auto()
    TOO_DEEP = auto()


_BEGINNINGS = {
    Reason.GUARDED: (GUARDED,),
    Reason.LOGIN_WALL: (GUARDED + NO_SECRETS, GUARDED + PIN_PAD, NEEDS_SECRET),
    Reason.STRICT: (GUARDED + STRICT,),
    Reason.EXISTING_DATA: (EXISTING_DATA,),
    Reason.USER_RULE: (GUARDED + USER_RULE,),
    Reason.ADVERT: (GUARDED + FULL_SCREEN_ADVERT,),
    Reason.DISABLED: (DISABLED,),
    Reason.BACK_TRAP: (BACK_TRAP,),
    Reason.EARLIER_TRAP: (EARLIER_TRAP,),
    Reason.TOO_DEEP: (DEEPER_THAN,),
    Reason.RETRIED: (TRIED_AGAIN,),
    Reason.TRIED_ELSEWHERE: (SAME_LINK, SAME_CONTROL, LEFT_TO_FLOW),
}


@lru_cache(maxsize=1024)
def kind_of(reason: str) -> Reason:
    """Return every kind that fits a stored reason. Test it as in `Reason.LIMIT in kind`."""
    kind = Reason.LIMIT if split_setting(reason)[1].startswith("limits.") else Reason(0)
    for each, beginnings in _BEGINNINGS.items():
        if reason.startswith(beginnings):
            kind |= each
    return kind


def split_setting(reason: str) -> tuple[str, str]:
    """Split a reason from the setting or option that it names in brackets, if it names one."""
    named = _NAMED_SETTING.fullmatch(reason)
    return (named[1], named[2]) if named else (reason, "")
