"""Combines the user's rules, the built-in rules and the plugins' rules into one decision."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property

from tapwalk.drive.extensions import Extensions, Sight
from tapwalk.drive.guard import disposable, permissions
from tapwalk.drive.guard.builtin import BuiltinRules
from tapwalk.drive.masking import without_quotes
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import GuardSettings, PermissionSettings, Rule
from tapwalk.store.reasons import USER_RULE
from tapwalk.store.records import Screen
from tapwalk.ui import vocabulary
from tapwalk.ui.action import Verb
from tapwalk.ui.element import Element, elements_of, exact_names
from tapwalk.ui.geometry import Rect
from tapwalk.ui.identity import Identity
from tapwalk.ui.layout import face_of
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import Owner, Snapshot, Window, WindowKind
from tapwalk.ui.text import folded, has_words


@dataclass(frozen=True, slots=True)
class GuardDecision:
    """Why an input must not be sent, or None if it may be."""

    objection: str | None = None
    rules: tuple[str, ...] = ()  # the user's rules that matched
    destroys: bool = False  # it may be sent, but only after all other work


def rule_names(settings: GuardSettings) -> list[str]:
    return [f"deny {rule}" for rule in settings.deny] + [f"allow {rule}" for rule in settings.allow]


class Guard:
    """Judges the inputs that could be sent on one snapshot.

    `ScreenAnalysis` asks it about every element, and `inputs.check` asks again just before an input
    is sent. A user's deny rule wins, and an allow rule overrides the built-in and plugin rules.
    """

    def __init__(
        self,
        settings: Settings,
        snapshot: Snapshot,
        identity: Identity,
        extensions: Extensions,
        shown: Snapshot | None = None,
    ) -> None:
        """`shown` is the masked form of `snapshot`, whose elements the user has seen named."""
        self._shown = shown or snapshot
        self.sight = Sight(snapshot, identity, settings)
        self._extensions = extensions
        self._settings = settings[GuardSettings]
        self.is_enabled = self._settings.enabled
        self._policy = settings[PermissionSettings]
        self._snapshot = snapshot
        self._identity = identity
        self._builtin = BuiltinRules(snapshot) if snapshot.front else None
        # Judge the unmasked screen too: an amount that is masked can still be paid.
        true = snapshot.unmasked
        self._unmasked = Guard(settings, true, identity, extensions, snapshot) if true else None

    @cached_property
    def elements(self) -> list[Element]:
        return elements_of(self._shown)

    def judge(self, verb: Verb, node: Node) -> GuardDecision:
        decision = self._judge(verb, node)
        if self._unmasked is None:
            return decision
        true = self._unmasked.judge(verb, self._snapshot.original(node))
        if true.objection and true != decision:
            return replace(true, objection=without_quotes(true.objection))
        return true

    def _judge(self, verb: Verb, node: Node) -> GuardDecision:
        window = self._snapshot.front
        if window is None or self._builtin is None:
            return GuardDecision("nothing is on screen")
        if window.owner is not Owner.APP:
            return GuardDecision(self._outside_the_app(window, node))
        denying = [f"deny {rule}" for rule in self._settings.deny if self._fits(rule, verb, node)]
        allowing = [
            f"allow {rule}" for rule in self._settings.allow if self._fits(rule, verb, node)
        ]
        objection, destroys = None, False
        if denying:
            objection = f"{USER_RULE}: {denying[0]}"
        elif not allowing:
            found = self._builtin.objections(verb, node) if self._settings.enabled else iter(())
            if self._settings.mode == "disposable":
                every, title = list(found), self._identity.name
                found = (each for each in every if disposable.ends_the_run(each, title))
                destroys = any(map(disposable.destroys, every))
            objection = next(found, None)
            if self._settings.mode == "strict":
                objection = objection or self._builtin.strict_objection(verb, node)
            objection = objection or self._extensions.objection(self.sight, verb, node)
        return GuardDecision(objection, (*denying, *allowing), destroys)

    def _outside_the_app(self, window: Window, node: Node) -> str | None:
        if window.kind is WindowKind.LOCK:
            return "the lock screen and its PIN pad are left alone"
        if window.kind is WindowKind.PERMISSION and window.prompt:
            answer = permissions.answer(window.prompt, self._policy)
            is_refusal = node is window.prompt.decline
            return None if answer.allows or is_refusal else f"the policy denies {answer.topic}"
        if window.kind is WindowKind.PICKER and window.prompt and node is window.prompt.accept:
            return None  # it leads to a file that tapwalk brought
        is_notice = sum(other.clickable for other in window.nodes) == 1
        if window.kind is WindowKind.ERROR or is_notice or vocabulary.DISMISS.is_whole(node.label):
            return None
        return f"belongs to {window.package}, not to the app"

    def _fits(self, rule: Rule, verb: Verb, node: Node) -> bool:
        # A scroll ignores the text of the rows, or one forbidden row would stop all scrolling.
        assert self._snapshot.front is not None
        parts = [node] if verb.is_scroll else face_of(node, self._snapshot.front)
        if rule.text and not (_says(parts, rule.text) or self._is_labelled(verb, node, rule.text)):
            return False
        if rule.element and rule.element not in self._names_at(node):
            return False
        if rule.id and not any(
            _is_named(name, rule.id)
            for part in (*parts, *node.ancestors())
            for name in (part.resource_id, part.id_name)
        ):
            return False
        ids = (self._identity.id, self._identity.former_id)
        return _is_on(rule, ids, self._identity.name, self._snapshot.activity)

    def _is_labelled(self, verb: Verb, node: Node, text: str) -> bool:
        """A report's label may be made from an id or a class, be cut short, or name its row."""
        elements = (e for e in self._elements_at(node) if e.verb.is_scroll == verb.is_scroll)
        return any(folded(element.label) == folded(text) for element in elements)

    def _names_at(self, node: Node) -> list[str]:
        return [self._exact_names[element.name] for element in self._elements_at(node)]

    @cached_property
    def _exact_names(self) -> dict[str, str]:
        return exact_names(each.name for twins in self._by_place.values() for each in twins)

    def _elements_at(self, node: Node) -> list[Element]:
        return self._by_place.get((node.index, node.bounds), [])

    @cached_property
    def _by_place(self) -> dict[tuple[int, Rect], list[Element]]:
        by_place = defaultdict(list)
        for element in self.elements:
            by_place[element.node.index, element.node.bounds].append(element)
        return by_place


def _says(parts: list[Node], wanted: str) -> bool:
    return any(
        has_words(text, wanted, unspaced=part.role is Role.SEEN)
        for part in parts
        for text in (part.text, part.description, part.hint)
    )


def is_denied(screen: Screen, settings: GuardSettings) -> bool:
    """Whether one of the user's rules denies everything on a screen."""
    return any(denies(rule, screen) for rule in settings.deny)


def denies(rule: Rule, screen: Screen) -> bool:
    is_for_whole_screens = not (rule.text or rule.id or rule.element)
    return is_for_whole_screens and _is_on(rule, screen.ids, screen.name, screen.activity)


def _is_on(rule: Rule, ids: Container[str], name: str, activity: str) -> bool:
    if rule.screen and rule.screen not in ids and not has_words(name, rule.screen):
        return False
    return not rule.activity or _is_activity(activity, rule.activity)


def _is_named(name: str, pattern: str) -> bool:
    return bool(name) and fnmatchcase(name, pattern)


def _is_activity(activity: str, pattern: str) -> bool:
    """Match an activity to `org.example.Pay`, `.Pay`, `Pay`, `org.example/.Pay` or a wildcard."""
    wanted = pattern.rpartition("/")[2].removeprefix(".")
    return _is_named(activity, wanted) or _is_named(activity, f"*.{wanted}")
