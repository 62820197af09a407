"""Steps that are ready to be written, and their TOML with the comments of the YAML."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tapwalk.flows.file import step_text, toml_value
from tapwalk.flows.maestro.remarks import Remark
from tapwalk.ui.text import printable

# No flow has such a step, so a file that holds one is refused before a device is touched.
NOT_IMPORTED = "not_imported"


@dataclass(frozen=True, slots=True)
class Extent:
    """How many steps there are with those of subflows, and on how many levels."""

    steps: int = 0
    levels: int = 0


@dataclass(slots=True)
class Draft:
    """A step. The comments up to `last_line` of the YAML are written above it."""

    keys: dict[str, Any]
    then: Sequence[Draft] = ()
    last_line: int = 0
    subflow: Extent | None = None


def extent_of(drafts: Sequence[Draft]) -> Extent:
    inner = [draft.subflow or extent_of(draft.then) for draft in drafts]
    return Extent(
        sum(each.steps + 1 for each in inner), max((each.levels + 1 for each in inner), default=0)
    )


def step(do: str, then: Sequence[Draft] = (), **keys: Any) -> Draft:
    """Keys whose value is None are left out."""
    given = {key: value for key, value in keys.items() if value is not None}
    return Draft({"do": do, **given}, then)


def stand_in(gap: Remark, then: Sequence[Draft] = ()) -> Draft:
    note = ": ".join(filter(None, [f"{gap.file.name}, line {gap.line}", gap.command, gap.text]))
    return step(NOT_IMPORTED, then, note=note)


class Writer:
    """Writes one flow. It uses each comment once, in the order of their lines."""

    def __init__(self, comments: Mapping[int, str]) -> None:
        self._comments = sorted(comments.items(), reverse=True)

    def text(
        self, top: dict[str, Any], top_ends: int, variables: dict[str, Any], steps: Iterable[Draft]
    ) -> str:
        blocks = [[*self._comments_to(top_ends), *_assignments(top)]]
        blocks += [["[variables]", *_assignments(variables)]] if variables else []
        blocks += [*self._steps(steps, "step"), self._comments_to(float("inf"))]
        return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"

    def _steps(self, drafts: Iterable[Draft], table: str) -> Iterator[list[str]]:
        for draft in drafts:
            yield [*self._comments_to(draft.last_line), step_text(draft.keys, table)]
            yield from self._steps(draft.then, f"{table}.then")

    def _comments_to(self, line: float) -> list[str]:
        taken = []
        while self._comments and self._comments[-1][0] <= line:
            taken.append(printable(self._comments.pop()[1]).rstrip())
        return taken


def _assignments(values: dict[str, Any]) -> list[str]:
    return [toml_value({key: value})[2:-2] for key, value in values.items()]
