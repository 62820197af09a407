"""Words a job for the pages."""

from __future__ import annotations

import re
import time
from functools import cached_property
from pathlib import Path

from tapwalk.daemon.jobs import Job, JobState
from tapwalk.daemon.run_files import PlayedRows
from tapwalk.drive.progress import Progress
from tapwalk.errors import TapwalkError
from tapwalk.store.records import Outcome

_TONES = {"running": "info", "stopping": "warn", "stopped": "warn", "failed": "bad"}


class JobView:
    """A copy of one job, with the properties that the templates show."""

    def __init__(self, job: Job) -> None:
        self.job = job.model_copy()  # It is rendered in a thread, while the job goes on.
        self.progress = Progress(**job.progress) if job.progress else None

    @property
    def title(self) -> str:
        order = self.job.order
        if order.flow:
            return Path(order.flow).name
        app = self.progress.app if self.progress else order.app
        return app or self.devices or self.job.folder.name

    @property
    def devices(self) -> str:
        return ", ".join(address or "the only phone" for address in self.job.devices)

    @property
    def submitted(self) -> str:
        return time.strftime("%b %d, %H:%M", time.localtime(self.job.submitted_at))

    @property
    def status(self) -> tuple[str, str]:
        """A word or two for the job's state, and the tone that colours them."""
        job, result = self.job, self.job.result or {}
        if job.state is not JobState.DONE:
            return job.state.value, _TONES.get(job.state, "")
        if "rows" in result:
            return result["outcome"], "bad" if job.exit_status else "good"
        if not job.exit_status:
            return "done", "good"
        return "has findings" if result.get("findings") else "requirement unmet", "bad"

    @property
    def why(self) -> str:
        return self.job.why[:1].upper() + self.job.why[1:]

    @property
    def can_stop(self) -> bool:
        return self.job.state in (JobState.WAITING, JobState.RUNNING)

    @property
    def can_resume(self) -> bool:
        is_spent = (self.job.result or {}).get("outcome") == Outcome.BUDGET
        is_cut_short = self.job.exit_status == TapwalkError.exit_status
        return self.job.has_ended and (is_cut_short or is_spent) and self.job.has_run

    @property
    def place(self) -> tuple[int, int] | None:
        """The row and the step that are being played."""
        if self.job.has_ended or not self.progress or self.progress.unit != "rows":
            return None
        match = re.fullmatch(r"row (\d+), step (\d+)", self.progress.screen)
        return (int(match[1]), int(match[2])) if match else None

    @property
    def picture(self) -> str | None:
        """The name of the screenshot of the screen that the run is on, if there is one."""
        screen = self.progress and self.progress.screen_id
        return self.job.files.screenshot(screen) if screen else None

    @property
    def stamp(self) -> str:
        """A text that changes whenever the map or the findings may have changed."""
        now = self.progress
        counts = f"{now.screens}-{now.settled}-{now.findings}" if now else ""
        return f"{self.job.state}-{counts}"

    @cached_property
    def played(self) -> PlayedRows | None:
        return self.job.files.played() if self.job.has_run else None
