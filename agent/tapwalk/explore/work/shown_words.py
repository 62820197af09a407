"""Remembers a word that the app has shown in its data, for a search that will find something."""

from __future__ import annotations

import re
from collections import defaultdict

from tapwalk.drive.analysis import ScreenAnalysis
from tapwalk.ui import layout
from tapwalk.ui.node import Region

_WORD = re.compile(r"[^\W\d_]{3,}|[\u3040-\u9fff]{2}")


class ShownWords:
    """`word` is from the first row of the latest list that looked most like data."""

    def __init__(self) -> None:
        self.word = ""
        self._likeness = 0

    def note(self, analysis: ScreenAnalysis) -> None:
        lists = defaultdict(list)
        for element in analysis.elements if not analysis.snapshot.is_popup else ():
            if element.series and element.node.region is not Region.SITE and not element.node.form:
                lists[element.series].append(element.node)
        for first, *others in lists.values():
            # Rows of data have details beside their names, or links with ids in them.
            has_details = len(layout.texts_of(layout.row_of(first) or first)) > 1
            likeness = bool(others) + has_details + any(map(str.isdigit, first.link))
            if likeness >= self._likeness and (words := _WORD.findall(first.label)):
                self.word, self._likeness = max(words, key=len), likeness
