"""Finding bugs: how many planted ones are found, with what flows, and whether any is false.

Usage: python -m tools.bugs [planted | sound | killed] [APP...]. It takes about three hours in all,
and the tests run a small slice of it.
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from tools.bugs import killed, planted, sound
from tools.common import Targets

PARTS = {"planted": planted.judge, "sound": sound.judge, "killed": killed.judge}


def main() -> None:
    parts = [name for name in sys.argv[1:] if name in PARTS] or list(PARTS)
    apps = [name for name in sys.argv[1:] if name not in PARTS]
    targets = Targets()
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)  # started by root, Roundup's server runs as nobody
        for part in parts:
            PARTS[part](apps, Path(scratch), targets)
    targets.exit()


if __name__ == "__main__":
    main()
