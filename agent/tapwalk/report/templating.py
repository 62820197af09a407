"""Pages from templates. Whatever is put into one stays text, unless it is marked as markup."""

from __future__ import annotations

import time
from base64 import b64encode
from functools import cache
from hashlib import sha256

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from tapwalk.drive.progress import duration
from tapwalk.store.records import FAULTS, Item, Status
from tapwalk.ui.geometry import Rect
from tapwalk.ui.text import counted, printable


@cache
def templates(*packages: str) -> Environment:
    """Load the templates in the folder `web` of these packages, and of this one."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(name, "web") for name in (*packages, __package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )

    def source(*names: str) -> Markup:
        """Return style sheets or scripts unescaped, for a page that must stand alone."""
        assert environment.loader is not None
        return Markup("".join(environment.loader.get_source(environment, n)[0] for n in names))

    environment.globals["source"] = source
    environment.filters |= {
        "clock": lambda at: time.strftime("%H:%M:%S", time.localtime(at)),
        "printable": printable,
        "counted": lambda number, noun="": counted(number, noun) if noun else f"{number:,}",
        "duration": duration,
        "placed": _placed,
        "spaced": _spaced,
        "tone": lambda item: _spaced(tone_of(item)),
        "script_hash": _script_hash,
        "sentence": lambda text: text[:1].upper() + text[1:],
    }
    return environment


def tone_of(item: Item) -> Status:
    return Status.FAILED if item.result in FAULTS else item.status


@cache
def _spaced(word: str) -> Markup:
    """Cache the escaping of tapwalk's own words, which a long report repeats a million times."""
    return escape(word.replace("_", " "))


def _placed(box: Rect) -> Markup:
    return Markup(f'x="{box.left:d}" y="{box.top:d}" width="{box.width:d}" height="{box.height:d}"')


def _script_hash(script: str) -> str:
    return f"sha256-{b64encode(sha256(script.encode()).digest()).decode()}"
