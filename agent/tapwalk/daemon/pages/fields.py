"""A form's fields: how a value is shown, and how what was typed is read and checked."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

from tapwalk.errors import InputError

Typed = Mapping[str, str]


class Faults(InputError):
    """What is wrong in a form, by the name of the field."""

    def __init__(self, by_field: Mapping[str, str]) -> None:
        super().__init__(" ".join(by_field.values()))
        self.by_field = by_field


@dataclass(frozen=True)
class Field:
    """One field of a form. It converts a value to text with `show`, and back with `read`."""

    name: str
    label: str
    kind: Literal["text", "lines", "whole", "number", "terms", "pixels", "flag", "choice"] = "text"
    help: str = ""
    default: str = ""  # what is shown when there is no value
    hint: str = ""
    limits: tuple[float, float] = (0, 1_000_000)
    unit: str = ""
    choices: tuple[tuple[str, str], ...] = ()  # value and wording. For a text, only suggestions.
    when: tuple[str, str] | None = None  # it shows only while that field has this value
    key: str = ""  # in the file, if not its name
    is_extra: bool = False  # folded away while it is empty
    is_required: bool = False

    def applies(self, typed: Typed) -> bool:
        return self.when is None or typed.get(self.when[0]) == self.when[1]

    def show(self, value: object) -> str:
        match value:
            case None:
                return self.default
            case bool():
                return str(value).lower()
            case float() if value.is_integer():
                return str(int(value))
            case list() | tuple():
                return ", ".join(_quoted_if_needed(str(each)) for each in value)
            case _:
                return re.sub(r"\r\n?", "\n", str(value))  # as a browser will send it back

    def read(self, text: str) -> Any:
        """Return the value that was typed, or None if the field is empty. Raises `InputError`."""
        if not (text if self.kind == "lines" else text.strip()):
            if self.is_required:
                raise InputError("Fill this in.")
            return None
        match self.kind:
            case "whole" | "number":
                return self._number(text)
            case "terms":
                cells = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True))
                terms = [term.strip() for term in cells if term.strip()]
                if not terms:
                    raise InputError("Give at least one term.")
                return terms
            case "pixels":
                if not re.fullmatch(r"[\s\[]*\d{1,7}([\s,]+\d{1,7})*[\s\]]*", text, re.ASCII):
                    raise InputError(f"Give whole numbers: {self.hint}.")
                numbers = list(map(int, re.findall(r"\d+", text)))
                if len(numbers) != self.hint.count(",") + 1:
                    raise InputError(f"Give {self.hint.count(',') + 1} numbers: {self.hint}.")
                return numbers
            case "choice" if text not in dict(self.choices):
                raise InputError("Choose one from the list.")
            case "flag" | "choice":
                return {"true": True, "false": False}.get(text, text)
            case _:
                return text if self.kind == "lines" else text.strip()

    def _number(self, text: str) -> float:
        least, most = self.limits
        try:
            number = float(text)
            if least <= number <= most and (self.kind == "number" or number.is_integer()):
                return int(number) if number.is_integer() else number
        except ValueError:
            pass
        noun = "a whole number" if self.kind == "whole" else "a number"
        raise InputError(f"Give {noun} from {least:,} to {most:,}.")


def _quoted_if_needed(term: str) -> str:
    return '"{}"'.format(term.replace('"', '""')) if "," in term or term[:1] == '"' else term


def read_all(fields: Iterable[Field], typed: Typed) -> dict[str, Any]:
    """Return the values by their field's name, or raise `Faults` with every fault at once."""
    values, faults = {}, {}
    for field in fields:
        try:
            values[field.name] = field.read(typed.get(field.name, field.default))
        except InputError as error:
            faults[field.name] = str(error)
    if faults:
        raise Faults(faults)
    return values


@contextmanager
def beside(name: str) -> Iterator[None]:
    """Show any `InputError` from this context beside the named field."""
    try:
        yield
    except InputError as error:
        raise Faults({name: str(error)}) from error


def choices(*values: str) -> tuple[tuple[str, str], ...]:
    return tuple((value, value) for value in values)
