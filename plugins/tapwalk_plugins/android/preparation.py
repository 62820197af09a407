"""Sets a phone up for the length of a run."""

from __future__ import annotations

import re

from tapwalk.api import DeviceError
from tapwalk_plugins.android.adb import Link
from tapwalk_plugins.android.undo import UndoList

_NAME = "preparation"
_SETTINGS = {
    "global stay_on_while_plugged_in": "7",  # on any source of power
    "secure immersive_mode_confirmations": "confirmed",  # no "Viewing full screen" over the app
}
# The automation server logs each request and each text that it sets, and adbd each command.
TAGS_WITH_TYPED_TEXT = ("UIAutomatorStub", "UiObject", "adbd")
# This one logs every invisible node of every dump, which pushes the app's lines out of the log.
_SILENCED_TAGS = (*TAGS_WITH_TYPED_TEXT, "AccessibilityNodeInfoDumper")


def prepare(link: Link, undo: UndoList) -> None:
    """Keep the screen on and the log free of typed text. Repeat it after a reboot.

    A phone may refuse any of this, and a run then does without. `tapwalk doctor` says so.
    """
    if _NAME not in undo:
        undo.save(_NAME, [*(_setting_as_it_is(link, key) for key in _SETTINGS), *_levels(link)])
    changes = [f"setprop log.tag.{tag} S" for tag in _SILENCED_TAGS]
    changes += [f"settings put {key} {value}" for key, value in _SETTINGS.items()]
    link.shell("; ".join(changes))


def _setting_as_it_is(link: Link, key: str) -> str:
    answer = link.shell(f"settings get {key}").strip()
    value = answer.rpartition("\n")[2]  # some phones print the linker's warnings first
    if not re.fullmatch(r"[\w.,]*", value):
        raise DeviceError(f"{link.serial} did not report the setting {key}. It may be booting.")
    return f"settings delete {key}" if value == "null" else f"settings put {key} '{value}'"


def _levels(link: Link) -> list[str]:
    levels = dict(re.findall(r"\[log\.tag\.(\w+)\]: \[(\w*)\]", link.shell("getprop")))
    return [f"setprop log.tag.{tag} '{levels.get(tag, '')}'" for tag in _SILENCED_TAGS]
