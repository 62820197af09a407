"""The inputs that can be sent to a device."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from tapwalk.ui.node import Node


class Verb(StrEnum):
    """The kinds of input.

    A scroll is named for the content that comes into view, so `scroll_down` moves a finger up.
    """

    TAP = "tap"
    LONG_TAP = "long_tap"
    TYPE = "type"
    ENTER = "enter"
    SCROLL_DOWN = "scroll_down"
    SCROLL_UP = "scroll_up"
    SCROLL_LEFT = "scroll_left"
    SCROLL_RIGHT = "scroll_right"
    KEY = "key"
    OPEN = "open"  # an address, or a deep link
    FLOW = "flow"  # plays one of the user's flows, such as a login
    BACK = "back"
    WAKE = "wake"
    LAUNCH = "launch"
    STOP = "stop"
    CLEAR = "clear"  # deletes the app's data, which also stops the app

    @property
    def is_scroll(self) -> bool:
        return self in _OPPOSITES

    @property
    def is_repeatable(self) -> bool:
        """Whether sending it twice has the same effect as sending it once."""
        return self in (Verb.LAUNCH, Verb.STOP, Verb.CLEAR, Verb.WAKE)

    @property
    def spoken(self) -> str:
        """The words that stand before a control's name in a sentence, such as "type into"."""
        unlike = {"type": "type into", "enter": "press Enter in", "flow": "play"}
        return unlike.get(self, self.replace("_", " "))

    @property
    def is_sideways(self) -> bool:
        return self in (Verb.SCROLL_LEFT, Verb.SCROLL_RIGHT)

    @property
    def opposite(self) -> Verb:
        return _OPPOSITES[self]


_OPPOSITES = {
    Verb.SCROLL_DOWN: Verb.SCROLL_UP,
    Verb.SCROLL_UP: Verb.SCROLL_DOWN,
    Verb.SCROLL_LEFT: Verb.SCROLL_RIGHT,
    Verb.SCROLL_RIGHT: Verb.SCROLL_LEFT,
}


@dataclass(frozen=True, slots=True)
class Action:
    """One input: its verb, the node that it operates, and any text, key or address."""

    verb: Verb
    node: Node | None = None
    text: str = ""
