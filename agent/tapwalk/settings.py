"""Typed settings: defaults, then a TOML file, then `--set section.key=value`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

import tomli
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from tapwalk.errors import InputError, describe_invalid, suggest

LARGEST_FILE = 1_000_000

Count = Annotated[int, Field(ge=1)]
Milliseconds = Annotated[int, Field(ge=0, le=600_000)]
Seconds = Annotated[float, Field(ge=0, le=86_400)]
Text = Annotated[str, Field(min_length=1)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class Table(BaseModel):
    """One table of the settings file. Plugins subclass this for their own."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )


class ExploreSettings(Table):
    strategy: str = "frontier"
    seed: int = 0
    max_actions: Count | None = None
    max_minutes: Annotated[float, Field(gt=0)] | None = None
    max_depth: Annotated[int, Field(ge=0)] | None = None
    second_pass: bool = True
    screenshots: bool = True
    before: Texts = ()


class FlowSettings(Table):
    timeout_s: Seconds = 10
    optional_timeout_s: Seconds = 2
    failed_logins: Count = 2


class FindingSettings(Table):
    replay: bool = True
    replay_actions: Count = 200


class LimitSettings(Table):
    alike_rows: Count = 5
    scrolls: Count = 20
    rows: Count = 100
    late_controls: Count = 25
    alike_screens: Count = 1000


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
    "flows": FlowSettings,
    "findings": FindingSettings,
    "limits": LimitSettings,
    "settle": SettleSettings,
    "recovery": RecoverySettings,
    "vision": VisionSettings,
    "guard": GuardSettings,
    "permissions": PermissionSettings,
    "inputs": InputSettings,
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
        before = [str(Path(path).absolute()) for path in self[ExploreSettings].before]
        return self.updated({"explore": {"before": before}}) if before else self

    def with_file(self, path: Path) -> Settings:
        try:
            return self.updated(tomli.loads(read_toml_text(path)), path)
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


def read_toml_text(path: Path) -> str:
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


def _toml_or_word(text: str) -> object:
    try:
        return tomli.loads(f"value = {text}")["value"]
    except (tomli.TOMLDecodeError, RecursionError):
        return text
