"""One night of a team's job on the banking app."""

from dataclasses import dataclass
from pathlib import Path

from tapwalk import api
from tests.apps import bank
from tests.harness import APPS, Explored, settings_with, tapwalk

FLOWS = Path(__file__).parents[2] / "config" / "flows"
LOGIN, UNLOCK = FLOWS / "bank-login.toml", FLOWS / "bank-pin.toml"
LINK = "bank://offers?from=nightly&x='$(id)'"
SECRETS = (bank.USER, bank.PASSWORD, bank.PIN, *bank.CODES)
MASKED = (*(amount[1:] for amount in bank.BALANCES.values()), bank.IBAN)
BLIND = ("vision.explore=false", "explore.screenshots=false")  # OCR is most of a night's time


@dataclass
class Night:
    folder: Path
    build: int = 1
    enrolled: bool = True

    def __post_init__(self):
        self.folder.mkdir(exist_ok=True)
        self.run = Explored(self.folder / "run")
        self.app, self.mapping, self.secrets, inbox = (
            self.folder / name for name in ("app.py", "mapping.txt", "secrets.env", "inbox")
        )
        self.app.write_text(
            f"import runpy\nbuild = runpy.run_path({str(APPS / 'bank.py')!r})['build']\n"
            f"app = build({self.build}, {str(inbox)!r}, enrolled={self.enrolled})\n"
        )
        self.mapping.write_text(bank.mapping(self.build))
        values = {"USER": bank.USER, "PASSWORD": bank.PASSWORD, "PIN": bank.PIN, "INBOX": inbox}
        self.secrets.write_text("".join(f"BANK_{key}={value}\n" for key, value in values.items()))

    def arguments(self, *assignments):
        return [
            *("--device", f"virtual:{self.app}", "--out", self.run.folder, "--json"),
            *("--secrets", self.secrets, f"--set=android.mapping={self.mapping}"),
            *(f"--set={assignment}" for assignment in assignments),
        ]

    def command(self, *options, settings=()):
        self.result = tapwalk("explore", *options, *self.arguments(*settings))
        self.console = self.result.stdout + self.result.stderr
        return self

    def explore(self, *assignments):
        """In this process, which is quicker than the command."""
        own = (f"flows.secrets={self.secrets}", f"android.mapping={self.mapping}")
        settings = settings_with(*BLIND, *own, *assignments)
        return api.explore(device=f"virtual:{self.app}", out=self.run.folder, settings=settings)
