"""What kept a run from covering more, and what to copy to change each thing."""

from __future__ import annotations

import json
import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tapwalk.drive.guard.rules import denies
from tapwalk.flows.file import toml_value
from tapwalk.report.model import Report
from tapwalk.settings.tables import GuardSettings, LimitSettings
from tapwalk.store.cache import Cache
from tapwalk.store.reasons import Reason, kind_of, split_setting
from tapwalk.store.records import Item, Outcome, Status
from tapwalk.ui.element import exact_names

_NOT_TRIED = "not tried yet"
_WHY_LEFT = f"iif(status = 'pending', '{_NOT_TRIED}', reason)"
_HEADINGS = {
    Reason.LOGIN_WALL: "a login wall",
    Reason.STRICT: "forms and switches, in strict mode",
    Reason.EXISTING_DATA: "data that was there before the run",
    Reason.USER_RULE: "guarded by your own rules",
    Reason.EARLIER_TRAP: "traps of the earlier run",
}
_LIMIT_RAISED_BY = 4


@dataclass(frozen=True)
class Remedy:
    """A sentence that says what to do, and the text to copy for that."""

    how: str
    text: str = ""


@dataclass(frozen=True)
class CoverageGap:
    """The items that were left untried for one reason. `remedy` is for all of them at once."""

    what: str
    remedy: Remedy | None
    items: Sequence[Item]


class Coverage:
    """The gaps of one run, and the remedies that fit its settings."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._settings = report.run.settings
        self._guard = GuardSettings.model_validate(self._settings.get("guard", {}))
        self._names = Cache(self._load_names)

    @cached_property
    def gaps(self) -> list[CoverageGap]:
        items, reasons = self._report.items, defaultdict(list)
        for reason in dict.fromkeys(items.column(_WHY_LEFT)):
            if reason and not kind_of(reason) & (Reason.RETRIED | Reason.TRIED_ELSEWHERE):
                reasons[_heading(reason)].append(reason)
        is_among = f"{_WHY_LEFT} in (select value from json_each(?))"
        groups = {what: items.selection(is_among, json.dumps(r)) for what, r in reasons.items()}
        found = [CoverageGap(what, self._for_all(each[0]), each) for what, each in groups.items()]
        return sorted(
            found, key=lambda gap: (not (gap.remedy or self.for_one(gap.items[0])), -len(gap.items))
        )

    @cached_property
    def liftable(self) -> list[tuple[Item, Remedy]]:
        """Each item that a rule of its own would free, with that rule."""
        items = (item for gap in self.gaps if gap.what != _NOT_TRIED for item in gap.items)
        return [(item, remedy) for item in items if (remedy := self.for_one(item))]

    def for_one(self, item: Item) -> Remedy | None:
        kind = Reason(0) if item.status is Status.PENDING else kind_of(item.reason)
        if Reason.USER_RULE in kind:
            return self._without_denial(item)
        if kind & (Reason.GUARDED | Reason.EARLIER_TRAP) and Reason.LOGIN_WALL not in kind:
            screen, element = map(
                toml_value, (item.screen, self._names[item.screen][_name_of(item)])
            )
            rule = f"[[guard.allow]]\nscreen = {screen}\nelement = {element}\n"
            return Remedy("Add to your settings file:", rule)
        return None

    def _without_denial(self, item: Item) -> Remedy:
        """No allow rule overrides a deny rule, so the deny rule itself has to go."""
        rules = self._guard.deny
        denying = [rule for rule in rules if f"deny {rule}" in item.rules]
        if not denying:  # it leads to a screen that is denied as a whole
            screens = self._report.screens
            ends = [screens[id] for id in self._ends[item.link or item.key] if id in screens]
            denying = [rule for rule in rules if any(denies(rule, screen) for screen in ends)]
        rest = [rule.model_dump(exclude_none=True) for rule in rules if rule not in denying]
        names = "; ".join(map(str, denying))
        return Remedy(f"Run without your rule {names}:", _setting("guard.deny", rest))

    @cached_property
    def _ends(self) -> defaultdict[str, set[str]]:
        """Where each link or control has led, from any screen."""
        ends = defaultdict(set)
        for item in self._report.items.where("led_to != ''"):
            ends[item.link or item.key].add(item.led_to)
        return ends

    def _load_names(self, screen: str) -> dict[str, str]:
        return exact_names(list(map(_name_of, self._report.items.where("screen = ?", screen))))

    @property
    def _resuming(self) -> Remedy:
        return Remedy("Carry on:", self._report.command("resume", self._report.folder.absolute()))

    def _for_all(self, item: Item) -> Remedy | None:
        report, kind, setting = self._report, kind_of(item.reason), split_setting(item.reason)[1]
        if item.status is Status.PENDING:
            if report.run.outcome is Outcome.RUNNING:
                return None
            return self._resuming
        if Reason.LOGIN_WALL in kind:
            return Remedy("Record a login with tapwalk record, and give it as --before FLOW.")
        if Reason.STRICT in kind:
            return _new_run("guard.mode", "normal")
        if Reason.EXISTING_DATA in kind:
            how = "Only if the app's data can be lost, start a new run with:"
            return Remedy(how, _setting("guard.mode", "disposable"))
        if Reason.LIMIT in kind:
            limits = LimitSettings.model_validate(self._settings.get("limits", {}))
            return _new_run(setting, getattr(limits, setting.partition(".")[2]) * _LIMIT_RAISED_BY)
        if Reason.TOO_DEEP in kind:
            deeper = max(screen.depth for screen in report.screens.values()) * _LIMIT_RAISED_BY
            return Remedy("Start a new run with:", f"--max-depth {deeper}")
        if setting == "explore.second_pass":
            if self._settings.get("explore", {}).get("second_pass", True):
                return self._resuming
            return _new_run(setting, True)
        return None


def _name_of(item: Item) -> str:
    return item.key.partition(" ")[2]


def _heading(reason: str) -> str:
    kind = kind_of(reason)
    for each, heading in _HEADINGS.items():
        if each in kind:
            return heading
    if Reason.GUARDED in kind:
        return reason.partition(":")[0].replace(",", ":", 1)
    return split_setting(reason)[0]


def _new_run(name: str, value: object) -> Remedy:
    return Remedy("Start a new run with:", _setting(name, value))


def _setting(name: str, value: object) -> str:
    written = value if isinstance(value, str) else toml_value(value)
    return shlex.join(["--set", f"{name}={written}"])
