"""An oracle for the texts, toasts and log lines that the user listed as failures."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from tapwalk.device.protocol import Problem
from tapwalk.drive.masking import Masker
from tapwalk.drive.oracles.observation import Observation
from tapwalk.settings.loader import Settings
from tapwalk.settings.patterns import TimedPattern
from tapwalk.settings.tables import FindingSettings
from tapwalk.ui.identity import identify
from tapwalk.ui.node import Role
from tapwalk.ui.snapshot import Snapshot
from tapwalk.ui.text import folded, mentions, without_numbers

_MOST_KINDS_OF_LINE = 50
_DATA = re.compile(r"(?<![\w-])[\w-]*\d[\w-]*")


class ListedTexts:
    """Reports what `findings.texts`, `findings.toasts` and `findings.log_patterns` match.

    `ManagedDevice` creates one for its device, and calls `check` after each settled look.
    """

    def __init__(self, settings: Settings, masker: Masker) -> None:
        self._settings = settings[FindingSettings]
        self._masker = masker
        self._patterns = [
            TimedPattern(each, "findings.log_patterns") for each in self._settings.log_patterns
        ]
        self._kinds_of_line: set[tuple[str, ...]] = set()
        self._showing: set[tuple[str, ...]] = set()

    def check(self, step: Observation) -> Iterator[Problem]:
        """Yield what has come up in this step. A text that stays on the screen counts once."""
        texts = {found.cause: found for found in self._on_screen(step.after)}
        yield from (text for cause, text in texts.items() if cause not in self._showing)
        self._showing = set(texts)
        if wanted := (*self._settings.texts, *self._settings.toasts):
            yield from _listed("toast", wanted, step.toasts(), step.after)
        if self._patterns:
            yield from self._logged(step.log())

    def covers(self, problem: Problem) -> bool:
        """Whether an oracle's problem is only a listed text, which is a finding already."""
        wanted = (*self._settings.texts, *self._settings.toasts)
        return problem.kind == "error-text" and any(mentions(problem.trace, p) for p in wanted)

    def _on_screen(self, shown: Snapshot) -> Iterator[Problem]:
        if self._settings.texts and shown.in_app:
            said = (node.wording for node in shown.nodes if node.role is not Role.FIELD)
            yield from _listed("text", self._settings.texts, list(filter(None, said)), shown)

    def _logged(self, lines: list[str]) -> Iterator[Problem]:
        for line in lines:
            if wanted := next((each for each in self._patterns if each.search(line)), None):
                # A match can begin or end in the midst of something private.
                hidden = self._masker.mask_text(line)
                seen = wanted.search(hidden)
                what = hidden[seen.start() :] if seen else wanted.pattern
                cause = ("log", wanted.pattern, " ".join(_DATA.sub("", hidden).split())[:200])
                if len(self._kinds_of_line) < _MOST_KINDS_OF_LINE:
                    self._kinds_of_line.add(cause)
                elif cause not in self._kinds_of_line:  # so many kinds must differ only in data
                    cause = ("log", wanted.pattern, "")
                yield Problem("log", f"The app logged: {what}", hidden, cause, is_fault=False)


def _listed(
    kind: str, wanted: Iterable[str], said: list[str], shown: Snapshot
) -> Iterator[Problem]:
    for phrase in wanted:
        if text := next((text for text in said if mentions(text, phrase)), None):
            screen = identify(shown)
            # Use the screen's name, because a new button in the next build would change its id.
            cause = (kind, folded(phrase), shown.activity, without_numbers(screen.name))
            yield Problem(kind, f'"{phrase}" on {screen.name}', text, cause, is_fault=False)
