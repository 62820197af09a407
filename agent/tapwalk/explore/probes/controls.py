"""Finds the map's controls on the screen as it is now, and the rows that the run has made."""

from __future__ import annotations

from collections.abc import Callable

from tapwalk.explore.probes.session import Script, Session, Skip, T
from tapwalk.explore.work.atlas import kind_of_row
from tapwalk.explore.work.input_values import OWN_MARK
from tapwalk.store.reasons import Reason, kind_of
from tapwalk.store.records import Item, Probe, Purpose
from tapwalk.ui.action import Verb
from tapwalk.ui.element import Element

_MOST_SCROLLS = 8
_DEEPEST_FOLD = 3


def control_of(session: Session, probe: Probe) -> Item:
    if item := session.survey.item(probe.screen, probe.key):
        return item
    raise Skip("its control is no longer on the checklist")


def use(
    session: Session, item: Item, purpose: Purpose = Purpose.PROBE, verb: Verb | None = None
) -> Script[bool]:
    """Find a control and operate it. Return whether that could be done."""
    candidates = session.analysis.candidates
    if item.verb is Verb.ENTER and item.key not in candidates:  # its field needs the focus first
        field = candidates.get(f"{Verb.TAP} {item.key.partition(' ')[2]}")
        if field and field.is_open_to_probes:
            yield from session.operate(field.element, Purpose.FILL)
    element = yield from find(session, item)
    if element is None:
        return False
    if item in session.settings.controls:
        session.note_changing_settings()
    return (yield from session.operate(element, purpose, verb))


def must_use(session: Session, item: Item, verb: Verb | None = None) -> Script[None]:
    """Use a control as a preparation that the probe cannot do without."""
    if not (yield from use(session, item, Purpose.FILL, verb)):
        raise Skip(session.refusal)


def find(session: Session, item: Item) -> Script[Element | None]:
    """Bring an item's control within reach. If that fails, `session.refusal` says so."""
    yield from _open_its_page(session, item)
    element = yield from _uncover(session, item, _DEEPEST_FOLD)
    if element is None:
        held = session.analysis.candidates.get(item.key)
        session.refusal = (held and held.obstacle) or f'"{item.label}" was not there'
    return element


def scroll_until(
    session: Session, look: Callable[[], T | None], verb: Verb = Verb.SCROLL_DOWN
) -> Script[T | None]:
    """Scroll until `look` returns something, or the end is reached."""
    place = session.place
    for _ in range(_MOST_SCROLLS):
        scrollers = [e for e in session.usable if e.verb is verb and not e.is_crosswise]
        if look() or not scrollers or session.place != place:
            break
        before = session.content
        yield from session.operate(max(scrollers, key=lambda e: e.node.bounds.area), Purpose.ROUTE)
        if session.content == before:
            break
    return look()


def find_own_row(session: Session, like: str) -> Script[Element | None]:
    """Scroll to a row that shows what the run typed, and return its control that is like a key."""
    return scroll_until(session, lambda: _own_row(session, kind_of_row(like)))


def find_made(session: Session) -> Script[Element | None]:
    """After a submit, return a row that has not been seen before. On a phone, scroll to find it."""
    seen, state = set(session.seen_rows), session.state
    screens = state.atlas.screens_of(session.place)

    def is_made(row: Element) -> bool:
        is_mapped = any(state.checklist.find(screen, row.key) for screen in screens)
        return row.key not in seen and (OWN_MARK in row.key or not is_mapped)

    def new_row() -> Element | None:
        return next((row for row in _rows(session) if row.verb is Verb.TAP and is_made(row)), None)

    if session.is_on_popup or not _rows(session):
        return None
    return new_row() if session.is_web else (yield from scroll_until(session, new_row))


def show_row_after(session: Session, row: Element) -> Script[None]:
    """Scroll on if a row is the last one in sight."""

    def later_row() -> Element | None:
        rows = _rows(session)
        first = next((each.node.bounds for each in rows if each.key == row.key), None)
        return next((e for e in rows if not first or e.node.bounds.top >= first.bottom), None)

    yield from scroll_until(session, later_row)


def _open_its_page(session: Session, item: Item) -> Script[None]:
    """One screen of a site can be several pages, such as a list and the form that adds to it."""
    screen, now = session.state.graph.screens[item.screen], session.analysis
    address = item.address or screen.address
    is_elsewhere = item.key not in now.candidates and address != now.snapshot.address
    can_load = address and not screen.is_popup and Verb.OFFLINE not in session.device.conditions
    if is_elsewhere and can_load and (item.form or not item.series):
        yield from session.open(address)


def _uncover(session: Session, item: Item, folds: int) -> Script[Element | None]:
    """Scroll to a control, or use the one that first revealed it."""
    place = session.place
    if (element := _showing(session, item)) or not folds:
        return element
    revealer = session.survey.item(place, session.state.atlas.revealer(place, item.key) or "")
    if revealer and not revealer.verb.is_scroll:
        if unfolding := (yield from _uncover(session, revealer, folds - 1)):
            yield from session.operate(unfolding, Purpose.FILL)
        return _showing(session, item) if session.place == place else None
    candidate = session.analysis.candidates.get(item.key)
    if candidate and (
        not candidate.element.node.enabled or Reason.GUARDED in kind_of(candidate.obstacle or "")
    ):
        return None
    onward = revealer.verb if revealer else Verb.SCROLL_DOWN
    for verb in (onward, onward.opposite):
        if element := (yield from scroll_until(session, lambda: _showing(session, item), verb)):
            return element
    return None


def _showing(session: Session, item: Item) -> Element | None:
    """Return the item's control or, for a row of data, one like it."""
    kind, candidate = kind_of_row(item.key), session.analysis.candidates.get(item.key)
    own = _own_row(session, kind) if kind else None
    if own and session.prefers_own_rows:
        return own
    if candidate:
        return candidate.element if candidate.is_open_to_probes else None
    if kind and item.series:
        return next(iter(_rows(session, kind)), None)
    return own if OWN_MARK in item.key else None


def _rows(session: Session, kind: str = "") -> list[Element]:
    """Return the controls within reach that are in rows, or those of one kind."""
    return [e for e in session.usable if (own := kind_of_row(e.key)) and kind in ("", own)]


def _own_row(session: Session, kind: str) -> Element | None:
    own = (row for row in reversed(_rows(session, kind)) if OWN_MARK in row.key)
    return next((row for row in own if row.key not in session.crashing_rows), None)
