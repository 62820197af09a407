"""Words a job for the pages."""

from __future__ import annotations

import re
import time
from functools import cached_property
from pathlib import Path

from tapwalk.daemon.jobs import Job, JobState, with_full_stop
from tapwalk.daemon.run_files import PlayedRows
from tapwalk.drive.progress import Progress
from tapwalk.store.records import Outcome

_TONES = {"running": "info", "stopping": "warn", "stopped": "warn", "failed": "bad"}


class JobView:
    """A copy of one job, with the properties that the templates show."""

    def __init__(self, job: Job, successor: Job | None = None) -> None:
        self.job = job.model_copy()  # It is rendered in a thread, while the job goes on.
        self.progress = Progress(**job.progress) if job.progress else None
        self._successor = successor

    @cached_property
    def has_run(self) -> bool:
        return self.job.has_run

    @property
    def has_lost_its_run(self) -> bool:
        """Whether the run that it worked on has since been deleted, moved or replaced."""
        return self.job.has_ended and self.progress is not None and not self.has_run

    @property
    def successor(self) -> Job | None:
        """The job that resumed its run."""
        return self._successor if self.has_run else None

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
        if (self._is_cut_by_limit or result.get("too_deep")) and not job.exit_status:
            return "limit reached", "warn"
        if "rows" in result:
            return result["outcome"], "bad" if job.exit_status else "good"
        if not job.exit_status:
            return "done", "good"
        return "has findings" if result.get("findings") else "requirement unmet", "bad"

    @property
    def why(self) -> str:
        """The reason follows the state, as it may begin with a name that must keep its case."""
        lead = "Unfinished" if self._is_cut_by_limit else self.job.state.capitalize()
        return self.job.why and f"{lead}: {with_full_stop(self.job.why)}"

    @property
    def can_stop(self) -> bool:
        return self.job.state in (JobState.WAITING, JobState.RUNNING)

    @property
    def can_resume(self) -> bool:
        is_last = self.job.has_ended and self.has_run and not self.successor
        return is_last and self._left_work and not self._is_complete

    @property
    def was_completed_later(self) -> bool:
        return self._left_work and self.has_run and self._is_complete

    @property
    def _left_work(self) -> bool:
        return self.job.state in (JobState.STOPPED, JobState.FAILED) or self._is_cut_by_limit

    @property
    def _is_cut_by_limit(self) -> bool:
        outcome = (self.job.result or {}).get("outcome")
        return self.job.state is JobState.DONE and outcome == Outcome.BUDGET

    @cached_property
    def _is_complete(self) -> bool:
        return self.job.files.is_complete()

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
        return self.job.files.played() if self.has_run else None
