"""Widgets that hold more than they show: lists, pagers and tabs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import count

from tapwalk_plugins.phone.kit.actions import Step
from tapwalk_plugins.phone.kit.containers import GUTTER, Column
from tapwalk_plugins.phone.kit.layout import HAIRLINE, WHITE, Context, Widget, dp, pale, slug
from tapwalk_plugins.phone.screen.geometry import Rect
from tapwalk_plugins.phone.screen.ink import Box
from tapwalk_plugins.phone.screen.views import Handler, Touch, View

_RECYCLER = "androidx.recyclerview.widget.RecyclerView"


class _Position:
    """How far a widget is scrolled or paged. The value is kept in the `Visit` between redraws."""

    def __init__(self, context: Context, id: str) -> None:
        self._positions = context.visit.positions
        self._key = "/".join([*context.tabs, id])
        self.value = self._positions.get(self._key, 0)

    def set(self, value: int) -> Step:
        return Step(lambda _: self._positions.update({self._key: max(0, value)}))


class _Filling(Widget):
    """A widget that takes all the height that its neighbours leave."""

    margins = (0, 0)

    @property
    def fills(self) -> bool:
        return True

    def height(self, width: int) -> int:
        """Return a fixed height, which is used only where there is none to fill, as in a dialog."""
        return dp(280)


def _scroll(
    class_name: str,
    id: str,
    items: Iterable[tuple[Widget, int]],
    rect: Rect,
    context: Context,
    *,
    sideways: bool = False,
) -> View:
    """Return a scrolling view that holds the items which are currently visible.

    `items` gives each widget with its length along the scrolling axis, and may be endless.
    """
    position, room = _Position(context, id), rect.width if sideways else rect.height
    spans, end = [], 0
    for item, length in items:
        spans.append((item, end, length))
        end += length
        if end > position.value + room:
            break
    offset = min(position.value, max(0, end - room))
    views, inside = [], context.within(rect)
    for item, start, length in spans:
        if start + length <= offset:
            continue
        if sideways:
            views.append(item.place(rect.strip(start - offset + dp(16), length - GUTTER), inside))
        else:
            views.append(item.place_within(rect.band(start - offset, length), inside))

    def drag(touch: Touch) -> None:
        moved = touch.dx if sideways else touch.dy
        flung = touch.fling if moved > 0 else -touch.fling
        context.runtime.perform(position.set(offset - moved - flung))

    kinds = ("scroll_left", "scroll_right") if sideways else ("scroll_up", "scroll_down")
    moves: dict[str, Handler] = dict.fromkeys(kinds, drag) if end > room else {}
    return context.view(
        class_name, rect, views, id, scrollable=end > room, focusable=True, moves=moves, label=id
    )


def scrolled(content: Widget, rect: Rect, context: Context) -> View:
    """Place content in a ScrollView, unless it is the kind that fills the space it is given."""
    if content.fills:
        return content.place_within(rect, context)
    return _scroll(
        "ScrollView", "scroll", [(content, content.outer_height(rect.width))], rect, context
    )


@dataclass
class List(_Filling):
    """A vertical scrolling list. `id` is its resource id.

    `rows` is a sequence of widgets or, for an endless list, a function from a row's index to its
    widget.
    """

    rows: Sequence[Widget] | Callable[[int], Widget]
    _: KW_ONLY
    classic: bool = False
    """If True, it is a ListView: the dump marks the list as clickable, but not its rows."""
    id: str = "list"

    def place(self, rect: Rect, context: Context) -> View:
        rows = map(self.rows, count()) if callable(self.rows) else self.rows
        items = ((row, row.outer_height(rect.width)) for row in rows)
        view = _scroll("ListView" if self.classic else _RECYCLER, self.id, items, rect, context)
        if self.classic:
            view.clickable = True
            # As AdapterView.setOnItemLongClickListener does.
            view.long_clickable = any(row.long_clickable for row in view.children)
            for row in view.children:
                row.clickable = row.long_clickable = row.focusable = False
        return view


@dataclass
class Carousel(Widget):
    """A horizontal scrolling list. `id` is its resource id.

    `items` is a sequence of widgets or, for an endless list, a function from an item's index to its
    widget. Each item is `item_width` dp wide.
    """

    margins = (0, dp(6))

    items: Sequence[Widget] | Callable[[int], Widget]
    _: KW_ONLY
    item_width: int = 160
    id: str = "carousel"

    def height(self, width: int) -> int:
        sample = [self.items(0)] if callable(self.items) else self.items
        return max((item.height(dp(self.item_width)) for item in sample), default=0)

    def place(self, rect: Rect, context: Context) -> View:
        items = map(self.items, count()) if callable(self.items) else self.items
        spans = ((item, dp(self.item_width) + GUTTER) for item in items)
        return _scroll(_RECYCLER, self.id, spans, rect, context, sideways=True)


def _pager(
    id: str, page: Widget, pages: int, position: _Position, rect: Rect, context: Context
) -> View:
    def turn(touch: Touch) -> None:
        if touch.fling or abs(touch.dx) >= context.runtime.page_turning_share * rect.width:
            wanted = position.value + (1 if touch.dx < 0 else -1)
            context.runtime.perform(position.set(min(wanted, pages - 1)))

    moves = dict.fromkeys(("scroll_left", "scroll_right"), turn)
    return context.view(
        "androidx.viewpager.widget.ViewPager",
        rect,
        [scrolled(page, rect, context)],
        id,
        scrollable=pages > 1,
        moves=moves,
        label=id,
    )


class Pager(_Filling):
    """Shows one of its `pages` at a time. Only a swipe turns them. `id` is its resource id."""

    def __init__(self, *pages: Widget, id: str = "pager") -> None:
        self.pages = pages
        self.id = id

    def place(self, rect: Rect, context: Context) -> View:
        position = _Position(context, self.id)
        page, area = self.pages[position.value], rect.trim(bottom=dp(32))
        pager = _pager(self.id, page, len(self.pages), position, area, context)
        strip = rect.trim(top=area.height).middle(dp(16) * len(self.pages), dp(8))
        dots = [
            context.ink(
                Box(dp(4)),
                strip.strip(dp(16) * number + dp(4), dp(8)),
                context.primary if number == position.value else HAIRLINE,
            )
            for number in range(len(self.pages))
        ]
        return context.view("FrameLayout", rect, [pager], ink=dots)


@dataclass
class Tabs(_Filling):
    """A tab bar above the selected tab's content. A tap on a tab or a swipe changes the tab.

    `pages` maps each tab's title to a widget or a sequence of widgets. Each tab is a separate
    screen in the journal, named `page/tab`.
    """

    pages: dict[str, Widget | Sequence[Widget | None]]

    def place(self, rect: Rect, context: Context) -> View:
        position, titles = _Position(context, "tabs"), list(self.pages)
        bar, width = rect.band(0, dp(48)), rect.width // len(titles)
        tabs = [
            self._tab(title, number, bar.strip(number * width, width), position, context)
            for number, title in enumerate(titles)
        ]
        strip = context.view(
            "HorizontalScrollView",
            bar,
            [context.view("LinearLayout", bar, tabs)],
            "tabs",
            ink=[context.ink(Box(), bar, context.primary)],
        )
        title = titles[position.value]
        context.tabs.append(slug(title))
        page = self.pages[title]
        content = page if isinstance(page, Widget) else Column(*page)
        area = rect.trim(top=bar.height)
        pager = _pager("pager", content, len(titles), position, area, context)
        return context.view("LinearLayout", rect, [strip, pager])

    def _tab(
        self, title: str, number: int, rect: Rect, position: _Position, context: Context
    ) -> View:
        selected = number == position.value
        color = WHITE if selected else pale(context.primary, 0.25)
        text = context.text(title, rect.inset(0, dp(12)), 15, color, bold=selected, align="center")
        tab = context.view("LinearLayout", rect, [text], description=title)
        context.control(tab, title, position.set(number), dismiss=False)
        if selected:
            # As in Material's TabLayout, the selected tab is not clickable.
            tab.selected = text.selected = True
            tab.clickable = False
            mark = rect.band(rect.height - dp(5), dp(3)).inset(rect.width // 4)
            tab.ink = [context.ink(Box(dp(2)), mark, WHITE)]
        return tab
