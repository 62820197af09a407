"""Reading and operating the tab in front. Everything here runs on Playwright's thread."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import urljoin

from playwright.async_api import Error, Frame, Page
from playwright.async_api import TimeoutError as LoadTimeout

from tapwalk.api import DeviceError, InputError, Node, Point, Rect, Role, Snapshot, Verb, WindowKind
from tapwalk_plugins.browser import faults
from tapwalk_plugins.browser.conditions import slow_answers
from tapwalk_plugins.browser.keying import key_in
from tapwalk_plugins.browser.keys import chord_of
from tapwalk_plugins.browser.reader import PageReader, call
from tapwalk_plugins.browser.session import Session
from tapwalk_plugins.browser.tree import Builder, Ref

_TALLEST_PICTURE = 4000
_JPEG_QUALITY = 70
_INPUT_SECONDS = 2
_BREATH_SECONDS = 0.015
_TAKES_FOCUS = "box => (box.focus(), box.getRootNode().activeElement === box || !box.isConnected)"
_CHOOSER_SECONDS = 5
_DRAG_STEPS = 8
_MOST_NUDGES = 30
_HOLD_MS = 400
_HASTE_SECONDS = 0.12
# A load that ends so has not failed: it is a download, a finding, or a page that redirects.
_EXPECTED_ENDINGS = ("Download is starting", faults.TOO_MANY_REDIRECTS, "by another navigation")


@dataclass(frozen=True)
class _OpenSelect:
    ref: Ref
    node: Node
    options: list[tuple[str, bool]]


class Tab:
    """Takes snapshots of the front tab, and sends input to it.

    Nodes that are passed in must come from the latest snapshot. An alert or an open select is drawn
    outside the page, so it is presented as a synthetic popup window.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self._site = session.site
        self._reader = PageReader(session)
        self._shown = Snapshot(None)
        self._refs: dict[int, Ref] = {}
        self._select: _OpenSelect | None = None
        self._answer: str | None = None  # typed into a prompt
        self._is_hovering = False

    async def snapshot(self) -> Snapshot:
        """Read the tab, but show it as loading while the site may be down."""
        await self.read()
        if await self._reader.is_in_doubt():
            self._shown, self._refs = self._reader.loading(), {}
        return self._shown

    async def read(self) -> Snapshot:
        if self._shown.is_busy:
            await asyncio.sleep(_BREATH_SECONDS)  # leave the processor to the page
        builder = Builder(self._site)
        self._shown = self._popup(builder) or await self._reader.read(builder)
        self._refs = builder.refs
        return self._shown

    def _popup(self, builder: Builder) -> Snapshot | None:
        under = self._reader.latest
        if dialog := self._session.dialog:
            answers = [("OK", True)] + ([] if dialog.type == "alert" else [("Cancel", True)])
            typed = dialog.default_value if self._answer is None else self._answer
            return builder.popup(
                under, dialog.message, answers, typed if dialog.type == "prompt" else None
            )
        if self._select and self._select.ref.frame.page not in self._session.tabs:
            self._select = None  # its tab has been closed
        if select := self._select:
            ids = [node.resource_id for node in (select.node, *select.node.ancestors())]
            return builder.popup(under, select.node.label, select.options, None, ids)
        return None

    async def screenshot(self) -> bytes | None:
        display = self._shown.display
        if self._session.dialog or self._select or display is None:
            return None  # the browser draws these outside the page
        page, viewport = await self._session.tab(), self._reader.viewport
        if display.height <= viewport.height and display.width <= viewport.width:
            shot = page.screenshot(type="jpeg", quality=_JPEG_QUALITY, caret="initial")
        else:
            size = {
                "width": min(display.width, _TALLEST_PICTURE),
                "height": min(display.height, _TALLEST_PICTURE),
            }
            clip: Any = {"x": 0, "y": 0, **size}
            # Scroll to the top first, because the tree places fixed elements as they are there.
            x, y = await page.evaluate("[scrollX, scrollY]")
            await _scroll_to(page, 0, 0)
            try:
                return await page.screenshot(
                    type="jpeg", quality=_JPEG_QUALITY, caret="initial", full_page=True, clip=clip
                )
            finally:
                await _scroll_to(page, x, y)
        return await self._session.unless_interrupted(shot)

    async def locate(self, node: Node) -> Rect | None:
        ref = self._refs.get(node.index)
        if ref is None or ref.frame is None or ref.number < 0:
            return node.bounds
        with suppress(Error):
            return node.bounds if await call(ref.frame, "isThere", ref.number) else None
        return None

    async def select(self, css: str) -> list[int]:
        fitting = set()
        for frame in {ref.frame for ref in self._refs.values()} - {None}:
            try:
                fitting |= {Ref(frame, number) for number in await call(frame, "select", css)}
            except Error as error:
                if "valid selector" in error.message:
                    raise InputError(f"{css} is not a CSS selector") from None
        return [index for index, ref in self._refs.items() if ref in fitting]

    async def click(self, node: Node) -> bool:
        ref = self._refs.get(node.index)
        self._session.downloads.notice = ""
        if self._session.dialog or self._select:
            if ref:
                await self._close_popup(ref.number)
            return True
        if ref is None or ref.number < 0:
            return False
        self._session.has_answered_chooser.clear()
        self._session.wants_sample = _is_file_of_form(node)
        outcome = await self._input(call(ref.frame, "click", ref.number))
        await self._leave_hover()
        if outcome == "file":  # the browser tells of the chooser only some time later
            with suppress(TimeoutError):
                await asyncio.wait_for(self._session.has_answered_chooser.wait(), _CHOOSER_SECONDS)
        if isinstance(outcome, list):
            self._select = _OpenSelect(ref, node, [(text, is_on) for text, is_on in outcome])
        return outcome is not False

    async def hover(self, point: Point) -> None:
        await self._move_mouse_to(await self._session.tab(), point)

    async def drag(self, start: Point, end: Point) -> None:
        page = await self._session.tab()
        *_, drop = await self._move_mouse_to(page, start, end)

        async def move() -> None:
            await page.mouse.down()
            await page.mouse.move(*drop, steps=_DRAG_STEPS)
            await page.mouse.up()

        await self._input(move())

    async def _move_mouse_to(self, page: Page, *points: Point) -> list[tuple[float, float]]:
        """Rest the mouse on the first point, and return where they all are in the viewport."""
        first, frame = points[0], page.main_frame
        x, y = await call(frame, "reveal", list(first))
        await call(frame, "aim", [[x + each.x - first.x, y + each.y - first.y] for each in points])
        self._is_hovering = True
        await self._input(page.mouse.move(x, y))
        if not (places := await call(frame, "aimed", None)):
            if len(points) > 1:
                raise InputError("it went away as the pointer came")
            return [(x, y)]
        await self._input(page.mouse.move(*places[0]))
        return [(x, y) for x, y in places]

    async def _leave_hover(self) -> None:
        """A pointer that stayed would open the same menu over each later page."""
        if self._is_hovering and not self._session.dialog:
            self._is_hovering = False
            await self._input((await self._session.tab()).mouse.move(-1, -1))

    async def click_in_haste(self, node: Node, verb: Verb) -> None:
        """Click, and then click again or go back before the server has answered."""
        ref, page = self._refs.get(node.index), await self._session.tab()
        if ref is None or ref.frame is None or ref.number < 0:
            raise InputError("it is a control of the browser's, and not of the page")
        async with slow_answers(page, self._session.spawn):
            is_double = verb is Verb.DOUBLE_TAP
            await self._input(call(ref.frame, "clickTwice" if is_double else "click", ref.number))
            await asyncio.sleep(_HASTE_SECONDS)
            if not is_double:
                await self.key("back")

    async def disturb(self, verb: Verb) -> None:
        session, page = self._session, await self._session.tab()
        if session.dialog or self._select:
            raise InputError("a dialog of the browser's is open")
        if verb is Verb.RELOAD and session.traffic.was_posted:
            raise InputError("reloading this page would send its form again")
        if verb.is_condition:
            session.conditions.add(verb)
            await session.conditions.apply(page)
        else:
            go = page.reload if verb is Verb.RELOAD else page.go_forward
            await self._input(go(wait_until="commit"))

    async def undo(self, verb: Verb) -> None:
        self._session.conditions.discard(verb)
        if self._session.dialog:  # the page answers nothing until its dialog is closed
            await self._close_popup(None)
        for page in self._session.tabs:
            await self._session.conditions.apply(page)

    async def gesture(self, path: Sequence[Point], ms: int) -> None:
        start, end = path[0], path[-1]
        under = [node for node in self._shown.nodes if node.bounds.contains(start)]
        if self._session.dialog or self._select:
            if start == end and under:
                await self.click(under[-1])
            return
        page = await self._session.tab()
        if start != end:
            await self._scroll(page, under, start, end)
            return
        x, y = await call(page.main_frame, "reveal", list(start))
        await self._input(page.mouse.click(x, y, delay=ms if ms > _HOLD_MS else 0))

    async def _scroll(self, page: Page, under: list[Node], start: Point, end: Point) -> None:
        across, down = ((a > b) - (a < b) for a, b in zip(start, end, strict=True))
        scroller = next((node for node in reversed(under) if node.scrollable), None)
        ref = self._refs.get(scroller.index) if scroller else None
        ref = ref or Ref(page.main_frame, -1)
        has_moved = await call(ref.frame, "scroll", ref.number, across, down)
        if not has_moved and any(node.class_name.endswith("Canvas") for node in under):
            await page.mouse.move(*await call(page.main_frame, "reveal", list(start)))
            await page.mouse.wheel(start.x - end.x, start.y - end.y)

    async def set_text(self, node: Node, text: str, by_keys: bool = False) -> bool:
        if self._session.dialog:
            self._answer = text
            return True
        ref = self._refs.get(node.index)
        is_open = node.role in (Role.FIELD, Role.SLIDER) and node.enabled and not node.read_only
        if ref is None or not is_open:
            return False
        if node.role is Role.SLIDER and not node.class_name.startswith("input"):
            return await self._slide(node, ref, text)
        self._session.traffic.redirects.clear()
        try:
            found = await ref.frame.evaluate_handle("ref => __tapwalk.boxes(ref)", ref.number)
            handles = (await found.get_properties()).values()
            boxes = list(filter(None, (handle.as_element() for handle in handles)))
            parts = [text] if len(boxes) == 1 else [*text, *[""] * (len(boxes) - len(text))]
            if len(parts) > len(boxes):
                return False
            for box, part in zip(boxes, parts, strict=True):
                # `fill` types into whatever has the focus, which may be another field.
                if await self._session.unless_interrupted(box.evaluate(_TAKES_FOCUS)) is False:
                    return False
                keying = partial(key_in, box, ref.frame.page.keyboard, part)
                has_keys = by_keys and await self._session.unless_interrupted(keying()) is not False
                if not has_keys:
                    await self._session.unless_interrupted(box.fill(part, force=True))
        except Error:  # such as letters in a number field; its message would quote the text
            return False
        if not has_keys:  # `fill` sends no key events, and many search boxes wait for a keyup
            self._session.spawn(box.dispatch_event("keyup", {"key": text[-1:] or "Backspace"}))
        return True

    async def _slide(self, slider: Node, ref: Ref, value: str) -> bool:
        """Set a slider that a script has built: roughly by the mouse, and then by arrow keys."""
        offset = await call(ref.frame, "offsetOnSlider", ref.number, value) or 0
        start = slider.bounds.center
        await self.drag(start, Point(round(slider.bounds.left + offset), start.y))
        keyboard = (await self._session.tab()).keyboard
        for _ in range(_MOST_NUDGES):
            if not (short := await call(ref.frame, "shortOf", ref.number, value)):
                return True
            await self._input(keyboard.press("ArrowRight" if short > 0 else "ArrowLeft"))
        return False

    async def type_text(self, text: str) -> bool:
        page = await self._session.tab()
        frames = [frame for frame in page.frames if await _has_focus(frame)] or [page.main_frame]
        was_pasted = await call(frames[-1], "paste", text)
        if was_pasted is False:
            await self._input(page.keyboard.insert_text(text))
        return was_pasted is not None

    async def key(self, name: str) -> None:
        session = self._session
        if name == "wake":
            return
        if session.dialog or self._select:
            await self._close_popup(0 if name == "enter" and session.dialog else None)
        elif name == "back":
            await self._go_back()
        else:
            await self._input((await session.tab()).keyboard.press(chord_of(name)))

    async def _go_back(self) -> None:
        session, page = self._session, await self._session.tab()
        if session.left_for:
            session.left_for = ""
        elif (
            self._shown.front
            and self._shown.front.kind is WindowKind.POPUP
            and not await self._outlasts_escape(page)
        ):
            return
        else:
            session.traffic.forget_failure()
            url = page.url
            await self._input(page.go_back(wait_until="commit"))  # the commit may never come
            if page.url == url and len(session.tabs) > 1 and not session.traffic.navigation(page):
                await page.close()

    async def _outlasts_escape(self, page: Page) -> bool:
        await self._input(page.keyboard.press("Escape"))
        await asyncio.sleep(0.3)  # for a closing animation
        front = (await self.read()).front
        return front is not None and front.kind is WindowKind.POPUP

    async def open(self, url: str) -> None:
        """Load a page. If it does not answer, wait to learn whether the whole site is down."""
        if await self.load(url):
            while (await self.snapshot()).is_between_screens:
                pass

    async def load(self, url: str) -> str:
        """Load a page, and return the reason if its server did not answer."""
        session, url = self._session, self._within_site(url)
        if session.dialog or self._select:
            await self._close_popup(None)
        session.left_for = ""
        await self._leave_hover()
        for tab in session.tabs[1:]:  # a link would load its page in one of these, out of sight
            await tab.close()
        page, session.traffic.status = await session.tab(), 0
        session.traffic.redirects.clear()
        try:
            await session.unless_interrupted(page.goto(url, wait_until="commit"))
        except Error as error:
            if session.left_for:
                raise InputError(
                    f"{url} redirects to {session.left_for}. Allow that with browser.origins."
                ) from None
            is_expected = session.traffic.status >= 500 or Verb.OFFLINE in session.conditions
            if is_expected or any(ending in error.message for ending in _EXPECTED_ENDINGS):
                return ""
            cause = error.message.partition("\n")[0].partition(": ")[2].partition(" at ")[0]
            if isinstance(error, LoadTimeout) or faults.network_error_in(cause):
                return f"{url} does not answer: {cause}"
            raise DeviceError(f"{url} does not answer: {cause}") from None
        return ""

    def _within_site(self, url: str) -> str:
        try:
            url = urljoin(self._site.start, url)
        except ValueError:
            raise InputError(f"{url} is not an address.") from None
        if not self._site.holds(url):
            raise InputError(f"{url} is outside the site. Add its origin to browser.origins.")
        return url

    async def stop(self) -> None:
        self._select = self._answer = None
        await self._session.start_afresh()

    async def _close_popup(self, choice: int | None) -> None:
        session = self._session
        dialog, select, answer = session.dialog, self._select, self._answer
        session.dialog = self._select = self._answer = None
        with suppress(Error):
            if dialog and choice == 0:
                await dialog.accept(dialog.default_value if answer is None else answer)
            elif dialog:
                await dialog.dismiss()
            elif select and choice is not None:
                await self._input(call(select.ref.frame, "choose", select.ref.number, choice))

    async def _input(self, sending: Any) -> Any:
        """Send an input and return its result.

        Return None if the call times out, is interrupted by a dialog, or fails while the browser is
        still open. The input then counts as delivered, and the page as too busy with it to answer.
        """
        self._session.traffic.redirects.clear()
        try:
            async with asyncio.timeout(_INPUT_SECONDS):
                return await self._session.unless_interrupted(sending)
        except TimeoutError:
            return None
        except Error:
            if not self._session.chromium.is_running:
                raise
            return None


async def _has_focus(frame: Frame) -> bool:
    with suppress(Error):
        return bool(await frame.evaluate("document.hasFocus()"))
    return False


async def _scroll_to(page: Page, x: float, y: float) -> None:
    await page.evaluate("([left, top]) => scrollTo({left, top, behavior: 'instant'})", [x, y])


def _is_file_of_form(node: Node) -> bool:
    """A file field with no form and no button sends its file at once, and that may replace one."""
    around = (node.parent or node).walk()
    return node.class_name.startswith("input.file") and (
        bool(node.form) or any(each.role is Role.BUTTON and each is not node for each in around)
    )
