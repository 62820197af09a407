"""Imports a Maestro file or a folder of them, with all their subflows, and writes the flows."""

from __future__ import annotations

import os
from collections import defaultdict
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from tapwalk.errors import InputError
from tapwalk.flows.maestro import workspace
from tapwalk.flows.maestro.context import Context
from tapwalk.flows.maestro.document import Document, parse
from tapwalk.flows.maestro.flow import Translation, header_and_commands
from tapwalk.flows.maestro.remarks import Invalid, NotImported, Remark
from tapwalk.settings.loader import read_text_file
from tapwalk.ui.text import one_line

_FROM_OUTSIDE = "subflows"  # the folder for those that lie outside what is imported


@dataclass(frozen=True)
class ImportedFlow:
    """One flow. `subflows` and `gaps` also cover the subflows of its subflows."""

    source: Path
    out: Path
    text: str
    subflows: list[Path]
    gaps: list[Remark]

    @property
    def is_whole(self) -> bool:
        return not self.gaps


@dataclass(frozen=True)
class Imported:
    """The result of an import, which has not been written yet."""

    flows: list[ImportedFlow]
    remarks: list[Remark]

    @property
    def is_whole(self) -> bool:
        return all(flow.is_whole for flow in self.flows)

    def summary(self) -> dict[str, Any]:
        return {
            "outcome": "whole" if self.is_whole else "incomplete",
            "flows": [
                {"source": str(flow.source), "out": str(flow.out), "whole": flow.is_whole}
                for flow in self.flows
            ],
            "remarks": [asdict(remark) | {"file": str(remark.file)} for remark in self.remarks],
        }

    def write(self, *, overwrite: bool = False) -> None:
        """Write every flow or, if one would replace a file that says something else, none."""
        try:
            for flow in self.flows:
                _require_free(flow, overwrite=overwrite)
            for flow in self.flows:
                flow.out.parent.mkdir(parents=True, exist_ok=True)
                flow.out.write_bytes(flow.text.encode())
        except OSError as error:
            raise InputError(f"Cannot write {error.filename}: {error.strerror}") from error


def _require_free(flow: ImportedFlow, *, overwrite: bool) -> None:
    if not os.path.lexists(flow.out):
        return
    if not flow.out.is_file():
        raise InputError(f"{flow.out} is there already, and is no file. Choose another --out.")
    if not overwrite and flow.out.read_bytes() != flow.text.encode():
        raise InputError(f"{flow.out} is there already. Give --force to replace it.")


def import_maestro(source: Path, out: Path) -> Imported:
    """Translate a file into the file `out`, or a folder into the folder `out`."""
    if os.path.isdir(source):  # noqa: PTH112 (Path raises for an overlong name)
        importer = _Importer(source, out)
        importer.add_folder()
    elif out.suffix.lower() != ".toml":
        raise InputError(f"--out {out}: one flow goes into a file whose name ends in .toml.")
    else:
        importer = _Importer(source.parent, out.parent)
        importer.add_file(source, out)
    return importer.result()


class _Importer:
    """Translates each file once. Files are known by their real paths."""

    def __init__(self, folder: Path, out: Path) -> None:
        self._folder, self._out = folder, out
        self._translations: dict[Path, Translation] = {}
        self._outs: dict[Path, Path] = {}
        self._below: dict[Path, set[Path]] = defaultdict(set)  # all the subflows of each
        self._under_way: list[Path] = []
        self._on_others: list[Remark] = []

    def add_file(self, path: Path, out: Path) -> None:
        try:
            header_and_commands(document := parse(read_text_file(path)))
        except Invalid as error:
            raise InputError(f"{path}: line {error.line}: {error}") from None
        self._outs[_real(path)] = out
        self._add(path, document, depth=0)

    def add_folder(self) -> None:
        for path in workspace.yaml_files(self._folder):
            if _real(path) in self._translations:
                continue
            document = _read(path)
            if isinstance(document, Document) and workspace.is_no_flow(path, document):
                self._on_others += workspace.remarks_on_other(path, document)
            else:
                self._add(path, document, depth=0)
        if not self._translations:
            raise InputError(f"{self._folder}: there is no Maestro flow in this folder.")

    def result(self) -> Imported:
        flows = {key: each.flow for key, each in sorted(self._translations.items())}
        set_by_callers: dict[Path, set[str]] = defaultdict(set)
        for key, flow in flows.items():
            for inner in self._below[key]:
                set_by_callers[inner] |= {*flow.env.declared, *flow.env.passed}
        imported = []
        for key, flow in flows.items():
            below = [flows[inner] for inner in sorted(self._below[key])]
            gaps = [r for each in (flow, *below) for r in each.remarks.all if r.is_gap]
            text = self._translations[key].text(set_by_callers[key])
            subflows = [each.path for each in below]
            imported.append(ImportedFlow(flow.path, self._outs[key], text, subflows, gaps))
        remarks = [*self._on_others, *(r for flow in flows.values() for r in flow.remarks.all)]
        in_order = sorted(dict.fromkeys(remarks), key=lambda remark: (remark.file, remark.line))
        return Imported(imported, in_order)

    def _add(self, path: Path, document: Document | NotImported, depth: int) -> None:
        key = _real(path)
        if key not in self._outs:
            self._outs[key] = self._place_for(path)
        self._translations[key] = translation = Translation(path)
        self._under_way.append(key)
        try:
            if isinstance(document, NotImported):
                raise document
            translation.translate(document, partial(self._subflow, key), depth)
        except NotImported as error:
            translation.refuse(error)
        self._under_way.pop()

    def _subflow(self, caller: Path, path: Path, line: int, depth: int) -> tuple[str, Context]:
        path = Path(os.path.normpath(path))
        if not os.path.isfile(path):  # noqa: PTH113
            raise Invalid(line, f"there is no file {one_line(str(path), 300)}")
        if (key := _real(path)) in self._under_way:
            raise Invalid(line, f"{path.name} would run itself")
        if key not in self._translations:
            self._add(path, _read(path), depth)
        self._below[caller] |= {key, *self._below[key]}
        relative = os.path.relpath(self._outs[key], self._outs[caller].parent)
        return relative, self._translations[key].flow

    def _place_for(self, path: Path) -> Path:
        """Keep a file's place within the folder. Nothing is written outside of `out`."""
        parts = Path(os.path.relpath(path, self._folder)).parts
        if parts[0] == os.pardir:
            parts = (_FROM_OUTSIDE, *(part for part in parts if part != os.pardir))
        # `play` looks into no hidden folder, and Maestro's is usually one.
        out = self._out.joinpath(*(part.lstrip(".") or part for part in parts)).with_suffix(".toml")
        if out in self._outs.values():
            raise InputError(f"{path} and another flow would both become {out}. Rename one.")
        return out


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _read(path: Path) -> Document | NotImported:
    """One bad file among many becomes a flow that cannot be played, and does not stop the rest."""
    if not path.is_file():
        return Invalid(1, "it is no ordinary file")
    try:
        return parse(read_text_file(path))
    except InputError as error:
        return Invalid(1, str(error).removeprefix(f"{path}: "))
    except Invalid as error:
        return error
