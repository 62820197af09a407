"""A run's folder: where things are in it, and who owns it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from shlex import quote

from tapwalk.errors import InputError
from tapwalk.store.database import Store, StoreError
from tapwalk.store.files import replace_file
from tapwalk.store.locks import hold, is_held
from tapwalk.store.records import Record

_OUTPUTS = (
    *("checklist.md", "graph.json", "graph.dot", "results.csv", "junit.xml"),
    *("report.html", "findings", "screenshots", "tapwalk.log"),
)


@dataclass(frozen=True)
class RunFolder:
    """Knows where a run's files are, and takes the lock that makes one process its owner."""

    path: Path

    @property
    def database(self) -> Path:
        return self.path / "run.db"

    @property
    def log(self) -> Path:
        return self.path / "tapwalk.log"

    @property
    def handover(self) -> Path:
        """A file that names the job that is carrying this run on elsewhere, while there is one."""
        return self.path / ".handed-over"

    def require_here(self) -> None:
        """Refuse to carry on with a run that goes on elsewhere, as both would send its rows."""
        if self.handover.exists():
            job = self.handover.read_text()
            raise InputError(
                f"{self.path} was handed to the job {job} of a server. Fetch it back with `tapwalk "
                f"status {job} --follow --out {quote(str(self.path))}`. If that job never ran, "
                f"delete {self.handover}."
            )

    def screenshot(self, screen: str) -> Path:
        return self.path / "screenshots" / f"{screen}.jpg"

    def picture_of(self, finding: str) -> Path:
        return self.path / "findings" / f"{finding}.jpg"

    def require_unused(self) -> None:
        """Refuse a folder in which a new run would overwrite something."""
        if self.database.exists():
            raise InputError(
                f"{self.path} already holds a run. Carry on with `tapwalk resume "
                f"{quote(str(self.path))}`, or choose another --out."
            )
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file. --out takes a folder.")
        for name in _OUTPUTS:
            if (self.path / name).exists():
                raise InputError(f"A run would overwrite {self.path / name}. Choose another --out.")

    @contextmanager
    def owned(self) -> Iterator[None]:
        """Lock the run against other processes. The system releases the lock if this one dies."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock = (self.path / ".lock").open("a")
        except OSError as error:
            raise InputError(f"Cannot write to {self.path}: {error.strerror}") from error
        with lock:
            hold(lock, f"Another tapwalk is working on {self.path}.")
            yield

    def is_owned(self) -> bool:
        return is_held(self.path / ".lock")

    def create(self, *records: Record) -> None:
        """Make run.db under another name first, so that a kill leaves a whole run or none."""
        draft = self.path / ".new.db"
        for leftover in self.path.glob(".new.db*"):
            leftover.unlink()
        with closing(Store(draft, create=True)) as store:
            for record in records:
                store.put(record)
            store.commit()
        draft.rename(self.database)

    def open(self) -> closing[Store]:
        if not self.database.is_file():
            raise InputError(f"{self.path} is not a run: it holds no run.db.")
        return closing(Store(self.database))

    def write(self, path: Path, content: bytes | Iterable[str]) -> None:
        """Replace a file of this folder in one step."""
        try:
            replace_file(path, content)
        except OSError as error:
            raise StoreError(f"Cannot write {path}: {error.strerror}") from error
