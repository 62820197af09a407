"""Gives a field its text by real keys, for as long as that is safe or the field needs it."""

from __future__ import annotations

from playwright.async_api import ElementHandle, Keyboard

_MOST_KEYS = 200
_IS_FOR_KEYS = """box => box instanceof HTMLInputElement
    && !/^(date|time|month|week|color|range)/.test(box.type)"""
_WATCH = """box => {
    const events = []
    const briefly = { capture: true, signal: AbortSignal.timeout(30_000) }
    for (const kind of ["keydown", "keypress"]) addEventListener(kind, e => events.push(e), briefly)
    return () => [
        box.value,
        box.getRootNode().activeElement === box,
        events.some(e => e.defaultPrevented),
    ]
}"""


async def key_in(box: ElementHandle, keyboard: Keyboard, text: str) -> bool:
    """Turn what a focused field holds into `text`. Return False if the rest is left to `fill`.

    A field that takes the keys over, as a mask does, gets them all. Any other gets only letters and
    digits, since a comma or a space may be a command, and only while it keeps them and the focus.
    """
    if len(text) > _MOST_KEYS or not text.isprintable() or not await box.evaluate(_IS_FOR_KEYS):
        return False
    state = await box.evaluate_handle(_WATCH)
    held, has_focus, takes_over = await state.evaluate("read => read()")
    if held == text or len(held) > _MOST_KEYS:
        return False
    if held:
        await keyboard.press("End")
    for _ in range(len(held)):
        if text.startswith(held) or not has_focus:
            break
        await keyboard.press("Backspace")
        held, has_focus, takes_over = await state.evaluate("read => read()")
    for place in range(len(held) if text.startswith(held) else 0, len(text)):
        is_plain = held == text[:place] and (text[place].isalnum() or not place)
        if not (has_focus and (takes_over or is_plain)):
            return False
        await keyboard.type(text[place])
        held, has_focus, takes_over = await state.evaluate("read => read()")
    return bool(takes_over or held == text)
