"""A custom widget. Like many real charts, it appears in a dump as one view with no children."""

from __future__ import annotations

from dataclasses import dataclass

from tapwalk_plugins.phone.kit.layout import MUTED, Context, Widget, dp, pale
from tapwalk_plugins.phone.screen.geometry import Rect
from tapwalk_plugins.phone.screen.ink import Box, Words
from tapwalk_plugins.phone.screen.views import View


@dataclass
class BarChart(Widget):
    """A bar chart with one bar for each entry of `values`."""

    description: str
    values: dict[str, int]

    def height(self, width: int) -> int:
        return dp(220)

    def place(self, rect: Rect, context: Context) -> View:
        pitch, most = rect.width // len(self.values), max(self.values.values())
        ink = []
        for number, (name, value) in enumerate(self.values.items()):
            column = rect.strip(number * pitch, pitch)
            bar = column.inset(dp(12)).trim(bottom=dp(32))
            bar = bar.trim(top=bar.height - bar.height * value // most)
            legend = column.trim(top=column.height - dp(24))
            ink += [
                context.ink(Box(dp(10)), bar, pale(context.primary, 1 if value == most else 0.35)),
                context.ink(Words(name, dp(13), align="center"), legend, MUTED),
            ]
        return context.view(
            "android.view.View", rect, id="chart", description=self.description, ink=ink
        )
