"""What a run did to the app's data."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from tapwalk.store.database import Store
from tapwalk.store.records import Change, Creation, Write
from tapwalk.ui.text import counted, one_line


@dataclass(frozen=True)
class DataReport:
    """What the run `made`, the existing values that it `changed`, and a site's `writes`.

    - `made`: each has the `screen` of its form, and its `name`.
    - `changed`: each has a `screen`, `thing`, `label`, `before`, `after` and `is_put_back`.
    - `writes`: each request has a `method`, `path` and `status`, and the `action` that it followed.
    - `unsaved`: edits that could not be typed back, and so were never submitted. The app has them
      only if its form saves by itself.
    """

    made: list[Creation] = field(default_factory=list)
    changed: list[Change] = field(default_factory=list)
    writes: list[Write] = field(default_factory=list)
    unsaved: list[Change] = field(default_factory=list)

    @classmethod
    def read(cls, store: Store) -> DataReport:
        ordered = sorted(store.select(Change), key=lambda change: change.is_put_back)
        changed = [each for each in ordered if each.is_reversible or each.is_saved]
        unsaved = [e for e in ordered if not (e.is_reversible or e.is_saved or e.is_put_back)]
        return cls(list(store.select(Creation)), changed, list(store.select(Write)), unsaved)

    def __bool__(self) -> bool:
        return bool(self.made or self.changed or self.writes or self.unsaved)

    @property
    def not_put_back(self) -> list[Change]:
        return [change for change in self.changed if not change.is_put_back]

    @property
    def requests(self) -> Counter[str]:
        return Counter(f"{each.method} {each.path}: HTTP {each.status}" for each in self.writes)

    @property
    def tally(self) -> str:
        left = len(self.not_put_back)
        parts = [f"made {counted(len(self.made), 'thing')}"]
        if self.changed:
            fate = f"could not put {left} back" if left else "put all back"
            parts.append(f"changed {counted(len(self.changed), 'value')} and {fate}")
        if self.unsaved:
            edits = counted(len(self.unsaved), "edit")
            parts.append(f"left {edits} unsubmitted, which a form that saves by itself may keep")
        if self.writes:
            parts.append(f"sent {counted(len(self.writes), 'request')} that wrote")
        return "; ".join(parts)

    def summary(self) -> dict[str, Any]:
        return {
            "made": [{"screen": each.screen, "name": each.name} for each in self.made],
            "changed": list(map(_summary_of, self.changed)),
            "not_put_back": list(map(_summary_of, self.not_put_back)),
            "unsaved": list(map(_summary_of, self.unsaved)),
            "writes": [
                {"action": w.action, "method": w.method, "path": w.path, "status": w.status}
                for w in self.writes
            ],
        }


def sentence_on(change: Change) -> str:
    fate = "was put back" if change.is_put_back else f'may still hold "{one_line(change.after)}"'
    whose = f" of {change.thing}" if change.thing else ""
    return f'"{change.label}"{whose} held "{one_line(change.before, 200)}", and {fate}'


def _summary_of(change: Change) -> dict[str, Any]:
    names = ("screen", "thing", "label", "before", "after", "is_put_back")
    return {name: getattr(change, name) for name in names}
