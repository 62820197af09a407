"""Installs a wheel, and the last commit by git, each into a new environment, and runs the demo."""

from __future__ import annotations

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from tools.common import ROOT, Targets


def demo_status(source: str, folder: Path) -> int:
    venv.create(folder, with_pip=True)
    subprocess.run([folder / "bin/pip", "install", "--quiet", source], check=True)
    return subprocess.run(
        [folder / "bin/tapwalk", "demo"], cwd=folder, capture_output=True
    ).returncode


def main() -> None:
    targets = Targets()
    with tempfile.TemporaryDirectory() as scratch:
        build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", scratch, ROOT]
        subprocess.run(build, check=True)
        (wheel,) = Path(scratch).glob("*.whl")
        for name, source in {"wheel": str(wheel), "git": f"git+{ROOT.as_uri()}"}.items():
            status = demo_status(source, Path(scratch, name))
            targets.check(f"the demo, installed by {name}", f"exit {status}", "exit 0", status == 0)
    targets.exit()


if __name__ == "__main__":
    main()
