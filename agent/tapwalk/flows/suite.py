"""Chooses the flows of a folder that are to be played."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import tomli

from tapwalk.errors import InputError, suggest
from tapwalk.flows.file import FlowFile, load_flow
from tapwalk.flows.format import Run
from tapwalk.settings.loader import read_text_file
from tapwalk.settings.tables import FlowSettings

log = logging.getLogger(__name__)

MOST_FLOWS = 2000


@dataclass(frozen=True)
class Suite:
    """The flows of a `folder`, by their paths within it, in the order of those."""

    folder: Path
    files: dict[str, FlowFile]


def load_suite(folder: Path, settings: FlowSettings) -> Suite:
    """Load the flows that have the wanted tags, and that no other flow runs as its subflow."""
    files = flows_in(folder)
    subflows = _subflows_of(files)
    tags = {tag for file in files for tag in file.flow.tags}
    for tag in sorted(set(settings.tags) - tags):
        raise InputError(
            f"{folder}: no flow has the tag {tag}. {suggest(tag, tags) if tags else ''}"
        )

    def is_wanted(file: FlowFile) -> bool:
        if not set(settings.skip_tags).isdisjoint(file.flow.tags):
            return False
        if settings.tags:
            return not set(settings.tags).isdisjoint(file.flow.tags)
        return str(file.path.resolve()) not in subflows

    chosen = {str(file.path.relative_to(folder)): file for file in files if is_wanted(file)}
    if not chosen:
        raise InputError(
            f"{folder}: there is no flow to play{' with these tags' if files else ''}."
        )
    unplayed = (
        subflows - _subflows_of(chosen.values()) - {str(f.path.resolve()) for f in chosen.values()}
    )
    for path in sorted(unplayed) if not settings.tags else ():
        log.warning("%s is not played: it counts as a subflow, and what runs it is skipped.", path)
    return Suite(folder, chosen)


def flows_in(folder: Path) -> list[FlowFile]:
    paths = list(_toml_files(folder))
    if len(paths) > MOST_FLOWS:
        raise InputError(f"{folder}: a folder may hold at most {MOST_FLOWS:,} flows.")
    return [load_flow(path) for path in paths if _is_flow(path)]


def _subflows_of(files: Iterable[FlowFile]) -> set[str]:
    steps = (step for file in files for _, step in file.flow.all_steps())
    return {step.flow for step in steps if isinstance(step, Run) and step.flow}


def _toml_files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if not path.is_dir():
            yield from [path] if path.suffix.lower() == ".toml" else []
        elif not (path.is_symlink() or (path / "run.db").exists()):  # a run has findings' flows
            yield from _toml_files(path)


def _is_flow(path: Path) -> bool:
    """Settings may lie among the flows. A file that cannot be read must fail as a flow."""
    try:
        document = tomli.loads(read_text_file(path))
    except (tomli.TOMLDecodeError, RecursionError):
        return True
    return not (document and all(isinstance(table, dict) for table in document.values())) or (
        "step" in document
    )
