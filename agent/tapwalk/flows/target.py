"""The schema of a target, which names something on a screen."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    Strict,
    model_validator,
)

from tapwalk.settings.patterns import checked_pattern
from tapwalk.ui.text import one_line

NAMES = ("id", "id_pattern", "text", "contains", "pattern", "desc", "css")
SIDES = ("above", "below", "left_of", "right_of")
STATES = ("checked", "enabled", "focused", "selected")
_IN_WORDS = {
    "text": '"{}"',
    "contains": 'a text with "{}"',
    "pattern": 'a text like "{}"',
    "desc": 'description "{}"',
    "row": 'in the row "{}"',
    "nth": "(number {})",
}


def _as_written(value: object) -> object:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError("put it in quotes, so that it is taken exactly as written")
    return str(value)


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty")
    return text


def _has_area(box: tuple[int, int, int, int]) -> tuple[int, int, int, int]:
    if box[0] >= box[2] or box[1] >= box[3]:
        raise ValueError("a box is [left, top, right, bottom]")
    return box


def _not_zero(nth: int) -> int:
    if not nth:
        raise ValueError("count from 1, or from -1 for the last")
    return nth


Written = Annotated[str, BeforeValidator(_as_written)]
Words = Annotated[Written, AfterValidator(_not_blank)]
Whole = Annotated[int, Strict()]
Flag = Annotated[bool, Strict()]
Pixels = Annotated[Whole, Field(ge=0, le=1_000_000)]
Percent = Annotated[float, Strict(), Field(ge=0, le=100)]
Pattern = Annotated[Words, AfterValidator(checked_pattern)]


class Part(BaseModel):
    """The base of every model in a flow. It is frozen, and refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    def written(self) -> dict[str, Any]:
        """Return the keys that were given, as they stand in a file."""
        return self.model_dump(mode="json", exclude_unset=True, exclude_none=True, by_alias=True)


class Target(Part):
    """Something on a screen. Every key that is given must fit."""

    id: Words | None = None
    id_pattern: Pattern | None = None
    text: Words | None = None
    exact: Flag = False
    contains: Words | None = None
    pattern: Pattern | None = None
    desc: Words | None = None
    css: Words | None = None
    row: Words | None = None
    above: Target | None = None
    below: Target | None = None
    left_of: Target | None = None
    right_of: Target | None = None
    inside: Target | None = None
    holds: Annotated[
        tuple[Target, ...], BeforeValidator(lambda v: [v] if isinstance(v, str | dict) else v)
    ] = ()
    checked: Flag | None = None
    enabled: Flag | None = None
    focused: Flag | None = None
    selected: Flag | None = None
    box: Annotated[tuple[Pixels, Pixels, Pixels, Pixels], AfterValidator(_has_area)] | None = None
    point: tuple[Pixels, Pixels] | None = None
    percent: tuple[Percent, Percent] | None = None
    nth: Annotated[Whole, AfterValidator(_not_zero)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _takes_bare_text(cls, given: object) -> object:
        return {"text": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        if not (self.is_named or self.box or self.point or self.percent):
            raise ValueError("a target needs a key such as id, text, desc, css, box or point")
        if (self.point or self.percent) and len(self.written()) > 1:
            raise ValueError("a point stands alone")
        if not all(anchor.is_named for anchor in self.anchors):
            raise ValueError("a target cannot be relative to a bare box or point")
        return self

    @property
    def anchors(self) -> list[Target]:
        """The targets that this one is relative to."""
        return [*filter(None, (getattr(self, key) for key in (*SIDES, "inside"))), *self.holds]

    def with_anchors(self) -> Iterator[Target]:
        yield self
        for anchor in self.anchors:
            yield from anchor.with_anchors()

    @property
    def is_named(self) -> bool:
        """Whether it can be searched for. A bare box or point cannot."""
        is_of_focus = self.focused is True
        return any(getattr(self, key) for key in NAMES) or bool(self.anchors) or is_of_focus

    @property
    def has_blank(self) -> bool:
        """Whether a variable has left a key empty, so that it would fit anything."""
        given = (getattr(each, key) for each in self.with_anchors() for key in (*NAMES, "row"))
        return any(text is not None and not text.strip() for text in given)

    @property
    def name(self) -> str:
        """What a person would call it."""
        said = self.text or self.contains or self.desc
        return one_line(said or (self.id or "").rpartition("/")[2] or str(self))

    def __str__(self) -> str:
        return " ".join(self._in_words(key, value) for key, value in self.written().items())

    def _in_words(self, key: str, value: Any) -> str:
        if key in (*STATES, "exact"):
            return f"({key})" if value else f"(not {key})"
        if key in (*SIDES, "inside"):
            return f"{key.replace('_', ' ')} {getattr(self, key)}"
        if key == "holds":
            return f"that holds {' and '.join(map(str, self.holds))}"
        return _IN_WORDS.get(key, key + " {}").format(one_line(str(value), 80))
