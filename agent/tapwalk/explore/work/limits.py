"""The bounds that keep an endless list, a trap or a maze from taking the whole night."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from tapwalk.explore.map.graph import Graph
from tapwalk.explore.work.checklist import Checklist
from tapwalk.settings.tables import LimitSettings
from tapwalk.store.reasons import BACK_TRAP, DEEPER_THAN
from tapwalk.store.records import Hold, Item, Rank, Result, Screen, Status
from tapwalk.ui.action import Verb
from tapwalk.ui.layout import is_caption

# A page that ignores BACK costs a restart for each look, so its look-alikes get a small share.
_TRAP_SHARE = 4
_SUSPICIOUS_DEPTH = 10
_LONGEST_MENU_OF_LINKS = 20


@dataclass(frozen=True)
class Limits:
    """Skips the items that lie past a limit of the `[limits]` settings or past `--max-depth`.

    `Discovery` asks it about each screen, and `enforce` is called after each look and each result.
    """

    settings: LimitSettings
    max_depth: int | None
    checklist: Checklist
    graph: Graph

    def against_screen(self, screen: Screen) -> str | None:
        """Return why nothing should be tried on this screen, if there is a reason."""
        if self.max_depth is not None and screen.depth > self.max_depth:
            return f"{DEEPER_THAN}{self.max_depth} screens (--max-depth)"
        if screen.alike_depth < 2:
            return None
        size = self.graph.family_sizes[screen.family]
        if size > self.settings.alike_screens:
            most = self.settings.alike_screens
            return f"more than {most} look-alike screens (limits.alike_screens)"
        if size > _TRAP_SHARE and screen.family in self.graph.trap_families:
            return BACK_TRAP
        return None

    def suspects_trap(self, screen: Screen) -> bool:
        """Whether it is time to see if BACK works, after a long run of look-alike pages."""
        return (
            screen.alike_depth >= _SUSPICIOUS_DEPTH
            and screen.family not in self.graph.tested_families
        )

    def close_trap(self, trap: Screen) -> None:
        """Skip what is pending on the look-alikes of a page that has turned out to ignore BACK."""
        for name in self.checklist.screens_with_work():
            screen = self.graph.screens[name]
            if screen.family == trap.family and (reason := self.against_screen(screen)):
                self.checklist.skip(self.checklist.pending(name), reason)

    def enforce(self, screen: str) -> None:
        """Skip what is pending on this screen but past a limit."""
        pending = [item for item in self.checklist.pending(screen) if not item.state]
        if not any(item.series or item.is_late for item in pending):
            return
        tried = sorted(
            (item for item in self.checklist.on_screen(screen) if item.result and not item.state),
            key=lambda item: item.action,
        )
        tried_rows = _by_series(tried)
        for series, rows in _by_series(pending).items():
            self._limit_rows(rows, tried_rows[series])
        in_place = [item for item in tried if item.is_late and item.led_to == screen]
        most = self.settings.late_controls
        if len(in_place) >= most:
            reason = f"the screen keeps offering new controls: {most} tried (limits.late_controls)"
            self.checklist.skip((item for item in pending if item.is_late), reason)

    def reconsider(self, row: Item) -> None:
        """Reopen a list's skipped rows if a sampled row turns out to differ from the rest."""
        items = self.checklist.on_screen(row.screen)
        rows = [item for item in items if (item.series, item.verb) == (row.series, row.verb)]
        tried = [item for item in rows if item.result and item.id != row.id]
        if not self._are_alike([row, *tried[-1:]], len(rows)) and (
            row.showed_more or row.led_to not in {item.led_to for item in tried}
        ):
            for item in rows:
                if item.status is Status.SKIPPED and item.hold is Hold.ALIKE:
                    self.checklist.reopen(item)

    def _limit_rows(self, pending: list[Item], tried: list[Item]) -> None:
        enough = self.settings.alike_rows
        last = tried[-enough:]
        if len(tried) >= self.settings.rows:
            reason = f"{self.settings.rows} rows of this list were tried (limits.rows)"
            self.checklist.skip(pending, reason)
        elif (
            len(last) == enough
            and self._are_alike(last, len(pending) + len(tried))
            and not all(map(_is_idle_entry, last))
        ):
            reason = f"{enough} rows in a row led to the same screen (limits.alike_rows)"
            unsampled = (item for item in pending if item.rank is not Rank.SECOND_PASS)
            self.checklist.skip(unsampled, reason, Hold.ALIKE)

    def _are_alike(self, rows: list[Item], length: int) -> bool:
        """Whether these rows all did the same.

        In a long list of links, such as /tools/rake and /tools/hoe, pages of one family count as
        the same.
        """
        screens = [self.graph.screens.get(row.led_to) for row in rows]
        is_by_name = length > _LONGEST_MENU_OF_LINKS and all(row.link for row in rows)
        if is_by_name and all(screens) and len({row.led_to for row in rows}) == len(rows):
            return len({screen.family for screen in screens if screen}) == 1
        return len({row.led_to for row in rows}) == 1 and not any(row.showed_more for row in rows)


def _by_series(items: list[Item]) -> defaultdict[tuple[str, Verb], list[Item]]:
    rows = defaultdict(list)
    for item in filter(lambda item: item.series, items):
        rows[item.series, item.verb].append(item)
    return rows


def _is_idle_entry(item: Item) -> bool:
    """A long menu looks like a list of data, but an entry that does nothing is no sample."""
    return item.result is Result.NO_CHANGE and item.verb is Verb.TAP and is_caption(item.label)
