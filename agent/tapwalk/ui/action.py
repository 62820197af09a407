"""The inputs that can be sent to a device."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from tapwalk.ui.node import Node

UNDO = "undo"


class Verb(StrEnum):
    """The kinds of input.

    A scroll is named for the content that comes into view, so `scroll_down` moves a finger up.
    """

    TAP = "tap"
    LONG_TAP = "long_tap"
    HOVER = "hover"
    DRAG = "drag"  # a slider to its far end, or any other node to its `drop`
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

    # Disturbances that are over at once
    DOUBLE_TAP = "double_tap"
    TAP_AND_BACK = "tap_and_back"  # BACK follows the tap at once, while its screen is loading
    HOME = "home"  # its text names the flow step that it begins, such as "background"
    KILL = "kill"  # ends the process of an app that is in the background, and keeps its screens
    RESUME = "resume"  # brings the app back from the background
    RELOAD = "reload"
    FORWARD = "forward"

    # Conditions, which last until they are sent again with the text `UNDO`
    ROTATE = "rotate"
    OFFLINE = "offline"
    DARK_MODE = "dark_mode"
    LARGE_FONT = "large_font"
    NARROW_WINDOW = "narrow_window"
    REVOKE = "revoke"  # takes away every permission that the app has been granted
    SAMPLE_FILES = "sample_files"  # file choosers are answered with a file that tapwalk brought

    @property
    def is_condition(self) -> bool:
        return self in _CONDITIONS

    @property
    def changes_screens(self) -> bool:
        """Whether it is a condition under which screens are not as the map has them."""
        return self.is_condition and self not in (Verb.REVOKE, Verb.SAMPLE_FILES)

    @property
    def starts_app(self) -> bool:
        return self in (Verb.LAUNCH, Verb.OPEN, Verb.RESUME)

    @property
    def inputs(self) -> int:
        """How many inputs it counts as."""
        return 2 if self in (Verb.DOUBLE_TAP, Verb.TAP_AND_BACK) else 1

    @property
    def is_at_a_point(self) -> bool:
        """Whether it begins at one point of its node, which nothing may cover."""
        return self in (Verb.TAP, Verb.LONG_TAP, Verb.HOVER, Verb.DRAG)

    @property
    def is_scroll(self) -> bool:
        return self in _OPPOSITES

    @property
    def is_repeatable(self) -> bool:
        """Whether sending it twice has the same effect as sending it once."""
        of_the_app = (Verb.LAUNCH, Verb.STOP, Verb.CLEAR, Verb.HOME, Verb.KILL, Verb.RESUME)
        return self in (*of_the_app, Verb.WAKE) or self.is_condition

    @property
    def spoken(self) -> str:
        """The words that stand before a control's name in a sentence, such as "type into"."""
        return _SPOKEN.get(self, self.replace("_", " "))

    @property
    def is_sideways(self) -> bool:
        return self in (Verb.SCROLL_LEFT, Verb.SCROLL_RIGHT)

    @property
    def opposite(self) -> Verb:
        return _OPPOSITES[self]


_SPOKEN = {"type": "type into", "enter": "press Enter in", "flow": "play", "hover": "hover over"}
_CONDITIONS = frozenset(
    (
        *(Verb.ROTATE, Verb.OFFLINE, Verb.DARK_MODE, Verb.LARGE_FONT, Verb.NARROW_WINDOW),
        *(Verb.REVOKE, Verb.SAMPLE_FILES),
    )
)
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


def leaving_and_returning(step: str) -> list[Action]:
    """Return the inputs of the flow step `background`, `kill` or `revoke`."""
    between = [] if step == "background" else [Action(Verb(step))]
    return [Action(Verb.HOME, text=step), *between, Action(Verb.RESUME)]
