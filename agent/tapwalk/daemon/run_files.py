"""The only place where the scheduler and the pages read a job's folder."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from tapwalk.errors import InputError, TapwalkError
from tapwalk.report.html import map_fragment, report_page
from tapwalk.report.model import PlayReport, Report
from tapwalk.report.reader import read_report
from tapwalk.store.folder import RunFolder
from tapwalk.store.records import Outcome, Play, PlayedStep, Row, Run, Verdict

_ROWS_SHOWN = 50
# A run can be put into a folder that holds other things, so only its own outputs are served.
_OUTPUT = re.compile(
    r"screenshots/[\w-]+\.(jpg|png)|findings/[\w-]+\.(md|toml|jpg|png|txt|log)"
    r"|checklist\.md|graph\.(json|dot)|results\.csv|junit\.xml|tapwalk\.log"
)


@dataclass
class PlayedRows:
    """What a play has done so far."""

    play: Play
    rows: list[Row]  # the latest, and the first of those that did not pass
    verdicts: Counter[str]
    steps: list[PlayedStep]  # of the last row that ended
    tallies: dict[tuple[int, str], Counter[str]]  # the verdicts of each step, over all rows


class RunFiles:
    """Reads the folder of one job, whose run may be going on or may not have begun."""

    def __init__(self, path: Path | str) -> None:
        self._folder = RunFolder(Path(path))

    def has_run(self) -> bool:
        return os.access(self._folder.database, os.F_OK)

    def has_run_newer_than(self, moment: float) -> bool:
        run = self._run()
        return run is not None and run.started_at > moment

    def is_complete(self) -> bool:
        run = self._run()
        return run is not None and run.outcome is Outcome.COMPLETE

    def _run(self) -> Run | None:
        with suppress(TapwalkError), self._folder.open() as store:
            return store.only(Run)
        return None

    def require_unused(self) -> None:
        try:
            self._folder.require_unused()
        except OSError as error:
            raise InputError(f"{self._folder.path}: {error.strerror}") from error

    def report(self) -> Report:
        return read_report(self._folder.path)

    def report_page(self, files_url: str, back_url: str) -> str:
        return report_page(self.report(), files_url, back_url)

    def report_and_map(self, files_url: str) -> tuple[Report, Markup | None]:
        report = self.report()
        return report, None if isinstance(report, PlayReport) else map_fragment(report, files_url)

    def screenshot(self, screen: str) -> str | None:
        """Return the name of a screen's picture for `output`, if there is one yet."""
        path = self._folder.screenshot(screen)
        return path.relative_to(self._folder.path).as_posix() if path.is_file() else None

    def output(self, name: str) -> Path | None:
        """Return the path of one of the run's own outputs. A symbolic link is refused."""
        path = self._folder.path / name
        with suppress(OSError, RuntimeError):
            if _OUTPUT.fullmatch(name) and path.resolve() == path and path.is_file():
                return path
        return None

    def played(self) -> PlayedRows | None:
        """Return the rows of a play, or None for an exploration or an unreadable run."""
        with suppress(TapwalkError), self._folder.open() as store, store.frozen():
            for play in store.select(Play):
                latest = f"select id from rows order by id desc limit {_ROWS_SHOWN}"
                worst = f"select id from rows where verdict != ? order by id limit {_ROWS_SHOWN}"
                rows = store.select(Row, f"id in ({latest}) or id in ({worst})", Verdict.PASSED)
                tallies: defaultdict[tuple[int, str], Counter[str]] = defaultdict(Counter)
                for number, what, verdict, count in store.query(
                    "select number, what, verdict, count(*) from steps group by 1, 2, 3"
                ):
                    tallies[number, what][verdict] = count
                return PlayedRows(
                    play,
                    sorted(rows, key=lambda row: row.id),
                    Counter(dict(store.query("select verdict, count(*) from rows group by 1"))),
                    list(store.select(PlayedStep, "row = (select max(row) from steps)")),
                    dict(tallies),
                )
        return None
