"""The changes that the editor has made to one flow, each of which can be undone and redone."""

from __future__ import annotations

from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from tapwalk.daemon.pages.folder import Conflict, Draft, FlowFolder
from tapwalk.errors import InputError
from tapwalk.flows.editing import FlowText
from tapwalk.flows.revisions import Overlap, reverted

MOST_CHANGES = 100


@dataclass
class Change:
    """One change, by the browser tab `tab`. Once undone, it describes the undoing."""

    id: int
    tab: str
    name: str
    before: str
    after: str
    is_undone: bool = False


class History:
    """The latest changes to a flow. The one that was last made, undone or redone comes last."""

    def __init__(self) -> None:
        self._changes: deque[Change] = deque(maxlen=MOST_CHANGES)
        self._ids = count(1)

    @property
    def newest_first(self) -> list[Change]:
        return list(self._changes)[::-1]

    def note(self, tab: str, name: str, before: Draft, after: Draft) -> Change | None:
        with suppress(InputError):  # There is no going back to a file that was broken.
            if before != after and before.flow:
                self._changes.append(Change(next(self._ids), tab, name, before.text, after.text))
                return self._changes[-1]
        return None

    def find(self, change_id: str | None, *, is_undone: bool) -> Change:
        """Return the change with this id or, given none, the latest."""
        for change in self.newest_first:
            if change.is_undone == is_undone and change_id in (None, str(change.id)):
                return change
        raise Conflict(f"There is nothing to {'redo' if is_undone else 'undo'}.")

    def reverse(self, change: Change, folder: FlowFolder, name: str) -> None:
        """Undo a change or, if it is undone, redo it. All other changes to the file stay."""

        def without_it(draft: Draft) -> str:
            _ = draft.flow
            try:
                text = reverted(*map(FlowText, (change.before, change.after, draft.text))).text
                _ = Draft(name, text.encode()).flow
            except (InputError, ValueError) as error:  # the two changes do not fit together
                raise Overlap from error
            return text

        try:
            before, after = folder.change(name, without_it)
        except Overlap as overlap:
            copy = f"{name[: -len('.toml')]}-earlier.toml"
            copy = folder.keep(copy, ".toml", change.before.encode())
            self._forget(change)
            done = "redone" if change.is_undone else "undone"
            raise Conflict(
                f'"{change.name}" cannot be {done}, because {overlap}. The flow as it was then is'
                f" now in {copy}."
            ) from overlap
        self._forget(change)
        change.before, change.after = before.text, after.text
        change.is_undone = not change.is_undone
        self._changes.append(change)

    def _forget(self, change: Change) -> None:
        with suppress(ValueError):  # newer changes have pushed it out meanwhile
            self._changes.remove(change)
