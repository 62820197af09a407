"""Content that is drawn and can be touched, but that no dump shows."""

from __future__ import annotations

from tapwalk_plugins.phone.kit.containers import Child, Column
from tapwalk_plugins.phone.kit.layout import Context, Widget
from tapwalk_plugins.phone.screen.geometry import Rect
from tapwalk_plugins.phone.screen.views import TAPS, Touch, View


class Canvas(Widget):
    """A column of widgets that is drawn and takes taps, but is one empty node in a dump.

    It imitates a game or an opaque web view. `children` are the widgets, and `class_name` is the
    Android class of the node.
    """

    margins = (0, 0)

    def __init__(self, *children: Child, class_name: str = "android.view.SurfaceView") -> None:
        self._content = Column(*children)
        self._class_name = class_name

    @property
    def fills(self) -> bool:
        return True

    def height(self, width: int) -> int:
        return self._content.height(width)

    def place(self, rect: Rect, context: Context) -> View:
        drawn = list(self._content.place(rect, context).walk())

        def pass_on(touch: Touch) -> object:
            under = (view for view in reversed(drawn) if view.visible.holds(touch.x, touch.y))
            taker = next((view for view in under if touch.kind in view.moves), None)
            return taker and taker.moves[touch.kind](touch)

        ink = [stroke for view in drawn for stroke in view.ink]
        return context.view(self._class_name, rect, ink=ink, moves=dict.fromkeys(TAPS, pass_on))
