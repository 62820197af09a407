"""The schema of a flow. docs/flows.md describes every key."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    BeforeValidator,
    Field,
    Strict,
    model_validator,
)

from tapwalk.errors import suggest
from tapwalk.flows.target import Flag, Part, Percent, Target, Whole, Words, Written
from tapwalk.ui.text import one_line

MOST_STEPS = 5000
DEEPEST = 20
VARIABLE_NAME = r"[A-Za-z_][\w.-]*"
LONGEST_DELAY_S = 3600
LONGEST_GLOBAL_DELAY_MS = 999_999
LONGEST_TIMEOUT_S = 86_400

_MODIFIERS = ("control", "ctrl", "shift", "alt", "meta")
_KEYS = (
    *("enter", "tab", "escape", "space", "backspace", "delete", "insert", "home", "end"),
    *("pageup", "pagedown", "arrowup", "arrowdown", "arrowleft", "arrowright", "back", "menu"),
    *(f"f{number}" for number in range(1, 13)),
)


def _environment_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise ValueError("give the name of an environment variable, such as APP_PASSWORD")
    return name


def _variable_name(name: str) -> str:
    if not re.fullmatch(VARIABLE_NAME, name):
        raise ValueError("a variable's name is one word, such as CITY")
    return name


def _chord(chord: str) -> str:
    *held, key = re.split(r"\+(?=.)", chord.lower())
    for name, known in [(key, _KEYS), *((modifier, _MODIFIERS) for modifier in held)]:
        if name not in known and not (known is _KEYS and len(name) == 1):
            raise ValueError(f"there is no key called {one_line(name)}. {suggest(name, known)}")
    return chord


def _listed(terms: object) -> object:
    return [term.strip() for term in terms.split(",")] if isinstance(terms, str) else terms


Timeout = Annotated[float, Strict(), Field(ge=0, le=LONGEST_TIMEOUT_S)]
Terms = Annotated[tuple[Words, ...], BeforeValidator(_listed), Field(min_length=1)]
Direction = Literal["down", "up", "left", "right"]
EnvironmentName = Annotated[str, AfterValidator(_environment_name)]
VariableName = Annotated[str, AfterValidator(_variable_name)]
Count = Annotated[Whole, Field(ge=1, le=1000)]


class Variable(Part):
    """Where a variable's value comes from, unless a CSV column or `--var` gives it."""

    value: Written | None = None
    env: EnvironmentName | None = None
    label: Words | None = None  # of its CSV column, if that is not its name

    @model_validator(mode="before")
    @classmethod
    def _takes_a_bare_value(cls, given: object) -> object:
        return given if isinstance(given, dict) else {"value": given}

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.env and self.value is not None:
            raise ValueError("give value or env, not both")
        return self


Variables = dict[VariableName, Variable]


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
    env: EnvironmentName | None = None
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
    """Ends the app's processes and, with `clear_data`, deletes all that it has stored."""

    do: Literal["stop", "clear_data"]


class Wait(Plain):
    """Waits for the screen to come to rest."""

    do: Literal["wait"]


class HideKeyboard(Plain):
    """Puts the on-screen keyboard away, if it is showing."""

    do: Literal["hide_keyboard"]


class Screenshot(Plain):
    """Saves a picture of the screen with the run."""

    do: Literal["screenshot"]
    name: Words = "screen"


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
    hover: Flag | Target = False  # what to rest the pointer on first. True is its own target.
    vision: Sighting | None = None

    def __str__(self) -> str:
        if self.checked is None:
            return super().__str__()
        return f"switch {'on' if self.checked else 'off'} {self.on or self.label or 'its value'}"


class Type(Valued):
    """Replaces the text of its target, or of the focused field, or adds to it."""

    do: Literal["type"]
    append: Flag = False
    vision: Sighting | None = None

    def __str__(self) -> str:
        return f"type into {self.on or 'the focused field'}"


class TypeRandom(BaseStep):
    """Adds a text that is new each time to its target, or to the focused field."""

    do: Literal["type_random"]
    of: Literal["text", "number", "email", "name"] = "text"
    length: Count = 8

    def __str__(self) -> str:
        return f"type a random {self.of} into {self.on or 'the focused field'}"


class Erase(BaseStep):
    """Deletes the last characters of its target, or of the focused field."""

    do: Literal["erase"]
    characters: Annotated[Whole, Field(ge=1)] | None = None  # all of them, if it is not given


class Copy(BaseStep):
    """Keeps the text of its target in a variable."""

    do: Literal["copy"]
    on: Target
    into: VariableName = "copied"

    def __str__(self) -> str:
        return f"copy {self.on} into {self.into}"


class Upload(BaseStep):
    """Taps its target, and answers the file chooser with a file."""

    do: Literal["upload"]
    on: Target
    file: Words

    def __str__(self) -> str:
        return f"upload a file with {self.on}"


class Swipe(BaseStep):
    """Moves a finger from its target, or from the middle, to another target or in a direction."""

    do: Literal["swipe"]
    to: Target | None = None
    direction: Direction | None = None  # of the finger
    duration_ms: Annotated[Whole, Field(ge=1, le=15_000)] = 400

    @model_validator(mode="after")
    def _has_one_end(self) -> Self:
        if (self.to is None) == (self.direction is None):
            raise ValueError("a swipe needs either to or direction")
        return self

    def __str__(self) -> str:
        return f"{super().__str__()} {self.direction or f'to {self.to}'}"


class Slide(BaseStep):
    """Drags a slider to a share of its length."""

    do: Literal["slide"]
    on: Target
    percent: Percent

    def __str__(self) -> str:
        return f"slide {self.on} to {self.percent:g}%"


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
    times: Count = 1

    def __str__(self) -> str:
        return f"scroll {self.direction} {self.on or ''}".strip()


class ScrollTo(Pointing):
    """Scrolls until its target can be touched."""

    do: Literal["scroll_to"]
    direction: Direction = "down"
    max_scrolls: Count = 30


class Expect(Pointing):
    """Waits for a target, a text or a screen, and fails if it does not come."""

    do: Literal["expect"]
    absent: Flag = False
    exact: Flag = False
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


class Block(BaseStep):
    """A step that holds others."""

    then: Annotated[tuple[Step, ...], Field(min_length=1, max_length=MOST_STEPS)]

    @model_validator(mode="after")
    def _needs_no_column(self) -> Self:
        if any(isinstance(s, Valued) and s.takes_value and not s.has_value for s in self.then):
            raise ValueError(
                f"a step inside {self.a_kind} takes no CSV column, so it needs a value"
            )
        return self

    @property
    def a_kind(self) -> str:
        return "an if" if self.do == "if" else f"a {self.do}"


class If(Block):
    """Plays its inner steps only if its target shows or, with `absent`, if it does not."""

    do: Literal["if"]
    on: Target
    absent: Flag = False

    def __str__(self) -> str:
        shows = "does not show" if self.absent else "shows"
        return f"if {self.on} {shows}, {len(self.then)} more steps"


class Repeat(Block):
    """Plays its inner steps so many times, or while its target shows, whichever ends first."""

    do: Literal["repeat"]
    times: Count | None = None
    absent: Flag = False

    @model_validator(mode="after")
    def _has_an_end(self) -> Self:
        if not (self.times or self.on):
            raise ValueError("a repeat needs times, or a target that keeps it going")
        return self

    def __str__(self) -> str:
        times = f" {self.times} times" if self.times else ""
        shows = f" {'until' if self.absent else 'while'} {self.on} shows" if self.on else ""
        return f"repeat {len(self.then)} steps{times}{shows}"


class Run(Block):
    """Plays another file's flow, or its own inner steps. `load_flow` puts the first into `then`."""

    do: Literal["run"]
    on: None = None
    flow: Words | None = None
    then: Annotated[tuple[Step, ...], Field(max_length=MOST_STEPS)] = ()
    given: Variables = Field(default={}, alias="with")
    variables: Variables = Field(default={})  # for those that the outer flow does not have
    retries: Annotated[Whole, Field(ge=0, le=10)] = 0

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.flow) == bool(self.then):
            raise ValueError("a run needs either a flow, or steps of its own")
        return self

    def __str__(self) -> str:
        return (
            f"run {one_line(PurePath(self.flow).name)}"
            if self.flow
            else f"run {len(self.then)} steps"
        )


AnyStep = (
    (Launch | Stop | Back | Key | Tap | Type | Dropdown | Scroll | ScrollTo | Expect)
    | (ConditionalClick | Keypad | Open | Background | Condition | Wait | HideKeyboard)
    | (Screenshot | TypeRandom | Erase | Copy | Upload | Swipe | Slide | If | Repeat | Run)
)
Step = Annotated[AnyStep, Field(discriminator="do")]


def within(step: Step) -> Iterator[Step]:
    """Yield a step, and all the steps inside it."""
    yield step
    for inner in step.then if isinstance(step, Block) else ():
        yield from within(inner)


class ConditionalDefaults(Part):
    """The terms and the timeout of conditional clicks that give none."""

    terms: Terms = ("Allow", "Keep")
    timeout_seconds: Timeout = 120


class Flow(Part):
    """A whole flow: its settings and its steps."""

    version: Literal[1] = 1
    name: Words | None = None
    tags: Annotated[tuple[Words, ...], BeforeValidator(_listed)] = ()
    app: Words | None = None
    variables: Variables = Field(default={})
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
        """Yield each step with its index. One inside another has the index of the outermost."""
        return ((index, each) for index, step in enumerate(self.steps) for each in within(step))
