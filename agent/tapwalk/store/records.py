"""The records of a run. Each class is one table of run.db, and each field is one column.

Field names and enum values are stored, so they cannot be renamed.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import IntEnum, StrEnum
from typing import Any, ClassVar, NamedTuple

from tapwalk.ui.action import Verb
from tapwalk.ui.node import SEEN_TEXT, Region


class Outcome(StrEnum):
    """How a run ended, or that it has not."""

    RUNNING = "running"
    COMPLETE = "complete"
    BUDGET = "budget"
    INTERRUPTED = "interrupted"


class Status(StrEnum):
    """Where an item stands on the checklist."""

    PENDING = "pending"
    DONE = "done"
    SKIPPED = "skipped"
    FAILED = "failed"


class Hold(StrEnum):
    """What would make a skipped item pending again."""

    SIGHT = "sight"  # seeing it within reach
    ALIKE = "alike"  # a row of its list that turns out to differ
    SECOND_PASS = "second pass"


class Rank(IntEnum):
    """How likely an item is to lead somewhere new. A lower rank is likelier."""

    NAVIGATION = 0  # tabs, menus and their entries, Next
    LIKELY = 1  # other buttons, and rows
    REVEALING = 2  # scrolling on, typing
    UNLIKELY = 3  # switches, long taps
    LEAVING = 4  # Up, Cancel, the tab that is already open
    SECOND_PASS = 5
    DUD = 6  # it did nothing or was a trap in the earlier run, or it destroys data


class Result(StrEnum):
    """What an action led to."""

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


IS_FLIP = "json_extract(step, '$.checked') is not null and result != 'not delivered'"
"""SQL for the actions that flipped a switch."""
FAULTS = (Result.CRASH, Result.ANR)


class Purpose(StrEnum):
    """Why an action was sent."""

    TRY = "try"
    FILL = "fill"  # a field, before its form is submitted
    ROUTE = "route"
    RECOVER = "recover"
    FLOW = "flow"  # a step of one of the user's flows
    PROBE = "probe"
    RESTORE = "restore"  # it puts back what the run has changed
    CHECK = "check"  # a step of a finding's flow, to see whether that reproduces it


class Family(StrEnum):
    """The kinds of probe, in the order in which they are run. Each but `RULES` has a setting.

    Text comes last, because what it saves can spoil a screen for good.
    """

    RULES = "rules"
    OTHER_APPS = "other_apps"
    OWN_DATA = "own_data"
    LIFECYCLE = "lifecycle"
    HASTE = "haste"
    CONDITIONS = "conditions"
    SETTINGS = "settings"
    TEXT = "text"


class Verdict(StrEnum):
    """How a row of data or a step of a flow ended."""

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
    """The run as a whole.

    - `app`, `app_version`: what was explored.
    - `started_at`: the time of its first start, in seconds since the epoch.
    - `settings`: the settings that were given, by table.
    - `outcome`, `why`: how it ended, and a phrase that says why.
    - `seconds`: the time that it has worked, over all resumes.
    - `stale`: how many clicks were held back because the node had moved or gone.
    - `outages`: how many times a device stopped answering.
    - `matched_values`: the keys of `inputs.values` that have named a control.
    - `activities`: those that the app declares, if the device knows them.
    """

    table = "run"
    app: str
    app_version: str
    started_at: float
    settings: dict[str, Any]
    outcome: Outcome = Outcome.RUNNING
    why: str = ""
    seconds: float = 0
    stale: int = 0
    outages: int = 0
    id: int = 1
    matched_values: tuple[str, ...] = ()
    activities: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class DeviceRecord(Record):
    """One device of a run, and where its part of the exploration stands.

    - `id`: its number in the run, from 1.
    - `address`, `model`, `system`, `build`: as in `DeviceInfo`.
    - `bookmark`: how far its problems have been read.
    - `trail`: the views that BACK should lead through, ending with the current one.
    - `strategy`: the strategy's memory.
    - `has_changed_settings`: True from when a probe may change the app's settings until they are
      put back.
    """

    table = "devices"
    id: int
    address: str
    model: str
    system: str
    build: str = ""
    bookmark: str = ""
    trail: tuple[str, ...] = ()
    strategy: dict[str, Any] = field(default_factory=dict)
    has_changed_settings: bool = False


@dataclass(frozen=True, slots=True)
class Screen(Record):
    """One screen of the map.

    - `id`, `family`, `name`: as `identify` gives them. Screens of one family are built alike.
    - `activity`: the device's own name for the place.
    - `is_popup`: True for a dialog, a menu or a drawer.
    - `depth`: the fewest steps from the start that are known to reach it.
    - `alike_depth`: how many screens of its family in a row led to it.
    - `found_at`: the number of the action that first reached it.
    - `back_strays`: True if BACK last led somewhere other than the previous screen.
    - `ignores_back`: True if BACK did nothing, or led deeper into its family.
    - `address`: where it was first seen, on a device that can open addresses.
    - `former_ids`: the ids that the first release gave to what is now this one screen.
    """

    table = "screens"
    id: str
    family: str
    name: str
    activity: str
    is_popup: bool
    depth: int
    alike_depth: int
    found_at: int
    back_strays: bool = False
    ignores_back: bool = False
    address: str = ""
    former_ids: tuple[str, ...] = ()

    @property
    def ids(self) -> tuple[str, ...]:
        return (self.id, *self.former_ids)


@dataclass(frozen=True, slots=True)
class View(Record):
    """One screen as it was scrolled, toggled and filled in at one time."""

    table = "views"
    id: str
    screen: str
    state: str  # the same for views that differ only in the rows in sight
    keys: tuple[str, ...]  # the keys of the elements that are within reach
    dump: str = ""  # the dump that it was first seen in, which may not have been kept
    address: str = ""  # set if a page looked like this when that address had just been loaded


@dataclass(frozen=True, slots=True)
class Edge(Record):
    """One place that an action from one view has led to."""

    table = "edges"
    primary_key = ("source", "key", "target")
    source: str  # a view, or "" for a fresh launch
    key: str  # an element's, or "back" or "launch"
    target: str  # a view, or "" when it led to none
    count: int = 0  # 0 for a guess, such as that scrolling back undoes a scroll
    via: str = ""  # "crash", "anr", or the package that was passed through
    detour: int = 0  # actions needed to get from there to the target
    misses: int = 0  # times in a row that it was relied on and led elsewhere


@dataclass(frozen=True, slots=True)
class Item(Record):
    """One line of the checklist: one way to operate one control of one screen.

    What it is:

    - `id`, `screen`, `key`: its own id, its screen's id, and the key that finds it on that screen.
    - `verb`, `label`, `kind`: what is done, to which control, and that control's class.
    - `stable_id`, `score`: the node's stable id, and how stable that is, from 0 to 100.
    - `rank`, `number`: how likely it is to lead somewhere new, and its place in order of discovery.
    - `series`: shared by the same control in each row of a list of data.
    - `commits`: True if it submits a form or flips a switch.
    - `is_late`: True if it appeared on a screen that was already known, and not by scrolling.
    - `state`: for a repeat in the second pass, the state of the screen to try it in.
    - `rules`: the user's guard rules that matched it.
    - `link`: a digest of the address that it leads to.
    - `form`: a number that the controls of one form share, or 0 if the device does not know it.
    - `address`: that of the page on which it was first seen, if that is not its screen's.
    - `destroys`: True if only the guard's disposable mode allows it, after all other work.
    - `part`: shared by the same control, among the same neighbours, on other screens. Links share
      it if their addresses differ only in data.
    - `region`: whether it is a tab, or in a part of a web page that other screens have too.

    How it has fared:

    - `status`, `reason`: where it stands, and why it was skipped or failed.
    - `hold`: for a skipped item, what would make it pending again.
    - `tries`, `stumbles`: how often it was tried, and how often a try could not be made or seen.
    - `action`, `result`: the number of the action that last tried it, and what that led to.
    - `led_to`: the id of the screen that it led to, or the package of another app.
    - `showed_more`: True if trying it revealed controls that were not known.
    - `changes_text`: True if trying it changed what its screen says, if only in a number.
    - `effect`: a digest of what it did, for comparing it with the same control on other screens.
    - `refusal`: for a submit, what the app said when it last refused the form, unless it took it.
    """

    table = "items"
    id: str
    screen: str
    key: str
    verb: Verb
    label: str
    kind: str
    stable_id: str
    score: int
    rank: Rank
    number: int
    series: str = ""
    commits: bool = False
    is_late: bool = False
    state: str = ""
    rules: tuple[str, ...] = ()
    status: Status = Status.PENDING
    reason: str = ""
    hold: Hold | None = None
    tries: int = 0
    stumbles: int = 0
    action: int = 0
    result: Result | None = None
    led_to: str = ""
    showed_more: bool = False
    link: str = ""
    changes_text: bool = False
    form: int = 0
    address: str = ""
    destroys: bool = False
    part: str = ""
    region: Region = Region.UNKNOWN
    effect: str = ""
    refusal: str = ""

    @property
    def is_switch(self) -> bool:
        return self.commits and self.rank is Rank.UNLIKELY

    @property
    def is_submit(self) -> bool:
        """A link such as "Create" only leads to a form."""
        return self.commits and not (self.is_switch or self.link)

    @property
    def is_by_sight(self) -> bool:
        return self.kind == SEEN_TEXT


@dataclass(frozen=True, slots=True)
class Probe(Record):
    """One attempt to break a screen.

    - `family`, `script`: its kind, and the name of the function that carries it out.
    - `screen`, `key`, `value`: the screen's id and, if the script needs them, a control and more.
    - `label`, `number`: what it does in words, and its place in the order of planning.
    - `status`, `reason`: where it stands, and why it was skipped or failed.
    - `stumbles`: how often it was begun and cut off.
    """

    table = "probes"

    id: str
    family: Family
    script: str
    screen: str
    label: str
    number: int
    key: str = ""
    value: str = ""
    status: Status = Status.PENDING
    reason: str = ""
    stumbles: int = 0


@dataclass(frozen=True, slots=True)
class Change(Record):
    """A value that was there before the run, and that the run has changed.

    - `device`, `screen`, `activity`, `address`: where its control is.
    - `thing`: the name of what the screen showed, or else the screen's title.
    - `key`, `label`: its control.
    - `before`, `after`: the value that the run found, and the last one that it gave it.
    - `action`: the number of the action that changed it.
    - `is_of_form`, `is_of_name`: whether its form edits that thing, and it is the thing's name.
    - `is_reversible`: False if typing `before` would not give back all that it held.
    - `is_saved`: True if its form was submitted with the change.
    - `is_put_back`, `tries`: whether it was seen to hold `before` again, and after how many tries.
    """

    table = "changes"

    id: str
    device: int
    screen: str
    activity: str
    address: str
    thing: str
    key: str
    label: str
    before: str
    after: str
    action: int
    is_of_form: bool
    is_of_name: bool
    is_reversible: bool
    is_saved: bool = False
    is_put_back: bool = False
    tries: int = 0


@dataclass(frozen=True, slots=True)
class Creation(Record):
    """Something that the run has made: its form's `screen`, and the `key` and text of its name."""

    table = "creations"

    id: str
    screen: str
    key: str
    name: str


@dataclass(frozen=True, slots=True)
class Write(Record):
    """A request that may have changed a site's data, with the `action` that it followed."""

    table = "writes"

    id: str
    action: int
    method: str
    path: str
    status: int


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
    step: dict[str, Any] = field(default_factory=dict)  # the flow step that would send it again
    probe: str = ""  # the probe that sent it
    needs: tuple[int, ...] = ()  # the actions with which that probe had prepared for it
    address: str = ""  # of the page that it led to


@dataclass(frozen=True, slots=True)
class Dump(Record):
    table = "dumps"
    id: str
    screen: str
    packed: bytes


class Variant(NamedTuple):
    """One way in which a fault has shown: with one message, after one control or input."""

    fingerprint: str  # its problem's, a dot, and a digest of `gist` and `trigger_key`
    error: str
    gist: str  # a digest of the error without its data
    trigger: str
    trigger_key: str  # empty if it was set off by travelling to a screen
    site: str  # a digest of the problem's

    @property
    def plain_fingerprint(self) -> str:
        return self.fingerprint.partition(".")[0]


class Frame(NamedTuple):
    """The picture of one step of a finding: the screen just before it, and the control it uses."""

    screen: str = ""  # of the map, or else the name under which a play has kept a dump
    key: str = ""  # of the control on that screen
    shot: str = ""  # the name of a picture in findings/ that a replay took, which is shown first
    display: tuple[int, ...] = ()  # the bounds of that picture
    box: tuple[int, ...] = ()  # of the control, in that picture or in a play's dump


@dataclass(frozen=True, slots=True)
class Finding(Record):
    """One bug, however often it occurred.

    - `id`: its fingerprint, which is the same in every run.
    - `kind`, `error`, `trace`: as in the first `Problem` that had this fingerprint.
    - `screen`: the id of the screen on which it was set off, if there was one.
    - `actions`: the number of the action that set off each occurrence. In a play, of the row.
    - `flow`, `steps`: a flow that should reproduce it, as TOML and as sentences.
    - `reproduced`: whether playing that flow showed it again, or None if it was not played.
    - `replay`: a phrase that says how the replay went, or why there was none.
    - `log`: the app's last lines at its first occurrence.
    - `shown_on`: the name of the screen on which it first showed.
    - `oracle`, `odd_input`, `proof`: as in that `Problem`.
    - `aliases`, `kin`: the other fingerprints that the same bug has had, and a digest that any
      further ones will share.
    - `on_fresh_data`: whether its flow showed it after the app's data was reset, if that was tried.
    - `is_shrunk`: True once no shorter flow is being looked for.
    - `variants`: for a crash or a freeze, each distinct message and trigger. Each has an `error`,
      a `trigger` and an exact `fingerprint`.
    - `frames`: a picture for each of `steps`, and maybe one more of how they ended.
    """

    table = "findings"
    id: str
    kind: str
    error: str
    trace: str
    screen: str
    steps: tuple[str, ...]
    actions: tuple[int, ...]
    flow: str = ""
    reproduced: bool | None = None
    replay: str = ""
    log: str = ""
    shown_on: str = ""
    oracle: str = ""
    aliases: tuple[str, ...] = ()
    kin: str = ""
    odd_input: str = ""
    proof: tuple[dict[str, Any], ...] = ()
    on_fresh_data: bool | None = None
    is_shrunk: bool = True
    variants: tuple[Variant, ...] = ()
    frames: tuple[Frame, ...] = ()

    @property
    def fingerprints(self) -> set[str]:
        """All the plain fingerprints that it answers to. Another finding may share one."""
        return {self.id, *self.aliases, *(each.plain_fingerprint for each in self.variants)}

    @property
    def counts(self) -> bool:
        """What an oracle reports is only a remark until a replay has shown it again."""
        return not self.oracle or bool(self.reproduced)


@dataclass(frozen=True, slots=True)
class Flaw(Record):
    """A stored `Remark`: the `message` that the check called `checker` gave on a `screen`."""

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
    in_doubt: int = 0  # tries since the last pass whose result was never seen
    why: str = ""  # the latest failure
    passed_on: tuple[str, ...] = ()  # screens
    failed_on: tuple[str, ...] = ()  # a screen for each failure that submitted nothing
    together: int = 1  # how many of its first targets share a screen
    is_barred: bool = False  # it is tried no more, and has stopped the run
    times: tuple[float, ...] = ()  # when its tries of the last hour began


@dataclass(frozen=True, slots=True)
class Handler(Record):
    """One of the flows given with `--handler`, and how it has fared."""

    table = "handlers"

    id: str  # the name of its file
    step: dict[str, Any]  # the whole flow as one `if` step, with no secret in it
    plays: int = 0
    why: str = ""  # the latest failure
    given_up_on: tuple[str, ...] = ()  # the screens that it could not get rid of


@dataclass(frozen=True, slots=True)
class Setup(Record):
    """One of the flows given with `--setup`."""

    table = "setups"

    id: str  # the name of its file
    passed_on: tuple[int, ...] = ()  # devices
    why: str = ""  # the failure that has stopped the run


STAGE = "stage "  # the key of a stage's edge is this and a number


@dataclass(frozen=True, slots=True)
class Stage(Record):
    """The steps that a set-up played on one screen. They are one edge of the map.

    - `id`, `screen`, `led_to`: the key of that edge, and the screens that it first joined.
    - `setup`, `outline`: the name of the flow, and a digest of its steps as they then were.
    - `paths`: the place of each step in that flow, such as "2.1".
    - `step`: all of them as one `run` step, with no secret in it.
    - `objection`: what the guard has against one of them, so that no route may repeat it.
    - `has_secret`, `misses`: whether it enters one, and how often in a row it has led elsewhere.
    """

    table = "stages"

    id: str
    setup: str
    outline: str
    screen: str
    led_to: str = ""
    paths: tuple[str, ...] = ()
    step: dict[str, Any] = field(default_factory=dict)
    objection: str = ""
    has_secret: bool = False
    misses: int = 0


@dataclass(frozen=True, slots=True)
class Play(Record):
    """What a run of `tapwalk play` plays. Its files are not copied, as they can hold secrets."""

    table = "play"

    flow: str
    csv: str
    encoding: str
    fingerprint: str  # of the CSV file
    columns: tuple[str, ...]  # the names of the columns that steps take
    total: int  # rows
    is_barred: bool = False  # its login kept failing
    failed_logins: int = 0  # how many rows in a row have failed to log in
    id: int = 1

    @property
    def is_of_folder(self) -> bool:
        """If so, `flow` is a folder, and each row is one of its flows, named by its only cell."""
        return bool(self.columns) and not self.csv


@dataclass(frozen=True, slots=True)
class Row(Record):
    """One row of data. It is saved before its first input, and again with its verdict."""

    table = "rows"

    id: int
    line: int
    verdict: Verdict = Verdict.IN_FLIGHT
    step: int | None = None  # the step that it ended on, if it did not pass
    message: str = ""
    picture: str = ""  # a path within the run
    seconds: float = 0
    cells: tuple[str, ...] = ()  # masked, unless they have proved to be no secret

    def cut_off(self) -> Row:
        message = "it was cut off, and is not sent again: see whether the app has it"
        return replace(self, verdict=Verdict.UNCERTAIN, message=message)


@dataclass(frozen=True, slots=True)
class PlayedStep(Record):
    """The result of one step of one row."""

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
