"""Measures how many Maestro flows without JavaScript import whole and pass `--dry-run`.

    python -m tools.maestro FOLDER...

Every flow file counts, a subflow too. A flow has JavaScript if it, or a subflow that it runs, has
`runScript`, `evalScript`, or a `${...}` that is more than a name, a name with a literal default, or
`maestro.copiedText`. That is judged from the text, and not by what the importer says.
"""

from __future__ import annotations

import re
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from click.testing import CliRunner

from tapwalk.cli.main import main as tapwalk
from tapwalk.errors import InputError
from tapwalk.flows.maestro.importer import ImportedFlow, import_maestro
from tapwalk.flows.maestro.remarks import Kind
from tools.common import Targets

_SCRIPT = re.compile(r"^\s*-\s*(runScript|evalScript)\b", re.MULTILINE)
_NO_SCRIPT = re.compile(
    r"""\s*(\w+|maestro\.copiedText)\s*(\|\|\s*(\\?"[^"]*"|'[^']*'|-?\d+|true|false)\s*)?"""
)


def has_javascript(path: Path) -> bool:
    text = re.sub(r"(?m)^\s*#.*", "", path.read_text(errors="replace"))
    expressions = re.findall(r"(?<!\\)\$\{([^}]*)\}", text)
    return bool(_SCRIPT.search(text)) or not all(map(_NO_SCRIPT.fullmatch, expressions))


def obstacles(flow: ImportedFlow) -> set[tuple[str, str]]:
    """Return each command that keeps a flow from being played, with its kind."""
    if flow.gaps:
        return {(gap.command or "(the file)", gap.kind) for gap in flow.gaps}
    result = CliRunner().invoke(tapwalk, ["play", str(flow.out), "--dry-run"])
    if result.exit_code:
        print(f"{flow.source}: {result.output.strip()}", file=sys.stderr)
    return {("(--dry-run)", "failed")} if result.exit_code else set()


def measure(folder: Path) -> list[set[tuple[str, str]]]:
    with TemporaryDirectory() as out:
        imported = import_maestro(folder, Path(out))
        imported.write()
        results = [
            obstacles(flow)
            for flow in imported.flows
            if not any(map(has_javascript, [flow.source, *flow.subflows]))
        ]
    print(f"{folder.name}: {len(imported.flows)} flows, without JavaScript {share(results)}")
    return results


def share(results: list[set[tuple[str, str]]]) -> str:
    whole = results.count(set())
    return f"{whole} of {len(results)} ({whole / max(len(results), 1):.1%})"


def main() -> None:
    if not (folders := list(map(Path, sys.argv[1:]))):
        sys.exit(__doc__)
    try:
        results = [result for folder in folders for result in measure(folder)]
    except InputError as error:
        sys.exit(str(error))
    print("\nFlows that each command holds back. A flow can count for several.")
    for (command, kind), count in Counter(c for each in results for c in each).most_common():
        print(f"{count:5} {command} ({kind})")
    valid = [each for each in results if all(kind != Kind.INVALID for _, kind in each)]
    print(f"\nLeaving out the flows that are not valid Maestro: {share(valid)}")
    targets, whole = Targets(), results.count(set())
    targets.check("flows without JavaScript", str(len(results)), "100", len(results) >= 100)
    is_met = bool(results) and whole >= 0.9 * len(results)
    targets.check("import whole and pass --dry-run", share(results), "90%", is_met)
    targets.exit()


if __name__ == "__main__":
    main()
