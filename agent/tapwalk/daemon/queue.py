"""The jobs: all of them in SQLite, and those that have not ended in memory as well."""

from __future__ import annotations

import logging
import sqlite3
from pathlib import Path

from pydantic import ValidationError
from sqlite_utils import Database

from tapwalk.daemon.jobs import Job
from tapwalk.daemon.migrations import migrations
from tapwalk.errors import InputError, TapwalkError
from tapwalk.store.database import applied_migrations

log = logging.getLogger(__name__)


class Queue:
    """Stores jobs in queue.db. Call `save` after changing a job."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._unsaved: dict[int, Job] = {}
        try:
            path.touch(0o600)
            self._db = Database(sqlite3.connect(path, isolation_level=None), execute_plugins=False)
            applied_migrations(self._db, migrations, path)
            self._db.enable_wal()
            migrations.apply(self._db)
            self._live = {job.id: job for job in self._select("ended_at is null order by id")}
        except (OSError, sqlite3.OperationalError) as error:
            raise InputError(f"Cannot use {path}: {error}") from error
        except (sqlite3.Error, ValidationError) as error:
            message = f"{path} is damaged. Move it away to start with an empty queue."
            raise InputError(message) from error

    @property
    def unfinished(self) -> list[Job]:
        """The jobs that have not ended, oldest first."""
        return [job for job in self._live.values() if not job.has_ended]

    def recent(self, ended: int) -> list[Job]:
        """Return the unfinished jobs, and the last `ended` jobs that ended."""
        stored = self._select("ended_at is not null order by ended_at desc limit ?", ended)
        jobs = {job.id: job for job in stored} | self._live
        return [jobs[number] for number in sorted(jobs)]

    def get(self, number: int) -> Job | None:
        return self._live.get(number) or next(iter(self._select("id = ?", number)), None)

    def successor_of(self, job: Job) -> Job | None:
        """Return the next job that was asked to resume the run in this job's folder."""
        later = self._select(
            "id > ? and json_extract(job, '$.order.run') = ? order by id", job.id, job.order.run
        )
        return next((each for each in later if each.order.kind == "resume"), None)

    def add(self, job: Job) -> None:
        """Give a new job its id. Once this returns, the job is on the disk."""
        try:
            cursor = self._db.execute("insert into jobs (job) values (?)", [job.model_dump_json()])
        except sqlite3.Error as error:
            raise TapwalkError(f"Cannot write {self._path}: {error}") from error
        assert cursor.lastrowid
        job.id = cursor.lastrowid
        self._live[job.id] = job

    def save(self, job: Job) -> None:
        """Write a change. On a full disk it is kept for `flush`, and the daemon carries on."""
        self._unsaved[job.id] = job
        if error := self.flush():
            log.warning("Cannot write %s for now: %s", self._path, error)

    def delete(self, job: Job) -> None:
        """Remove an ended job, and leave nothing of it in the database's free pages or its log."""
        try:
            self._db.execute("delete from jobs where id = ?", [job.id])
            self._unsaved.pop(job.id, None)
            self._live.pop(job.id, None)
            self._db.vacuum()
            self._db.execute("pragma wal_checkpoint(truncate)")
        except sqlite3.Error as error:
            raise TapwalkError(f"Cannot write {self._path}: {error}") from error

    def flush(self) -> sqlite3.Error | None:
        for job in list(self._unsaved.values()):
            values = [job.ended_at, job.model_dump_json(), job.id]
            try:
                self._db.execute("update jobs set ended_at = ?, job = ? where id = ?", values)
            except sqlite3.Error as error:
                return error
            del self._unsaved[job.id]
            if job.has_ended:
                del self._live[job.id]
        return None

    def close(self) -> None:
        self.flush()
        self._db.close()

    def _select(self, condition: str, *values: int | str) -> list[Job]:
        rows = self._db.execute(f"select id, job from jobs where {condition}", values)
        return [
            Job.model_validate_json(job).model_copy(update={"id": number}) for number, job in rows
        ]
