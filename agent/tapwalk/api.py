"""Everything that plugins and other programs may import. The rest of tapwalk is private."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from tapwalk.console.options import (
    SettingsSource,
    json_option,
    out_option,
    print_json,
    settings_options,
    verbose_option,
)
from tapwalk.device.errors import DeviceError, DeviceTimeout, InputRefused, NotDelivered, ReplyLost
from tapwalk.device.protocol import (
    Caution,
    Check,
    Deed,
    Device,
    DeviceInfo,
    DeviceRequest,
    FailedRequest,
    Problem,
    Scheme,
    Vitals,
    Writing,
    WritingRequest,
    is_app_file,
)
from tapwalk.device.samples import Sample, samples
from tapwalk.errors import Busy, InputError, TapwalkError, closest, describe_invalid, suggest
from tapwalk.explore.strategy import (
    Choice,
    Finish,
    GoBack,
    Goto,
    LookAgain,
    PastAction,
    Repeat,
    Strategy,
    Survey,
    Try,
    TypeText,
)
from tapwalk.hooks.specs import Offer, hookimpl
from tapwalk.runs.registry import (
    default_settings,
    open_device,
    read_screens,
    strategy_class,
    strategy_names,
)
from tapwalk.store.locks import exclusively
from tapwalk.store.records import Finding, Item, Rank, Result, Screen
from tapwalk.ui.action import Action, Verb
from tapwalk.ui.element import Element, controls_of
from tapwalk.ui.geometry import Point, Rect
from tapwalk.ui.identity import identify
from tapwalk.ui.layout import row_of
from tapwalk.ui.node import Demands, Drop, Node, Region, Role
from tapwalk.ui.snapshot import Owner, Place, Prompt, Snapshot, Window, WindowKind
from tapwalk.ui.text import Phrases, folded, without_numbers, words
from tapwalk.ui.touch import Surface
from tapwalk.vision.engine import OcrEngine, TextLine, Word

if TYPE_CHECKING:
    from tapwalk.console.watch import watch_run
    from tapwalk.drive.events import (
        ActionDone,
        Event,
        FindingMade,
        RunEnded,
        RunStarted,
        ScreenFound,
    )
    from tapwalk.drive.extensions import Remark, Sight
    from tapwalk.drive.oracles.observation import Observation
    from tapwalk.drive.oracles.rules import rule, whenever
    from tapwalk.drive.progress import Progress, Watcher
    from tapwalk.flows.secrets import read_secret
    from tapwalk.report.diff.outputs import Diff, diff
    from tapwalk.report.model import Report
    from tapwalk.report.reader import read_report
    from tapwalk.report.states import Move, State, read_states
    from tapwalk.runs.explore import explore, resume
    from tapwalk.runs.play import play
    from tapwalk.runs.record import record
    from tapwalk.runs.vision import open_vision, vision_of
    from tapwalk.settings.loader import Settings, read_text_file
    from tapwalk.settings.paths import absolute_path
    from tapwalk.settings.tables import Table, VisionSettings
    from tapwalk.vision.by_sight import Vision
    from tapwalk.vision.matching import Match
    from tapwalk.vision.polling import ClickResult

# Every plugin imports this module, even for `tapwalk --help`, so what is slow loads on first use.
_LOADED_ON_USE = {
    "tapwalk.console.watch": ["watch_run"],
    "tapwalk.drive.events": [
        "ActionDone",
        "Event",
        "FindingMade",
        "RunEnded",
        "RunStarted",
        "ScreenFound",
    ],
    "tapwalk.drive.extensions": ["Remark", "Sight"],
    "tapwalk.drive.oracles.observation": ["Observation"],
    "tapwalk.drive.oracles.rules": ["rule", "whenever"],
    "tapwalk.runs.vision": ["open_vision", "vision_of"],
    "tapwalk.runs.play": ["play"],
    "tapwalk.drive.progress": ["Progress", "Watcher"],
    "tapwalk.runs.record": ["record"],
    "tapwalk.report.diff.outputs": ["Diff", "diff"],
    "tapwalk.report.model": ["Report"],
    "tapwalk.report.reader": ["read_report"],
    "tapwalk.report.states": ["Move", "State", "read_states"],
    "tapwalk.runs.explore": ["explore", "resume"],
    "tapwalk.flows.secrets": ["read_secret"],
    "tapwalk.settings.loader": ["Settings", "read_text_file"],
    "tapwalk.settings.paths": ["absolute_path"],
    "tapwalk.settings.tables": ["Table", "VisionSettings"],
    "tapwalk.vision.by_sight": ["Vision"],
    "tapwalk.vision.matching": ["Match"],
    "tapwalk.vision.polling": ["ClickResult"],
}


def __getattr__(name: str) -> object:
    for module, names in _LOADED_ON_USE.items():
        if name in names:
            return resolve_name(f"{module}:{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "Action",
    "ActionDone",
    "Busy",
    "Caution",
    "Check",
    "Choice",
    "ClickResult",
    "Deed",
    "Demands",
    "Device",
    "DeviceError",
    "DeviceInfo",
    "DeviceRequest",
    "DeviceTimeout",
    "Diff",
    "Drop",
    "Element",
    "Event",
    "FailedRequest",
    "Finding",
    "FindingMade",
    "Finish",
    "GoBack",
    "Goto",
    "InputError",
    "InputRefused",
    "Item",
    "LookAgain",
    "Match",
    "Move",
    "Node",
    "NotDelivered",
    "Observation",
    "OcrEngine",
    "Offer",
    "Owner",
    "PastAction",
    "Phrases",
    "Place",
    "Point",
    "Problem",
    "Progress",
    "Prompt",
    "Rank",
    "Rect",
    "Region",
    "Remark",
    "Repeat",
    "ReplyLost",
    "Report",
    "Result",
    "Role",
    "RunEnded",
    "RunStarted",
    "Sample",
    "Scheme",
    "Screen",
    "ScreenFound",
    "Settings",
    "SettingsSource",
    "Sight",
    "Snapshot",
    "State",
    "Strategy",
    "Surface",
    "Survey",
    "Table",
    "TapwalkError",
    "TextLine",
    "Try",
    "TypeText",
    "Verb",
    "Vision",
    "VisionSettings",
    "Vitals",
    "Watcher",
    "Window",
    "WindowKind",
    "Word",
    "Writing",
    "WritingRequest",
    "absolute_path",
    "closest",
    "controls_of",
    "default_settings",
    "describe_invalid",
    "diff",
    "exclusively",
    "explore",
    "folded",
    "hookimpl",
    "identify",
    "is_app_file",
    "json_option",
    "open_device",
    "open_vision",
    "out_option",
    "play",
    "print_json",
    "read_report",
    "read_screens",
    "read_secret",
    "read_states",
    "read_text_file",
    "record",
    "resume",
    "row_of",
    "rule",
    "samples",
    "settings_options",
    "strategy_class",
    "strategy_names",
    "suggest",
    "verbose_option",
    "vision_of",
    "watch_run",
    "whenever",
    "without_numbers",
    "words",
]
