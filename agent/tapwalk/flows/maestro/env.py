"""Turns Maestro's `env` and `${...}` into the variables of one flow."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import cycle

from tapwalk.flows.format import VARIABLE_NAME
from tapwalk.flows.maestro.document import Node
from tapwalk.flows.maestro.patterns import is_surely_a_pattern
from tapwalk.flows.maestro.remarks import Invalid, Remarks, Unsupported
from tapwalk.flows.text_entry import is_secret_variable
from tapwalk.flows.variables import REFERENCE

COPIED = "maestro.copiedText"
JAVASCRIPT = "it needs JavaScript, which a flow does not have"

_EXPRESSION = re.compile(r"(?<!\\)\$\{([^$]*)\}")  # as greedy as Maestro's own
_NAME_OR_DEFAULT = re.compile(
    rf"""\s*(?P<name>{re.escape(COPIED)}|(?!(?:true|false|null|undefined)\b)[A-Za-z_]\w*)\s*
    (?:\|\|\s*(?P<default>"[^"\\]*"|'[^'\\]*'|0|-?[1-9]\d*|true|false)\s*)?""",
    re.VERBOSE | re.ASCII,
)
_PLACEHOLDER = "\0"  # for a reference, while the text around it is rewritten
_DOLLAR = "maestro.dollar"  # a flow has no other way to put a $ before a reference
_BUILT_IN = {COPIED: "", _DOLLAR: "$"}


class Env:
    """The variables that a file defines and uses. `declared` is its `[variables]` table."""

    def __init__(self, remarks: Remarks) -> None:
        self._remarks = remarks
        self._in_reach: list[str] = []  # what the runFlow commands around this one pass
        self._patterns: dict[str, int] = {}  # the lines of the values that are patterns
        self._searched: set[str] = set()  # what selectors use, here or in a subflow
        self._defaults: dict[str, str] = {}
        self.declared: dict[str, str | dict[str, str]] = {}
        self.constants: dict[str, str] = {}  # which win over all that a caller passes
        self.passed: set[str] = set()

    def define(self, name: str, node: Node) -> None:
        """Take in an entry of the header's `env`."""
        whole = _EXPRESSION.fullmatch(node.text)
        if whole and (own := _NAME_OR_DEFAULT.fullmatch(whole[1])) and own["name"] == name:
            self.text(node)  # a parameter, and perhaps its default
            return
        value = self._value(name, node)
        if any(name in _names_in(each) for each in (value, *self.constants.values())):
            raise Unsupported(node.line, f"{name} is both used and set in this header")
        if self.constants.keys() & _names_in(value):
            text = "it uses a constant above it, where Maestro would use the caller's value"
            self._remarks.differs(node.line, text)
        self.declared.pop(name, None)  # it must stand after those that it uses
        self.declared[name] = self.constants[name] = value

    def given(self, env: Node | None) -> dict[str, str]:
        """Return the `with` table for the `env` of a runFlow."""
        entries = env.entries if env else {}
        self.passed.update(entries)
        return {name: self._value(name, node) for name, node in entries.items()}

    @contextmanager
    def passing(self, names: Iterable[str]) -> Iterator[None]:
        before, self._in_reach = self._in_reach, [*self._in_reach, *names]
        try:
            yield
        finally:
            self._in_reach = before

    def note_subflow(self, inner: Env) -> None:
        self._searched |= inner._searched - inner.constants.keys()

    def text(self, node: Node) -> str:
        outline, references = self._outline(node)
        return self._filled(outline, references)

    def selector(self, node: Node, rewrite: Callable[[str], tuple[str, str]]) -> dict[str, str]:
        """Return the key of a target that `rewrite` makes, which takes references for words."""
        outline, references = self._outline(node)
        self._searched.update(_names_in("".join(references)))
        key, value = rewrite(outline)
        if key.endswith("pattern"):
            value = re.sub(rf"\\\$(?=[{{{_PLACEHOLDER}])", "[$]", value)
        return {key: self._filled(value, references)}

    def fixed(self, node: Node) -> str:
        """Return a text that has to be known now, with the file's constants in place."""
        text = self.resolved(self.text(node), hidden=self._in_reach)
        if REFERENCE.search(text):
            raise Unsupported(node.line, "a flow cannot take this from a variable")
        return text

    def number(self, node: Node) -> float:
        text = self.fixed(node).replace("_", "").strip()
        if not re.fullmatch(r"-?\d{1,12}(\.\d+)?", text):
            raise Invalid(node.line, "a number must stand here")
        return float(text)

    def resolved(self, text: str, hidden: Iterable[str] = ()) -> str:
        known = {name: self.constants[name] for name in self.constants.keys() - set(hidden)}
        return REFERENCE.sub(lambda found: known.get(found[2], found[0]), text)

    def searched_patterns(self) -> Iterator[Unsupported]:
        """Maestro would search for such a value as a pattern, and a flow as plain text."""
        for name, line in self._patterns.items():
            if name in self._searched:
                yield Unsupported(line, f"a selector cannot take a pattern from {name}")

    def _value(self, name: str, node: Node) -> str:
        if not re.fullmatch(VARIABLE_NAME, name):
            raise Invalid(node.line, "a variable's name is one word")
        value = self.text(node)
        if is_surely_a_pattern(value):
            self._patterns[name] = node.line
        return value

    def _outline(self, node: Node) -> tuple[str, list[str]]:
        references = [self._reference(code, node.line) for code in _EXPRESSION.findall(node.text)]
        return _EXPRESSION.sub(_PLACEHOLDER, node.text).replace("\\${", "${"), references

    def _filled(self, outline: str, references: list[str]) -> str:
        outline = re.sub(
            rf"\$(?=\$*(?:{_PLACEHOLDER}|\{{{VARIABLE_NAME}\}}))",
            lambda _: self._use(_DOLLAR),
            outline,
        )
        in_turn = cycle(references)  # a pattern may hold its text twice
        return re.sub(_PLACEHOLDER, lambda _: next(in_turn), outline)

    def _reference(self, code: str, line: int) -> str:
        if not (found := _NAME_OR_DEFAULT.fullmatch(code)):
            raise Unsupported(line, JAVASCRIPT)
        name, default = found["name"], found["default"]
        if default and name not in self.constants and name not in self._in_reach:
            self._fall_back(name, default[1:-1] if default[0] in "\"'" else default, line)
        return self._use(name)

    def _fall_back(self, name: str, default: str, line: int) -> None:
        if self._defaults.setdefault(name, default) != default:
            raise Unsupported(line, f"{name} has another default above, and a variable has one")
        if is_surely_a_pattern(default):
            self._patterns[name] = line
        if is_secret_variable(name):
            text = "a secret that has a default cannot be set from outside. Use env in its place"
            self._remarks.differs(line, text)
        self.declared[name] = default

    def _use(self, name: str) -> str:
        if name not in self._in_reach:
            source = {"env": name} if is_secret_variable(name) else {}
            self.declared.setdefault(name, _BUILT_IN.get(name, source))
        return f"${{{name}}}"


def _names_in(text: str) -> list[str]:
    return [name for _, name in REFERENCE.findall(text)]
