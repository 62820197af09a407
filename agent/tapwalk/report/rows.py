"""The result of each row of a play, as CSV."""

from __future__ import annotations

import csv
from io import StringIO

from tapwalk.report.model import PlayReport

_FORMULA_SIGNS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def results_csv(report: PlayReport) -> str:
    text = StringIO()
    text.write("\ufeff")  # without it, Excel takes the file for the local code page
    writer = csv.writer(text)
    own = ["row", "line", "result", "step", "message", "screenshot", "seconds"]
    writer.writerow([*own, *map(_as_text, report.play.columns)])
    for row in report.rows:
        result = [row.id, row.line or "", row.verdict, row.step, _as_text(row.message), row.picture]
        writer.writerow([*result, f"{row.seconds:.2f}", *map(_as_text, row.cells)])
    writer.writerows(
        [number, "", "pending"] + [""] * (len(own) + len(report.play.columns) - 3)
        for number in report.pending
    )
    return text.getvalue()


def _as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    is_live = cell.lstrip().startswith(_FORMULA_SIGNS) or cell.startswith(("\t", "\r"))
    return f"'{cell}" if is_live else cell
