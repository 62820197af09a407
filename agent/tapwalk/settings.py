"""Typed settings: defaults, then a TOML file, then `--set section.key=value`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

import tomli
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from tapwalk.errors import InputError, describe_invalid, suggest

LARGEST_FILE = 1_000_000

Count = Annotated[int, Field(ge=1)]
Milliseconds = Annotated[int, Field(ge=0, le=600_000)]
Seconds = Annotated[float, Field(ge=0, le=86_400)]
Text = Annotated[str, Field(min_length=1)]
_ONE_OR_MORE = BeforeValidator(lambda given: [given] if isinstance(given, str | dict) else given)
Texts = Annotated[tuple[Text, ...], _ONE_OR_MORE]


def _regular(pattern: str) -> str:
    try:
        if re.fullmatch(pattern, ""):
            raise ValueError("this pattern fits an empty text, and so everything")
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


def _fingerprint(given: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{12}", given := given.strip().lower()):
        raise ValueError("a fingerprint is 12 digits and letters from a to f, as the summary shows")
    return given


Pattern = Annotated[Text, AfterValidator(_regular)]
Fingerprints = Annotated[
    tuple[Annotated[str, AfterValidator(_fingerprint)], ...],
    BeforeValidator(lambda v: v.replace(",", " ").split() if isinstance(v, str) else v),
]


class Table(BaseModel):
    """One table of the settings file. Plugins subclass this for their own."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )
    path_keys: ClassVar[tuple[str, ...]] = ()
    """Keys that name files, which a run stores so that they hold from any folder."""


class ExploreSettings(Table):
    path_keys = ("before", "learn_from")

    strategy: str = "frontier"
    seed: int = 0
    max_actions: Count | None = None
    max_minutes: Annotated[float, Field(gt=0)] | None = None
    max_depth: Annotated[int, Field(ge=0)] | None = None
    second_pass: bool = True
    screenshots: bool = True
    before: Texts = ()
    start: Texts = ()
    companions: Texts = ()
    clear_data: bool = False
    learn_from: Text | None = None


class RequireSettings(Table):
    min_screens: Annotated[int, Field(ge=0)] = 0
    screens: Texts = ()
    checks: Texts = ()


class PluginSettings(Table):
    disabled: Texts = ()
    timeout_s: Annotated[Seconds, Field(gt=0)] = 20


class FlowSettings(Table):
    path_keys = ("secrets",)

    secrets: Text | None = None
    command_timeout_s: Annotated[Seconds, Field(gt=0)] = 30
    timeout_s: Seconds = 10
    optional_timeout_s: Seconds = 2
    failed_logins: Count = 2


class FindingSettings(Table):
    replay: bool = True
    replay_actions: Count = 200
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
    """What to hide: all the text of the nodes with this id, or whatever fits this pattern."""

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

    @model_validator(mode="after")
    def _quiet_limits_are_in_order(self) -> Self:
        if self.min_quiet_ms > self.max_quiet_ms:
            raise ValueError("min_quiet_ms is greater than max_quiet_ms")
        return self


class RecoverySettings(Table):
    outage_s: Annotated[float, Field(ge=0)] = 120


class VisionSettings(Table):
    engine: str = "rapidocr"
    confidence: Annotated[float, Field(ge=0, le=100)] = 60
    poll_interval_ms: Annotated[int, Field(ge=1, le=600_000)] = 1000
    scroll_retries: Annotated[int, Field(ge=0, le=1000)] = 3
    threads: Annotated[int, Field(ge=1, le=256)] = 2
    providers: Annotated[tuple[str, ...], Field(min_length=1)] = ("CPUExecutionProvider",)
    explore: bool = True


class Rule(Table):
    """Matches an element when all the keys that are given match."""

    text: Text | None = None
    id: Text | None = None
    screen: Text | None = None
    activity: Text | None = None

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not self.model_dump(exclude_none=True):
            raise ValueError("a rule needs at least one of text, id, screen and activity")
        return self

    def __str__(self) -> str:
        given = self.model_dump(exclude_none=True)
        return ", ".join(f'{key} = "{value}"' for key, value in given.items())


class GuardSettings(Table):
    enabled: bool = True
    mode: Literal["normal", "strict"] = "normal"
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

T = TypeVar("T", bound=Table)


class Settings:
    """All tables, the core's and the plugins'. `settings[GuardSettings]` gives one of them."""

    def __init__(self, tables: Mapping[str, Table]) -> None:
        self._tables = dict(tables)

    @classmethod
    def defaults(cls, schema: Mapping[str, type[Table]] = CORE_TABLES) -> Settings:
        return cls({name: table() for name, table in schema.items()})

    def __getitem__(self, kind: type[T]) -> T:
        return next(table for table in self._tables.values() if isinstance(table, kind))

    @property
    def table_names(self) -> set[str]:
        return set(self._tables)

    def given(self) -> dict[str, Any]:
        """The values that somebody set, as JSON. The rest follow the defaults."""
        tables = {
            name: table.model_dump(mode="json", exclude_unset=True)
            for name, table in self._tables.items()
        }
        return {name: values for name, values in tables.items() if values}

    def updated(self, changes: Mapping[str, Any], source: object = "settings") -> Settings:
        """These settings with `changes` laid over them. Errors name `source`."""
        tables = dict(self._tables)
        for name, values in changes.items():
            if name not in tables:
                raise InputError(f"{source}: unknown table {name}. {suggest(name, tables)}")
            if not isinstance(values, Mapping):
                raise InputError(f"{source}: {name} must be a table, written [{name}]")
            tables[name] = _updated_table(tables[name], name, values, source)
        return Settings(tables)

    def with_absolute_paths(self) -> Settings:
        """For a run that is resumed, or a job that is run, from another folder."""
        changes: dict[str, dict[str, object]] = {}
        for name, table in self._tables.items():
            for key in table.path_keys:
                if given := getattr(table, key):
                    changes.setdefault(name, {})[key] = (
                        _absolute(given) if isinstance(given, str) else list(map(_absolute, given))
                    )
        return self.updated(changes)

    def paths(self) -> list[str]:
        given = (getattr(table, key) for table in self._tables.values() for key in table.path_keys)
        return [
            path for each in given for path in ([each] if isinstance(each, str) else each or ())
        ]

    def with_file(self, path: Path) -> Settings:
        try:
            return self.updated(tomli.loads(read_text_file(path)), path)
        except (tomli.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"{path}: {error}") from error

    def with_assignments(self, assignments: Iterable[str]) -> Settings:
        """Apply `section.key=value` lines, where the value is TOML or a bare word."""
        changes: dict[str, Any] = {}
        for assignment in assignments:
            name, equals, text = assignment.partition("=")
            section, _, key = name.strip().partition(".")
            if not (equals and key):
                raise InputError(f"--set {assignment}: write it as section.key=value")
            key, _, entry = key.partition(".")
            value = _toml_or_word(text.strip())
            table = changes.setdefault(section, {})
            table[key] = _merged(table.get(key), {entry: value} if entry else value)
        return self.updated(changes, "--set")


def read_text_file(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start} is not UTF-8. Save it as UTF-8.") from None
    if len(text) > LARGEST_FILE:
        raise InputError(f"{path}: such a file may hold {LARGEST_FILE:,} characters")
    return text


def _updated_table(table: Table, name: str, values: Mapping[str, Any], source: object) -> Table:
    known = type(table).model_fields
    merged = table.model_dump(exclude_unset=True)
    for key, value in values.items():
        if key not in known:
            raise InputError(f"{source}: unknown setting {name}.{key}. {suggest(key, known)}")
        merged[key] = _merged(merged.get(key), value)
    try:
        return table.model_validate(merged)
    except ValidationError as error:
        raise InputError(describe_invalid(f"{source}: [{name}]", error)) from error


def _merged(old: object, new: object) -> object:
    return old | new if isinstance(old, dict) and isinstance(new, dict) else new


def _absolute(path: str) -> str:
    return str(Path(path).expanduser().absolute())


def _toml_or_word(text: str) -> object:
    try:
        value = tomli.loads(f"value = {text}")["value"]
    except (tomli.TOMLDecodeError, RecursionError):
        return text
    # Its setting knows whether 1234e5678901 is a number or a fingerprint.
    return text if type(value) in (int, float) else value
