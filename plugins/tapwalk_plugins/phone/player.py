"""Plays a recording as an app."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from lxml import etree

from tapwalk_plugins.phone.recording import Move, Recording, read_dump
from tapwalk_plugins.phone.screen.dump import FLAGS
from tapwalk_plugins.phone.screen.geometry import Display, Rect
from tapwalk_plugins.phone.screen.ink import Box, Ink, Words
from tapwalk_plugins.phone.screen.views import MASK, Editor, Handler, Hotspot, View, Window
from tapwalk_plugins.phone.system.furniture import STATUS_BAR_DP
from tapwalk_plugins.phone.system.parts import DARK, SYSTEM_UI, WHITE
from tapwalk_plugins.phone.system.process import AppProcess
from tapwalk_plugins.phone.system.program import Manifest
from tapwalk_plugins.phone.system.traces import DEFAULT_ERROR

_FIELD_CLASSES = ("EditText", "AutoCompleteTextView", "SearchAutoComplete")
_LOADING_SECONDS = (0.5, 1.5)
_WINDOWS_KEPT = 256


class Player:
    """The `Program` for a recording. It shows the current state's dump and follows its moves."""

    _process: AppProcess

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self.state = recording.start
        self.manifest = _manifest(recording)
        self._history: dict[str, str] = {}
        """The screens that BACK returns through, oldest first, each with its last state."""
        self._last_own_state: str | None = None
        self._arrivals = 0
        self._typed: dict[tuple[str, int], str] = {}
        self._focus: dict[str, int] = {}
        self._windows: dict[str, Window] = {}

    def start(self, process: AppProcess, uri: str = "") -> None:
        self._process = process
        for state_id in {*self._focus, *(state_id for state_id, _ in self._typed)}:
            self._windows.pop(state_id, None)
        self._history, self._typed, self._focus, self._last_own_state = {}, {}, {}, None
        self._arrive(self._recording.start)

    def resume(self, uri: str = "") -> None:
        self._arrive(self._last_own_state or self.state)

    def restore(self, uri: str = "") -> None:
        self.resume(uri)

    def reconfigure(self) -> None:
        """Do nothing, because a recording shows its screens in one way only."""

    def wipe(self) -> None:
        """Do nothing, because a recording stores nothing that outlives its process."""

    def back(self) -> None:
        state = self._recording.states[self.state]
        if move := next((move for move in state.moves if move.on == "back"), None):
            self._take(move)
            return
        earlier = [last for screen, last in self._history.items() if screen != state.screen]
        self._arrive(earlier[-1] if earlier else "home")

    def window(self) -> Window:
        if self.state not in self._windows:
            if len(self._windows) >= _WINDOWS_KEPT:
                self._windows.clear()
            self._windows[self.state] = self._build(self.state)
        return self._windows[self.state]

    def _take(self, move: Move) -> None:
        if move.effect:
            self._process.phone.note(effect=move.effect)
        self._arrive(move.to, move.error)

    def _arrive(self, to: str, error: str | None = None) -> None:
        self._arrivals += 1
        if to == "home":
            self._process.leave()
        elif to == "crash":
            self._process.crash(error or DEFAULT_ERROR)
        elif to == "anr":
            self._process.phone.note(to="anr")
            self._process.declare_anr()
        else:
            self._show(to)

    def _show(self, state_id: str) -> None:
        self.state = state_id
        state = self._recording.states[state_id]
        if state.package == self._recording.package:
            self._last_own_state = state_id
        if state.screen is not None:
            while state.screen in self._history:
                self._history.popitem()
            self._history[state.screen] = state_id
        if state.then is not None:
            seconds = self._process.phone.pace.dice("loading").uniform(*_LOADING_SECONDS)
            self._process.later(seconds, partial(self._move_on, self._arrivals, state.then))

    def _move_on(self, arrival: int, to: str) -> None:
        if arrival == self._arrivals:
            self._arrive(to)

    def _write(self, state_id: str, node: int, text: str) -> None:
        self._typed[state_id, node] = text
        self._windows.pop(state_id, None)
        moves = self._recording.states[state_id].moves
        typing = [move for move in moves if move.on == "type" and move.node == node]
        for wanted in (text, None):
            if move := next((move for move in typing if move.text == wanted), None):
                self._take(move)
                return

    def _set_focus(self, state_id: str, node: int) -> None:
        self._focus[state_id] = node
        self._windows.pop(state_id, None)

    def _handler(self, move: Move) -> Handler:
        return lambda _: self._take(move)

    def _build(self, state_id: str) -> Window:
        recording, state = self._recording, self._recording.states[state_id]
        display, photo = recording.display(state_id), recording.photo_path(state_id)
        roots = _views(read_dump(recording.dump_path(state_id)))
        views = [view for root in roots for view in root.walk()]
        hotspots = []
        for move in state.moves:
            if move.box:
                hotspots.append(Hotspot(move.on, Rect(*move.box), self._handler(move)))
            elif move.node is not None:
                views[move.node].moves.setdefault(move.on, self._handler(move))
        for node, view in enumerate(views):
            if state_id in self._focus:
                view.focused = node == self._focus[state_id]
            if view.class_name.endswith(_FIELD_CLASSES) or "type" in view.moves:
                self._make_editable(state_id, node, view)
            if not photo or (state_id, node) in self._typed:
                view.ink = _sketch(view, display, opaque=bool(photo) or view in roots)
        controls = [view.bounds for view in views if view.pressable or view.moves]
        own_bar = len(roots) > 1 and any(root.package == SYSTEM_UI for root in roots)
        bar = 0 if own_bar else _room_for_bar(display, [*controls, *(h.rect for h in hotspots)])
        if not photo:
            roots[0].ink.insert(0, Ink(Box(), display.rect, "#5f6670"))
            roots[0].ink.append(Ink(Box(), display.rect.band(0, bar), DARK))
        return Window(
            state.package,
            display,
            roots,
            activity=state.activity,
            status_bar_height=bar,
            hotspots=hotspots,
            photo=photo,
        )

    def _make_editable(self, state_id: str, node: int, view: View) -> None:
        value = self._typed.get((state_id, node))
        if value is None:
            value = "" if view.text == view.hint else view.text
        else:
            view.text = (MASK * len(value) if view.password else value) or view.hint
        write = partial(self._write, state_id, node)
        view.editor = Editor(value, write, partial(self._set_focus, state_id, node))


def _manifest(recording: Recording) -> Manifest:
    package = recording.package
    states = [recording.states[recording.start], *recording.states.values()]
    own = [state.activity for state in states if state.package == package]
    return Manifest(
        package,
        label=package.rpartition(".")[2].capitalize(),
        display=recording.display(recording.start).natural,
        launcher=own[0] if own else f"{package}/.MainActivity",
        activities=frozenset(own),
        version_name=recording.version,
    )


def _views(parent: etree._Element) -> list[View]:
    views = []
    for node in parent.iterchildren("node"):
        index = node.get("index", "")
        view = View(
            node.get("class", "android.view.View"),
            Rect.parse(node.get("bounds", "")),
            _views(node),
            text=node.get("text", ""),
            resource_id=node.get("resource-id", ""),
            description=node.get("content-desc", ""),
            hint=node.get("hint", ""),
            package=node.get("package", ""),
            index=int(index) if index.isdecimal() else None,
        )
        for attribute, flag in FLAGS.items():
            if attribute in node.attrib:
                setattr(view, flag, node.get(attribute) == "true")
        views.append(view)
    return views


def _room_for_bar(display: Display, controls: Iterable[Rect]) -> int:
    """Return a status bar height that hides no control, or 0 for a full-screen app."""
    usual = display.dp(STATUS_BAR_DP)
    # Ignore tall controls, as backdrops and drawers extend behind the bar on any phone.
    tops = [rect.top for rect in controls if not rect.empty and rect.height < display.height / 2]
    room = min([usual, *tops])
    return room if room >= usual / 2 else 0


def _sketch(view: View, display: Display, *, opaque: bool) -> list[Ink]:
    """Return ink that draws a view from its attributes in the dump."""
    dp, rect = display.dp, view.bounds.overlap(display.rect)
    ink = [Ink(Box(), rect, WHITE)] if opaque else []
    if view.pressable:
        color = "#0b57d0" if view.checked else "#b4bac2"
        ink.append(Ink(Box(dp(4), stroke=max(1, dp(1))), rect, color))
    if view.text:
        size = max(1, min(dp(16), rect.height * 3 // 4))
        words = Words(view.text, size, align="center" if "Button" in view.class_name else "left")
        ink.append(Ink(words, rect.inset(dp(4)) if view.pressable else rect, DARK))
    return ink
