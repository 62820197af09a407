"""Relates the last play of a flow to the flow as it is now."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from tapwalk.daemon.jobs import Job
from tapwalk.daemon.pages.flow_view import FlowView
from tapwalk.flows.editing import FlowText
from tapwalk.flows.revisions import places


@dataclass(frozen=True)
class PlayedVersion:
    """The text and the data that a job plays. `text` is None if that cannot be known."""

    job: int
    text: FlowText | None
    data: object

    @classmethod
    def of(cls, job: Job, path: Path, view: FlowView, known: PlayedVersion | None) -> PlayedVersion:
        """Call this at each look at the flow, with the last answer as `known`."""
        now = FlowText(view.draft.text) if view.flow else None
        if not (job.starts or job.has_ended):  # its worker has yet to read the files
            return cls(job.id, now, view.data_version)
        if known is None or known.job != job.id:
            is_untouched = path.stat().st_mtime <= job.submitted_at
            return cls(job.id, now if is_untouched else None, view.data_version)
        if known.text != now and not (job.progress or job.has_ended):
            return cls(job.id, None, known.data)  # the worker may have read either version
        return known

    def is_current(self, view: FlowView) -> bool:
        """Whether the play says anything about the flow as it is. Comments make no difference."""
        if not (self.text and view.flow and self.data == view.data_version):
            return False
        now = FlowText(view.draft.text)
        return now == self.text or now.values == self.text.values

    def number_now(self, number: int, view: FlowView) -> int:
        """Return the present number of a step that was played, or 0 if it has gone."""
        if not (self.text and view.flow):
            return 0
        now = FlowText(view.draft.text)
        return number if now == self.text else places(self.text, now).get(number - 1, -1) + 1
