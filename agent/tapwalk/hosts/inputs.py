"""Sends the files that a job reads to the shared store, and unpacks them on a host.

A flow, a CSV file or a saved session can hold a password, and nothing can tell which do. So all
but the app itself are encrypted, with a key that never reaches the store or Temporal.
"""

from __future__ import annotations

import hashlib
import os
import tempfile
from base64 import urlsafe_b64encode
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from cryptography.fernet import Fernet, InvalidToken

from tapwalk.daemon.jobs import JobRequest
from tapwalk.device.protocol import is_app_file
from tapwalk.errors import InputError
from tapwalk.flows.file import FlowFile, load_flow
from tapwalk.flows.format import Run, Upload
from tapwalk.flows.job import PlayJob, read_job
from tapwalk.flows.secrets import Secrets
from tapwalk.flows.suite import flows_in
from tapwalk.hosts.order import Order, paths_in, settings_of, with_paths
from tapwalk.hosts.shared_store import SharedStore
from tapwalk.runs.lifecycle import extensions_for
from tapwalk.settings.tables import ExploreSettings, FlowSettings
from tapwalk.store.folder import RunFolder

KEY = "TAPWALK_KEY"
MOST_MEGABYTES = 200  # of a job's encrypted files, which are held in memory
_SHORTEST_KEY = 32
_APP, _PRIVATE = "app.zip", "inputs.zip.fernet"


@dataclass(frozen=True)
class Inputs:
    """The files of one job. `of` checks them, so that a batch is refused before any is sent."""

    app: list[Path]
    private: list[Path]

    @classmethod
    def of(cls, request: JobRequest) -> Inputs:
        app = [request.app] if request.app and is_app_file(request.app) else []
        others = (path for path in paths_in(request) if path not in (*app, request.flow))
        flows, secrets = list(_flows_of(request)), Secrets(settings_of(request))
        for flow in flows:
            secrets.lacking(flow, ())  # which refuses a secret in --var, before that is stored
        private = {*_files_at(others), *_files_of(flows)}
        if sum(path.stat().st_size for path in private) > MOST_MEGABYTES * 10**6:
            largest = max(private, key=lambda path: path.stat().st_size)
            raise InputError(
                f"A job's files, other than its app, may come to {MOST_MEGABYTES} MB. "
                f"The largest of this job's is {largest}."
            )
        if private:
            _cipher(f"{min(private)} may hold a secret, so it is encrypted on its way to a worker")
        # Of a folder of split APKs, nothing else may go unencrypted.
        archives = [path for path in _files_at(app) if is_app_file(path.name) or str(path) in app]
        return cls(archives, sorted(private))

    def send(self, job: SharedStore) -> tuple[str, ...]:
        """Return the names of the archives that it has written."""
        if self.app:
            with tempfile.NamedTemporaryFile() as archive:
                _pack(self.app, archive)
                job.upload(_APP, Path(archive.name))
        if self.private:
            _pack(self.private, packed := BytesIO())
            job.write(_PRIVATE, _cipher("").encrypt(packed.getvalue()))
        return (_APP,) * bool(self.app) + (_PRIVATE,) * bool(self.private)


def fetch_inputs(job: SharedStore, order: Order, folder: Path) -> JobRequest:
    """Unpack each file at its own path below `folder`, and return the request that reads those."""
    if _APP in order.archives:
        job.download(_APP, archive := folder.with_name(_APP))
        with ZipFile(archive) as files:
            files.extractall(folder)
        archive.unlink()
    if _PRIVATE in order.archives:
        try:
            packed = _cipher("This job's files are encrypted").decrypt(job.read(_PRIVATE))
        except InvalidToken:
            raise InputError(
                f"The worker's {KEY} is not the one that the job was sent with."
            ) from None
        with ZipFile(BytesIO(packed)) as files:
            files.extractall(folder)
    return with_paths(order.request, lambda path: f"{folder}{os.path.normpath(path)}")


def _cipher(why: str) -> Fernet:
    if len(key := os.environ.get(KEY, "").strip()) < _SHORTEST_KEY:
        raise InputError(
            f"{why}. Set {KEY} to the same random text of {_SHORTEST_KEY} or more characters for "
            "`submit` and for every worker. `openssl rand -hex 32` prints one."
        )
    return Fernet(urlsafe_b64encode(hashlib.sha256(key.encode()).digest()))


def _pack(paths: Iterable[Path], archive: IO[bytes]) -> None:
    with ZipFile(archive, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as files:
        for path in paths:
            try:
                files.write(path)
            except OSError as error:
                raise InputError(f"{path}: {error.strerror}") from None
    archive.flush()


def _files_at(paths: Iterable[str]) -> Iterator[Path]:
    for path in map(Path, paths):
        if RunFolder(path).database.is_file():  # a run to learn from, with what it has not merged
            yield from path.glob("run.db*")
        elif path.is_dir():
            yield from (each for each in path.rglob("*") if each.is_file())
        elif path.is_file():
            yield path
        else:
            raise InputError(f"{path}: no such file or folder")


def _flows_of(request: JobRequest) -> Iterator[FlowFile]:
    """Load each flow, which checks all that needs no secret."""
    settings = settings_of(request)
    chosen, rules = settings[ExploreSettings], extensions_for(settings).named("flow_rules")
    yield from map(load_flow, map(Path, (*chosen.before, *chosen.handlers, *chosen.setup)))
    yield from (load_flow(rule.call.flow) for rule in rules.values())
    if request.flow:
        play = play_of(request)
        # Those of a folder that are not played still say which of the others are subflows.
        yield from flows_in(play.suite.folder) if play.suite else play.files


def play_of(request: JobRequest) -> PlayJob:
    flow, csv = Path(request.flow or ""), Path(request.csv) if request.csv else None
    return read_job(flow, csv, request.encoding, settings_of(request)[FlowSettings])


def _files_of(flows: Iterable[FlowFile]) -> Iterator[Path]:
    for file in flows:
        yield file.path
        for _, step in file.flow.all_steps():
            path = step.flow if isinstance(step, Run) else isinstance(step, Upload) and step.file
            if path and Path(path).is_file():
                yield Path(os.path.normpath(path))
