"""What a run remembers. Each class is one table of run.db, and each field one column."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import IntEnum, StrEnum
from typing import Any, ClassVar

from tapwalk.ui.action import Verb
from tapwalk.ui.node import SEEN_TEXT


class Outcome(StrEnum):
    RUNNING = "running"
    COMPLETE = "complete"
    BUDGET = "budget"
    INTERRUPTED = "interrupted"


class Status(StrEnum):
    PENDING = "pending"
    DONE = "done"
    SKIPPED = "skipped"
    FAILED = "failed"


class Hold(StrEnum):
    """What would bring a skipped item back."""

    SIGHT = "sight"  # seeing it within reach
    ALIKE = "alike"  # a row of its list that turns out to differ
    SECOND_PASS = "second pass"


class Rank(IntEnum):
    """How likely an item is to lead somewhere new, most likely first."""

    NAVIGATION = 0  # tabs, menus and their entries, Next
    LIKELY = 1  # other buttons, and rows
    REVEALING = 2  # scrolling on, typing
    UNLIKELY = 3  # switches, long taps
    LEAVING = 4  # Up, Cancel, the tab that is already open
    SECOND_PASS = 5
    DUD = 6  # it did nothing in the run that this one learns from


class Result(StrEnum):
    IN_FLIGHT = "in flight"
    INTERRUPTED = "interrupted"
    NOT_DELIVERED = "not delivered"
    NO_CHANGE = "no change"
    CHANGED = "changed"
    KNOWN_SCREEN = "known screen"
    NEW_SCREEN = "new screen"
    OUTSIDE = "outside the app"
    CRASH = "crash"
    ANR = "anr"


FAULTS = (Result.CRASH, Result.ANR)


class Purpose(StrEnum):
    TRY = "try"
    FILL = "fill"  # a field, before its form is submitted
    ROUTE = "route"
    RECOVER = "recover"
    FLOW = "flow"  # a step of one of the user's flows
    CHECK = "check"  # a step of a finding's flow, to see whether that reproduces it


class Verdict(StrEnum):
    """What came of a row of data, or of a step."""

    IN_FLIGHT = "in flight"
    PASSED = "passed"
    SKIPPED = "skipped"  # an optional step that could not be done
    FAILED = "failed"
    UNCERTAIN = "uncertain"  # it was cut off, and may or may not have reached the app


@dataclass(frozen=True, slots=True)
class Record:
    table: ClassVar[str]
    primary_key: ClassVar[tuple[str, ...]] = ("id",)


@dataclass(frozen=True, slots=True)
class Run(Record):
    table = "run"
    app: str
    app_version: str
    started_at: float
    settings: dict[str, Any]
    outcome: Outcome = Outcome.RUNNING
    why: str = ""
    seconds: float = 0
    stale: int = 0  # clicks held back because the node had moved or gone
    outages: int = 0  # times that a device stopped answering
    id: int = 1


@dataclass(frozen=True, slots=True)
class DeviceRecord(Record):
    """One device, and where its part of the exploration stands."""

    table = "devices"
    id: int
    address: str
    model: str
    system: str
    build: str = ""
    bookmark: str = ""
    trail: tuple[str, ...] = ()  # the views that BACK should lead through, ending with this one
    strategy: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Screen(Record):
    table = "screens"
    id: str
    family: str
    name: str
    activity: str
    is_popup: bool
    depth: int  # the fewest steps from the start that are known to reach it
    alike_depth: int  # how many screens of its family in a row led to it
    found_at: int  # the number of the action that first reached it
    back_strays: bool = False  # BACK last went somewhere other than along the trail
    ignores_back: bool = False


@dataclass(frozen=True, slots=True)
class View(Record):
    """A screen as scrolled, toggled and filled in at one time."""

    table = "views"
    id: str
    screen: str
    state: str  # the same for views that differ only in the rows in sight
    keys: tuple[str, ...]  # of the elements within reach
    dump: str = ""  # that it was first seen in, which is kept unless its screen has enough


@dataclass(frozen=True, slots=True)
class Edge(Record):
    table = "edges"
    primary_key = ("source", "key", "target")
    source: str  # a view, or "" for a fresh launch
    key: str  # an element's, or "back" or "launch"
    target: str  # a view, or "" when it led to none
    count: int = 0  # none for a guess, such as that scrolling back undoes a scroll
    via: str = ""  # "crash", "anr", or the package that was passed through
    detour: int = 0  # actions needed to get from there to the target
    misses: int = 0  # times in a row that it was relied on and led elsewhere


@dataclass(frozen=True, slots=True)
class Item(Record):
    """One line of the checklist: one way to operate one control of one screen."""

    table = "items"
    id: str
    screen: str
    key: str
    verb: Verb
    label: str
    kind: str  # the node's class, without its package
    stable_id: str
    score: int
    rank: Rank
    number: int  # in order of discovery
    series: str = ""  # shared by the same control in each row of a list of data
    commits: bool = False  # it submits a form or flips a switch
    is_late: bool = False  # it appeared on a screen that was already known, and not by scrolling
    state: str = ""  # for a repeat in the second pass, the state to try it in
    rules: tuple[str, ...] = ()  # the user's rules that matched it
    status: Status = Status.PENDING
    reason: str = ""
    hold: Hold | None = None
    tries: int = 0
    stumbles: int = 0  # attempts that came to nothing
    action: int = 0  # the number of the action that last tried it
    result: Result | None = None
    led_to: str = ""  # a screen
    showed_more: bool = False  # trying it brought controls that were not known
    link: str = ""  # a digest of the address that it leads to

    @property
    def is_by_sight(self) -> bool:
        return self.kind == SEEN_TEXT


@dataclass(frozen=True, slots=True)
class ActionRecord(Record):
    """One action. It is saved before it is sent, and again with its result."""

    table = "actions"
    id: int
    device: int
    at: float
    purpose: Purpose
    verb: Verb
    label: str = ""
    screen: str = ""
    key: str = ""
    item: str = ""
    dump: str = ""
    node: int | None = None  # its index in that dump
    x: int | None = None
    y: int | None = None
    text: str = ""
    is_fallback: bool = False
    result: Result = Result.IN_FLIGHT
    led_to: str = ""
    note: str = ""
    view: str = ""
    step: dict[str, Any] = field(default_factory=dict)  # of a flow, that would do the same


@dataclass(frozen=True, slots=True)
class Dump(Record):
    table = "dumps"
    id: str
    screen: str
    packed: bytes


@dataclass(frozen=True, slots=True)
class Finding(Record):
    table = "findings"
    id: str  # its fingerprint
    kind: str
    error: str
    trace: str
    screen: str  # where it was set off, if on any
    steps: tuple[str, ...]  # its flow, as sentences
    actions: tuple[int, ...]  # that set it off, one for each occurrence. In a play, rows.
    flow: str = ""  # as TOML
    reproduced: bool | None = None  # by playing that flow
    replay: str = ""  # how that went, or why it was not tried
    log: str = ""  # the app's last lines, at its first occurrence


@dataclass(frozen=True, slots=True)
class Flaw(Record):
    """A remark of a screen check."""

    table = "flaws"

    id: str
    screen: str
    checker: str
    message: str
    bounds: tuple[int, ...]  # of its node, if it has one


@dataclass(frozen=True, slots=True)
class Login(Record):
    """One of the flows given with `--before`, and how it has fared."""

    table = "logins"

    id: str  # the name of its file
    step: dict[str, Any]  # the whole flow as one `if` step, with no secret in it
    passes: int = 0
    refusals: int = 0  # failures that the app may have counted against an account
    in_doubt: int = 0  # tries since the last pass whose end nobody saw
    why: str = ""  # the latest failure
    passed_on: tuple[str, ...] = ()  # screens
    failed_on: tuple[str, ...] = ()  # a screen for each failure that submitted nothing
    together: int = 1  # how many of its first targets share a screen
    is_barred: bool = False  # it is tried no more, and has stopped the run
    times: tuple[float, ...] = ()  # when its tries of the last hour began


@dataclass(frozen=True, slots=True)
class Play(Record):
    """What a run of `tapwalk play` plays. Its files are not copied, as they can hold secrets."""

    table = "play"

    flow: str
    csv: str
    encoding: str
    fingerprint: str  # of the CSV file
    columns: tuple[str, ...]  # that steps take
    total: int  # rows
    is_barred: bool = False  # its login kept failing
    failed_logins: int = 0  # in a row, up to the latest row
    id: int = 1


@dataclass(frozen=True, slots=True)
class Row(Record):
    """One row of data. It is saved before its first input, and again with its verdict."""

    table = "rows"

    id: int
    line: int
    verdict: Verdict = Verdict.IN_FLIGHT
    step: int | None = None  # that it ended on, if it did not pass
    message: str = ""
    picture: str = ""  # a path within the run
    seconds: float = 0
    cells: tuple[str, ...] = ()  # masked, unless they have proved to be no secret

    def cut_off(self) -> Row:
        message = "it was cut off, and is not sent again: see whether the app has it"
        return replace(self, verdict=Verdict.UNCERTAIN, message=message)


@dataclass(frozen=True, slots=True)
class PlayedStep(Record):
    table = "steps"
    primary_key = ("row", "number")

    row: int
    number: int  # from 1
    what: str
    verdict: Verdict
    note: str
    seconds: float
    inputs: int
    clicks: int | None = None  # of a conditional click
    timed_out: bool | None = None
