"""The core's tables of settings. config/tapwalk.toml explains each key."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal, Self

import regex
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)

from tapwalk.settings.patterns import checked_pattern

Count = Annotated[int, Field(ge=1)]
Milliseconds = Annotated[int, Field(ge=0, le=600_000)]
Seconds = Annotated[float, Field(ge=0, le=86_400)]
Text = Annotated[str, Field(min_length=1)]
_ONE_OR_MORE = BeforeValidator(lambda given: [given] if isinstance(given, str | dict) else given)
Texts = Annotated[tuple[Text, ...], _ONE_OR_MORE]


def _regular(pattern: str) -> str:
    if regex.fullmatch(checked_pattern(pattern), ""):
        raise ValueError("this pattern fits an empty text, and so everything")
    return pattern


def _fingerprint(given: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{12}(\.[0-9a-f]{6})?", given := given.strip().lower()):
        raise ValueError(
            "a fingerprint is 12 digits and letters from a to f, and maybe a dot and 6 more, "
            "as the summary shows"
        )
    return given


Pattern = Annotated[Text, AfterValidator(_regular)]
Fingerprints = Annotated[
    tuple[Annotated[str, AfterValidator(_fingerprint)], ...],
    BeforeValidator(lambda v: v.replace(",", " ").split() if isinstance(v, str) else v),
]


class Table(BaseModel):
    """One table of the settings file, as a frozen pydantic model that refuses unknown keys.

    A plugin subclasses it, and gives every field a default. `path_keys` names the fields that hold
    paths, which a run stores as absolute paths.
    """

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )
    path_keys: ClassVar[tuple[str, ...]] = ()


class ExploreSettings(Table):
    path_keys = ("before", "handlers", "setup", "learn_from")

    strategy: str = "frontier"
    seed: int = 0
    max_actions: Count | None = None
    max_minutes: Annotated[float, Field(gt=0)] | None = None
    max_depth: Annotated[int, Field(ge=0)] | None = None
    second_pass: bool = True
    screenshots: bool = True
    before: Texts = ()
    handlers: Texts = ()
    setup: Texts = ()
    from_here: bool = False
    start: Texts = ()
    companions: Texts = ()
    clear_data: bool = False
    learn_from: Text | None = None
    keep_going: bool = False


class ProbeSettings(Table):
    enabled: bool = True
    lifecycle: bool = True
    conditions: bool = True
    haste: bool = True
    text: bool = True
    settings: bool = True
    own_data: bool = True
    other_apps: bool = True


class RequireSettings(Table):
    min_screens: Annotated[int, Field(ge=0)] = 0
    screens: Texts = ()
    checks: Texts = ()


class PluginSettings(Table):
    path_keys = ("files",)

    files: Texts = ()
    disabled: Texts = ()
    required: Texts = ()
    timeout_s: Annotated[Seconds, Field(gt=0)] = 20


class FlowSettings(Table):
    path_keys = ("secrets",)

    secrets: Text | None = None
    command_timeout_s: Annotated[Seconds, Field(gt=0)] = 30
    timeout_s: Seconds = 10
    optional_timeout_s: Seconds = 2
    failed_logins: Count = 2
    variables: dict[Text, str] = {}
    tags: Texts = ()
    skip_tags: Texts = ()


class FindingSettings(Table):
    replay: bool = True
    replay_actions: Count = 500
    clear_data: bool = False
    reset_command: Text | None = None
    load_timeout_s: Annotated[Seconds, Field(gt=0)] = 20
    known: Fingerprints = ()
    texts: Texts = ()
    toasts: Texts = ()
    log_patterns: Annotated[tuple[Pattern, ...], _ONE_OR_MORE] = ()


class CareSettings(Table):
    actions_per_minute: Annotated[float, Field(ge=0.1)] | None = None
    logins_per_hour: Count | None = None
    max_temperature_c: Annotated[float, Field(gt=0)] = 45
    min_battery_percent: Annotated[int, Field(ge=0, le=90)] = 15
    longest_pause_minutes: Annotated[float, Field(gt=0)] = 60


class Mask(Table):
    """Names something to hide: all the text of the nodes with an id, or whatever fits a pattern."""

    id: Text | None = None
    pattern: Pattern | None = None

    @model_validator(mode="before")
    @classmethod
    def _takes_a_bare_word_as_both(cls, given: object) -> object:
        return {"id": given, "pattern": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not (self.id or self.pattern):
            raise ValueError("a mask needs an id or a pattern")
        return self


class PrivacySettings(Table):
    mask: Annotated[tuple[Mask, ...], _ONE_OR_MORE] = ()


class LimitSettings(Table):
    alike_rows: Count = 5
    scrolls: Count = 20
    rows: Count = 100
    late_controls: Count = 25
    alike_screens: Count = 1000
    idle_repeats: Count = 300


class SettleSettings(Table):
    fixed_ms: Milliseconds | None = None
    steady_ms: Milliseconds = 250
    min_quiet_ms: Milliseconds = 300
    max_quiet_ms: Milliseconds = 3000
    deadline_ms: Milliseconds = 10_000
    launch_ms: Milliseconds = 30_000
    late_ms: Milliseconds | None = None

    @model_validator(mode="after")
    def _quiet_limits_are_in_order(self) -> Self:
        if self.min_quiet_ms > self.max_quiet_ms:
            raise ValueError("min_quiet_ms is greater than max_quiet_ms")
        return self


class RecoverySettings(Table):
    outage_s: Annotated[float, Field(ge=0)] = 120


class VisionSettings(Table):
    """The `[vision]` table.

    - `engine`: the name of the OCR engine.
    - `confidence`: text that is read with less confidence, from 0 to 100, is ignored.
    - `poll_interval_ms`: how often `Vision.wait_and_click` looks at the screen.
    - `scroll_retries`: how often `Vision.scroll_to_find` scrolls.
    - `threads`, `providers`: the CPU threads and the ONNX Runtime providers that the engine uses.
    - `explore`: whether exploring reads the parts of a screen that have no tree.
    """

    engine: str = "rapidocr"
    confidence: Annotated[float, Field(ge=0, le=100)] = 60
    poll_interval_ms: Annotated[int, Field(ge=1, le=600_000)] = 1000
    scroll_retries: Annotated[int, Field(ge=0, le=1000)] = 3
    threads: Annotated[int, Field(ge=1, le=256)] = 2
    providers: Annotated[tuple[str, ...], Field(min_length=1)] = ("CPUExecutionProvider",)
    explore: bool = True


class Rule(Table):
    """One of the user's guard rules. It matches an element when every key that is given matches."""

    text: Text | None = None
    id: Text | None = None
    screen: Text | None = None
    activity: Text | None = None
    element: Text | None = None

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not self.model_dump(exclude_none=True):
            raise ValueError("a rule needs at least one of text, id, element, screen and activity")
        return self

    def __str__(self) -> str:
        given = self.model_dump(exclude_none=True)
        return ", ".join(f'{key} = "{value}"' for key, value in given.items())


class GuardSettings(Table):
    enabled: bool = True
    mode: Literal["normal", "strict", "disposable"] = "normal"
    allow: tuple[Rule, ...] = ()
    deny: tuple[Rule, ...] = ()


Topic = Literal[
    "calendar", "camera", "contacts", "location", "microphone",
    "notifications", "phone", "sms", "storage",
]  # fmt: skip


class PermissionSettings(Table):
    default: Literal["allow", "deny"] = "allow"
    allow: tuple[Topic, ...] = ()
    deny: tuple[Topic, ...] = ("contacts", "sms", "phone")


class InputSettings(Table):
    values: dict[Text, str] = {}


CORE_TABLES: Mapping[str, type[Table]] = {
    "explore": ExploreSettings,
    "probes": ProbeSettings,
    "require": RequireSettings,
    "flows": FlowSettings,
    "findings": FindingSettings,
    "limits": LimitSettings,
    "settle": SettleSettings,
    "recovery": RecoverySettings,
    "vision": VisionSettings,
    "guard": GuardSettings,
    "care": CareSettings,
    "privacy": PrivacySettings,
    "permissions": PermissionSettings,
    "inputs": InputSettings,
    "plugins": PluginSettings,
}
