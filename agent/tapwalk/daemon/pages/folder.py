"""The flow folder: the only place where the editor lists, reads and writes files."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from threading import Lock
from urllib.parse import urlencode

from tapwalk.errors import Busy, InputError
from tapwalk.flows.file import FlowFile, Source, load_flow, parse_flow
from tapwalk.flows.format import Flow, Run
from tapwalk.settings.loader import LARGEST_FILE
from tapwalk.store.folder import RunFolder

MOST_FOLDERS_SEARCHED = 2000
_LOOKS_LIKE_A_FLOW = re.compile(
    rb"^[^\w\n]*(\[\s*step\s*\]|step\s*=|version\s*=\s*1\s*(#|$))", re.M
)
_one_writer = Lock()


class Conflict(Busy):
    """The file is no longer what the page showed."""


@dataclass(frozen=True)
class Draft:
    """A flow file as it was read, whether or not it can be played."""

    name: str
    content: bytes

    @cached_property
    def version(self) -> str:
        return hashlib.sha256(self.content).hexdigest()[:16]

    @cached_property
    def text(self) -> str:
        return self.content.decode(errors="replace")

    @property
    def source(self) -> Source:
        return Source(Path(self.name), self.text.removeprefix("\ufeff"))

    @cached_property
    def flow(self) -> Flow:
        """The parsed flow. Raises `InputError` if the file is not a valid flow."""
        if self.text.encode() != self.content:
            raise InputError(f"{self.name} is not UTF-8. Replace each \ufffd, and save it here.")
        if len(self.text) > LARGEST_FILE:
            raise InputError(f"{self.name}: a flow may hold at most {LARGEST_FILE:,} characters.")
        return parse_flow(self.source)


@dataclass(frozen=True)
class FlowFolder:
    """Lists, reads and writes the files of one session, and refuses any path outside its folder."""

    path: Path  # with no link in it

    @classmethod
    def at(cls, path: Path) -> FlowFolder:
        with _explaining(str(path)):
            if not (path.is_absolute() and path.is_dir()):
                raise InputError(f"{path} is not a folder, given by its whole path.")
            return cls(path.resolve())

    def flow(self, name: str) -> Path:
        return self._existing(name, ".toml")

    def csv(self, name: str) -> Path:
        return self._existing(name, ".csv")

    def name_of(self, path: Path) -> str:
        with _explaining(str(path)):
            if not (real := path.resolve()).is_relative_to(self.path):
                raise InputError(f"{path} is outside the flow folder, {self.path}.")
        return real.relative_to(self.path).as_posix()

    def shortened(self, message: object) -> str:
        """Name the files in a message as the editor does, without the folder."""
        return str(message).replace(f"{self.path}/", "")

    def flows(self) -> list[str]:
        """List the flows. Other TOML files, such as settings, are left out."""
        names = []
        for name in self._names(".toml"):
            with suppress(InputError):
                if _LOOKS_LIKE_A_FLOW.search(self.read(name).content):
                    names.append(name)
        return names

    def csvs(self) -> list[str]:
        return self._names(".csv")

    def is_searched_whole(self) -> bool:
        return not any(islice(self._searched(), MOST_FOLDERS_SEARCHED, None))

    def require_listed(self, name: str) -> None:
        """Refuse the name of a new flow if it would not be listed, or is meant for home."""
        if name.startswith("~"):
            raise InputError("Give a name inside the flow folder, with no ~ at its start.")
        for within in Path(self.name_of(self._inside(name, ".toml"))).parents[:-1]:
            if self._is_passed_over(within):
                raise InputError(
                    f"A flow in {within} would not be listed, since hidden folders, node_modules"
                    " and the folders of runs are left out. Choose another name."
                )

    def read(self, name: str) -> Draft:
        path = self.flow(name)
        with _explaining(name):
            if path.stat().st_size > LARGEST_FILE * 4:
                raise InputError(f"{name}: a flow may hold at most {LARGEST_FILE:,} characters.")
            return Draft(name, path.read_bytes())

    def with_subflows(self, draft: Draft) -> FlowFile:
        """Return the flow as a play would load it. Raises `InputError`."""
        if any(isinstance(step, Run) and step.flow for _, step in draft.flow.all_steps()):
            return load_flow(self.flow(draft.name))
        return FlowFile(draft.source, draft.flow)

    def change(self, name: str, edit: Callable[[Draft], str]) -> tuple[Draft, Draft]:
        """Edit the file as it is now, unless that would break it. Returns before and after."""
        with _one_writer:
            before = self.read(name)
            after = Draft(name, edit(before).encode())
            _ = after.flow
            if after != before:
                self._replace(before, after)
            return before, after

    def create(self, name: str, suffix: str, content: bytes) -> str:
        path = self._inside(name, suffix)
        with _explaining(name):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                with path.open("xb") as file:
                    file.write(content)
            except FileExistsError:
                raise Busy(f"{name} exists already. Choose another name.") from None
        return self.name_of(path)

    def keep(self, name: str, suffix: str, content: bytes) -> str:
        """Save under this name or, if another file has it, under a numbered one."""
        self._inside(name, suffix)
        stem = name[: -len(suffix)]
        for number in count(1):
            free = f"{stem}-{number}{suffix}" if number > 1 else name
            try:
                return self.create(free, suffix, content)
            except Busy:
                with suppress(InputError, OSError):
                    if self._existing(free, suffix).read_bytes() == content:
                        break
        return free

    def _replace(self, before: Draft, after: Draft) -> None:
        path = self.flow(before.name)
        if not os.access(path, os.W_OK):
            raise InputError(f"{before.name} is read-only.")
        with _explaining(before.name):
            handle, temporary = tempfile.mkstemp(".part", ".", path.parent)
            try:
                with os.fdopen(handle, "wb") as file:
                    file.write(after.content)
                shutil.copymode(path, temporary)
                if path.read_bytes() != before.content:
                    raise Conflict(f"{before.name} changed on disk just now. Try again.")
                Path(temporary).replace(path)
            finally:
                Path(temporary).unlink(missing_ok=True)

    def _existing(self, name: str, suffix: str) -> Path:
        path = self._inside(name, suffix)
        with _explaining(name):
            if not path.is_file():
                raise InputError(f"There is no file {name} in {self.path}.")
        return path

    def _inside(self, name: str, suffix: str) -> Path:
        if Path(name).is_absolute() or ".." in Path(name).parts or not name.isprintable():
            raise InputError("Give a name inside the flow folder, with no .. in it.")
        with _explaining(name):
            path = (self.path / name).resolve()
        if not path.is_relative_to(self.path):
            raise InputError(f"{name} leads outside the flow folder.")
        if path.suffix.lower() != suffix or Path(name).suffix.lower() != suffix:
            raise InputError(f"{name} is not a {suffix} file.")
        return path

    def _names(self, suffix: str) -> list[str]:
        names = []
        for within, files in islice(self._searched(), MOST_FOLDERS_SEARCHED):
            for file in (file for file in files if file.lower().endswith(suffix)):
                with suppress(InputError):
                    self._existing(name := (within / file).as_posix(), suffix)
                    names.append(name)
        return sorted(names, key=lambda name: (Path(name).parent.parts, name))

    def _searched(self) -> Iterator[tuple[Path, list[str]]]:
        """Yield each folder with its files. The nearest come first, as the search has a limit."""
        waiting = deque([Path()])
        while waiting:
            within = waiting.popleft()
            _, folders, files = next(os.walk(self.path / within), ("", [], []))
            yield within, files
            inner = (within / name for name in sorted(folders))
            waiting += (each for each in inner if not self._is_passed_over(each))

    def _is_passed_over(self, within: Path) -> bool:
        place = self.path / within
        is_hidden = within.name.startswith(".") or within.name == "node_modules"
        return is_hidden or os.path.islink(place) or os.path.exists(RunFolder(place).database)  # noqa: PTH110, PTH114 (Path raises where it may not look)


def editor_page(name: str) -> str:
    return f"flow?{urlencode({'name': name})}"


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from error
    except RuntimeError as error:  # a loop of symbolic links
        raise InputError(f"{name}: {error}") from error
