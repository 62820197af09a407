"""The browser on real web apps.

Usage: python -m tools.browser [FOLDER [PART | SITE]...]. The runs and the sites are kept in FOLDER.
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from tools.browser import features, rivals, small
from tools.common import Targets
from tools.real_sites import SITES


def main() -> None:
    targets, chosen = Targets(), sys.argv[2:]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if sys.argv[1:] else scratch).absolute()
        folder.mkdir(exist_ok=True)
        folder.chmod(0o755)  # started by root, Roundup's server runs as nobody
        for measure in (small.todomvc, small.django, small.users, small.datasette):
            if measure.__name__ in (chosen or [measure.__name__]):
                measure(folder, targets)
        for name in SITES:
            if name in (chosen or [name]):
                features.measure(name, folder, targets)
        for name in rivals.SITES:
            if not chosen or {"rivals", f"{name}-rivals"}.intersection(chosen):
                rivals.measure(name, folder, targets)
    targets.exit()


if __name__ == "__main__":
    main()
