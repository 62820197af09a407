"""The schema of a flow. docs/flows.md describes every key."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    Strict,
    model_validator,
)

from tapwalk.errors import suggest
from tapwalk.ui.text import one_line

MOST_STEPS = 5000
LONGEST_DELAY_S = 3600
LONGEST_GLOBAL_DELAY_MS = 999_999
LONGEST_TIMEOUT_S = 86_400

_MODIFIERS = ("control", "ctrl", "shift", "alt", "meta")
_KEYS = (
    *("enter", "tab", "escape", "space", "backspace", "delete", "insert", "home", "end"),
    *("pageup", "pagedown", "arrowup", "arrowdown", "arrowleft", "arrowright", "back", "menu"),
    *(f"f{number}" for number in range(1, 13)),
)


def _as_written(value: object) -> object:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError("put it in quotes, so that it is taken exactly as written")
    return str(value)


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty")
    return text


def _variable(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise ValueError("give the name of an environment variable, such as APP_PASSWORD")
    return name


def _chord(chord: str) -> str:
    *held, key = re.split(r"\+(?=.)", chord.lower())
    for name, known in [(key, _KEYS), *((modifier, _MODIFIERS) for modifier in held)]:
        if name not in known and not (known is _KEYS and len(name) == 1):
            raise ValueError(f"there is no key called {one_line(name)}. {suggest(name, known)}")
    return chord


def _listed(terms: object) -> object:
    return [term.strip() for term in terms.split(",")] if isinstance(terms, str) else terms


def _has_area(box: tuple[int, int, int, int]) -> tuple[int, int, int, int]:
    if box[0] >= box[2] or box[1] >= box[3]:
        raise ValueError("a box is [left, top, right, bottom]")
    return box


Written = Annotated[str, BeforeValidator(_as_written)]
Words = Annotated[Written, AfterValidator(_not_blank)]
Whole = Annotated[int, Strict()]
Flag = Annotated[bool, Strict()]
Pixels = Annotated[Whole, Field(ge=0, le=1_000_000)]
Timeout = Annotated[float, Strict(), Field(ge=0, le=LONGEST_TIMEOUT_S)]
Terms = Annotated[tuple[Words, ...], BeforeValidator(_listed), Field(min_length=1)]
Direction = Literal["down", "up", "left", "right"]


class Part(BaseModel):
    """The base of every model in a flow. It is frozen, and refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    def written(self) -> dict[str, Any]:
        """Return the keys that were given, as they stand in a file."""
        return self.model_dump(mode="json", exclude_unset=True, exclude_none=True, by_alias=True)


class Target(Part):
    """Something on a screen. Every key that is given must fit, and all text is literal."""

    id: Words | None = None
    text: Words | None = None
    desc: Words | None = None
    css: Words | None = None
    row: Words | None = None
    box: Annotated[tuple[Pixels, Pixels, Pixels, Pixels], AfterValidator(_has_area)] | None = None
    point: tuple[Pixels, Pixels] | None = None
    nth: Annotated[Whole, Field(ge=1)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _takes_bare_text(cls, given: object) -> object:
        return {"text": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        if not (self.is_named or self.box or self.point):
            raise ValueError("a target needs one of id, text, desc, css, box and point")
        if self.point and len(self.written()) > 1:
            raise ValueError("a point stands alone")
        return self

    @property
    def is_named(self) -> bool:
        """Whether it can be searched for. A bare box or point cannot."""
        return bool(self.id or self.text or self.desc or self.css)

    @property
    def name(self) -> str:
        """What a person would call it."""
        return one_line(self.text or self.desc or (self.id or "").rpartition("/")[2] or str(self))

    def __str__(self) -> str:
        said = {"text": '"{}"', "desc": 'description "{}"', "row": 'in the row "{}"'}
        said["nth"] = "(number {})"
        return " ".join(
            said.get(key, key + " {}").format(one_line(str(value), 80))
            for key, value in self.written().items()
        )


class Sighting(Part):
    """What OCR read in a step's box when the step was recorded."""

    text: str = ""
    confidence: Annotated[float, Field(ge=0, le=100)] = 0
    box: tuple[int, int, int, int] | None = None  # where, if the target does not say


class BaseStep(Part):
    """The keys that every step has. `do` says which subclass it is."""

    do: str
    on: Target | None = None
    label: Words | None = None
    optional: Flag = False
    delay_seconds: Annotated[float, Strict(), Field(ge=0, le=LONGEST_DELAY_S)] = 0
    timeout_seconds: Timeout | None = None
    note: str = ""

    @property
    def takes_value(self) -> bool:
        """Whether it needs a value, which the CSV column that its label names can give."""
        return False

    def __str__(self) -> str:
        """Say what the step does. Leave out what it types, which may be a password."""
        subject = self.on or (self.label and f"<{one_line(self.label)}>")
        return " ".join(filter(None, [self.do.replace("_", " "), subject and str(subject)]))


class Plain(BaseStep):
    """A step that has no target."""

    on: None = None


class Valued(BaseStep):
    """A step that can take a value: its own, a variable's, a command's output or a CSV cell."""

    value: Written | None = Field(default=None, validation_alias=AliasChoices("value", "option"))
    env: Annotated[str, AfterValidator(_variable)] | None = None
    command: Words | Annotated[tuple[Written, ...], Field(min_length=1)] | None = None

    @property
    def takes_value(self) -> bool:
        return True

    @property
    def has_value(self) -> bool:
        return bool(self._sources())

    @property
    def is_secret(self) -> bool:
        return self.has_value and self.value is None

    @property
    def source(self) -> str:
        """Where the step's own value comes from, in words."""
        if self.command:
            return "what its command prints"
        return f"the secret {self.env}" if self.env else "its own value"

    def _sources(self) -> list[str]:
        return [key for key in ("value", "env", "command") if getattr(self, key) is not None]

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        sources = self._sources()
        if len(sources) > 1:
            raise ValueError(f"give {sources[0]} or {sources[1]}, not both")
        if self.takes_value and not (sources or self.label):
            raise ValueError(f"{self.do} needs {self._needs()}")
        if sources and not self.takes_value:
            raise ValueError(f"this step has no use for {sources[0]}")
        return self

    def _needs(self) -> str:
        return "a value, an env, a command, or the label of a CSV column"


class Pointing(Valued):
    """A step that needs a target. Without `on`, its value is the text to look for."""

    @property
    def takes_value(self) -> bool:
        return self.on is None

    def _needs(self) -> str:
        return 'a target, such as on = { text = "OK" }'


class Launch(Plain):
    """Starts the app afresh or, without `restart`, brings it to the front."""

    do: Literal["launch"]
    restart: Flag = True


class Stop(Plain):
    """Ends the app's processes."""

    do: Literal["stop"]


class Back(Plain):
    """Presses BACK, or a browser's Forward or Reload."""

    do: Literal["back", "forward", "reload"]


class Background(Plain):
    """Goes Home and returns. In between, `kill` ends the process and `revoke` its permissions."""

    do: Literal["background", "kill", "revoke"]


class Condition(Plain):
    """Changes a condition of the device until the play ends or, with `undo`, puts it back."""

    do: Literal["rotate", "offline", "dark_mode", "large_font", "narrow_window", "sample_files"]
    undo: Flag = False

    def __str__(self) -> str:
        return f"undo {super().__str__()}" if self.undo else super().__str__()


class Key(Plain):
    """Presses a key, or a chord such as `Control+a`."""

    do: Literal["key"]
    key: Annotated[Words, AfterValidator(_chord)] = Field(
        validation_alias=AliasChoices("key", "value")
    )

    def __str__(self) -> str:
        return f"press {self.key}"


class Tap(Pointing):
    """Taps, holds, hovers over or drags its target. With `checked`, it only sets a switch."""

    do: Literal["tap", "long_tap", "double_tap", "tap_and_back", "hover", "drag"]
    checked: Flag | None = None
    vision: Sighting | None = None

    def __str__(self) -> str:
        if self.checked is None:
            return super().__str__()
        return f"switch {'on' if self.checked else 'off'} {self.on or self.label or 'its value'}"


class Type(Valued):
    """Replaces the text of its target, or of the focused field."""

    do: Literal["type"]
    vision: Sighting | None = None

    def __str__(self) -> str:
        return f"type into {self.on or 'the focused field'}"


class Keypad(Valued):
    """Taps a secret on an on-screen keypad, one character at a time."""

    do: Literal["keypad"]

    def __str__(self) -> str:
        return "tap a secret on the keypad"


class Open(Valued):
    """Opens an address or a deep link."""

    do: Literal["open"]
    on: None = None
    value: Written | None = Field(
        default=None, validation_alias=AliasChoices("url", "value"), serialization_alias="url"
    )

    def __str__(self) -> str:
        return f"open {one_line((self.value or 'an address').partition('?')[0])}"


class Dropdown(Valued):
    """Opens its target, and chooses the option that its value names."""

    do: Literal["dropdown"]
    on: Target

    def __str__(self) -> str:
        return f"choose from {self.on}"


class Scroll(BaseStep):
    """Swipes its target, or else the largest area that scrolls."""

    do: Literal["scroll"]
    direction: Direction = "down"
    times: Annotated[Whole, Field(ge=1, le=1000)] = 1

    def __str__(self) -> str:
        return f"scroll {self.direction} {self.on or ''}".strip()


class ScrollTo(Pointing):
    """Scrolls until its target can be touched."""

    do: Literal["scroll_to"]
    direction: Direction = "down"
    max_scrolls: Annotated[Whole, Field(ge=1, le=1000)] = 30


class Expect(Pointing):
    """Waits for a target, a text or a screen, and fails if it does not come."""

    do: Literal["expect"]
    absent: Flag = False
    screen: Words | None = None
    loaded: Flag = False

    @property
    def takes_value(self) -> bool:
        return self.has_value or bool(self.label) or not (self.on or self.screen or self.loaded)

    @model_validator(mode="after")
    def _target_can_be_missed(self) -> Self:
        if self.on and not (self.on.is_named or self.takes_value):
            raise ValueError("a bare box or point is always there: give the value that it shows")
        return self

    def __str__(self) -> str:
        bare = "the screen to load" if self.loaded and not self.takes_value else "a text"
        subject = self.on or (f"the screen {self.screen}" if self.screen else bare)
        return f"expect {'no ' if self.absent else ''}{subject}"


class ConditionalClick(Valued):
    """Operates any of its terms whenever one shows, until none has shown for its timeout."""

    do: Literal["conditional_click"]
    on: None = None
    terms: Terms | None = None
    poll_interval_ms: Annotated[Whole, Field(ge=1, le=600_000)] = 1000
    max_clicks: Annotated[Whole, Field(ge=1, le=100_000)] = 100
    interaction: Literal["click", "dropdown", "input"] = Field(
        default="click", validation_alias=AliasChoices("interaction", "type")
    )

    @property
    def takes_value(self) -> bool:
        return self.interaction != "click"

    def __str__(self) -> str:
        return f"conditional {self.interaction} on {', '.join(self.terms or ['the default terms'])}"


SimpleStep = (
    (Launch | Stop | Back | Key | Tap | Type | Dropdown | Scroll | ScrollTo | Expect)
    | ConditionalClick
    | Keypad
    | Open
    | Background
    | Condition
)


class If(BaseStep):
    """Plays its inner steps only if its target shows."""

    do: Literal["if"]
    on: Target
    then: Annotated[
        tuple[Annotated[SimpleStep, Field(discriminator="do")], ...],
        Field(min_length=1, max_length=MOST_STEPS),
    ]

    @model_validator(mode="after")
    def _needs_no_column(self) -> Self:
        if any(isinstance(s, Valued) and s.takes_value and not s.has_value for s in self.then):
            raise ValueError("a step inside an if takes no CSV column, so it needs a value")
        return self

    def __str__(self) -> str:
        return f"if {self.on} shows, {len(self.then)} more steps"


Step = Annotated[SimpleStep | If, Field(discriminator="do")]


class ConditionalDefaults(Part):
    """The terms and the timeout of conditional clicks that give none."""

    terms: Terms = ("Allow", "Keep")
    timeout_seconds: Timeout = 120


class Flow(Part):
    """A whole flow: its settings and its steps."""

    version: Literal[1] = 1
    app: Words | None = None
    global_delay_ms: Annotated[Whole, Field(ge=0, le=LONGEST_GLOBAL_DELAY_MS)] = 0
    loop_start: Annotated[Whole, Field(ge=1)] = 1
    timeout_seconds: Timeout | None = None
    auto_detect: Flag = False
    answer_permissions: Flag = False
    oracles: tuple[Words, ...] = ()
    conditional_defaults: ConditionalDefaults = ConditionalDefaults()
    steps: Annotated[tuple[Step, ...], Field(max_length=MOST_STEPS)] = Field(
        default=(), alias="step"
    )

    def all_steps(self) -> Iterator[tuple[int, Step]]:
        """Yield each step with its index. Those inside an `if` have the index of the `if`."""
        for index, step in enumerate(self.steps):
            yield index, step
            if isinstance(step, If):
                yield from ((index, inner) for inner in step.then)
