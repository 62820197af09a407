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
from tapwalk.device.errors import DeviceError, DeviceTimeout, NotDelivered, ReplyLost
from tapwalk.device.protocol import (
    Caution,
    Check,
    Deed,
    Device,
    DeviceInfo,
    DeviceRequest,
    Problem,
    Scheme,
    Vitals,
    is_app_file,
)
from tapwalk.errors import Busy, InputError, TapwalkError, closest, describe_invalid, suggest
from tapwalk.explore.strategy import Choice, Finish, GoBack, Goto, LookAgain, Strategy, Survey, Try
from tapwalk.hookspecs import Offer, hookimpl
from tapwalk.locks import exclusively
from tapwalk.registry import default_settings, open_device, read_screens, strategy_names
from tapwalk.store.records import Item, Rank, Result, Screen
from tapwalk.ui.action import Verb
from tapwalk.ui.geometry import Point, Rect
from tapwalk.ui.identity import identify
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import Owner, Place, Prompt, Snapshot, Window, WindowKind
from tapwalk.vision.engine import OcrEngine, TextLine, Word

if TYPE_CHECKING:
    from tapwalk.console.watch import watch_run
    from tapwalk.looking import open_vision, vision_of
    from tapwalk.playing import play
    from tapwalk.progress import Progress, Watcher
    from tapwalk.recording import record
    from tapwalk.report.diff.outputs import Diff, diff
    from tapwalk.report.model import Report, read_report
    from tapwalk.runner import explore, resume
    from tapwalk.settings import Settings, Table, VisionSettings
    from tapwalk.vision.by_sight import Vision
    from tapwalk.vision.matching import Match
    from tapwalk.vision.polling import ClickResult

# Every plugin imports this module, even for `tapwalk --help`, so what is slow loads on first use.
_LOADED_ON_USE = {
    "ClickResult": "tapwalk.vision.polling",
    "Diff": "tapwalk.report.diff.outputs",
    "diff": "tapwalk.report.diff.outputs",
    "Match": "tapwalk.vision.matching",
    "Progress": "tapwalk.progress",
    "Report": "tapwalk.report.model",
    "Settings": "tapwalk.settings",
    "Table": "tapwalk.settings",
    "Vision": "tapwalk.vision.by_sight",
    "VisionSettings": "tapwalk.settings",
    "Watcher": "tapwalk.progress",
    "explore": "tapwalk.runner",
    "open_vision": "tapwalk.looking",
    "play": "tapwalk.playing",
    "record": "tapwalk.recording",
    "read_report": "tapwalk.report.model",
    "resume": "tapwalk.runner",
    "vision_of": "tapwalk.looking",
    "watch_run": "tapwalk.console.watch",
}


def __getattr__(name: str) -> object:
    if name not in _LOADED_ON_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return resolve_name(f"{_LOADED_ON_USE[name]}:{name}")


__all__ = [
    "Busy",
    "Caution",
    "Check",
    "Choice",
    "ClickResult",
    "Deed",
    "Device",
    "DeviceError",
    "DeviceInfo",
    "DeviceRequest",
    "DeviceTimeout",
    "Diff",
    "Finish",
    "GoBack",
    "Goto",
    "InputError",
    "Item",
    "LookAgain",
    "Match",
    "Node",
    "NotDelivered",
    "OcrEngine",
    "Offer",
    "Owner",
    "Place",
    "Point",
    "Problem",
    "Progress",
    "Prompt",
    "Rank",
    "Rect",
    "ReplyLost",
    "Report",
    "Result",
    "Role",
    "Scheme",
    "Screen",
    "Settings",
    "SettingsSource",
    "Snapshot",
    "Strategy",
    "Survey",
    "Table",
    "TapwalkError",
    "TextLine",
    "Try",
    "Verb",
    "Vision",
    "VisionSettings",
    "Vitals",
    "Watcher",
    "Window",
    "WindowKind",
    "Word",
    "closest",
    "default_settings",
    "describe_invalid",
    "diff",
    "exclusively",
    "explore",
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
    "record",
    "resume",
    "settings_options",
    "strategy_names",
    "suggest",
    "verbose_option",
    "vision_of",
    "watch_run",
]
