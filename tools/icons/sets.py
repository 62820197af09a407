"""The icon sets, and what each icon's name says that it shows.

The rule for labels: drop a name's style words and numbers. If the rest is a plain name for a bin,
a sign-out door or a paper plane, that is its label. If it only mentions one of them, or deleting,
a door or logging in, the name does not tell what is drawn, and the icon is left out of training
and of measuring. Every other icon is labelled "". A bare "delete" is a bin only in a set that has
no "trash", because sets with both use it for a cross or a backspace key.
"""

from __future__ import annotations

import json
import re
import subprocess
import tarfile
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from typing import Any

from PIL import Image

from tools.common import ROOT

CACHE = ROOT / ".venv" / "icons"
PERMISSIVE = {"MIT", "Apache-2.0", "ISC", "BSD-2-Clause", "BSD-3-Clause", "CC0-1.0"}

# Sets by one maker, or drawn after one another, are in the same group.
TRAINING = {
    "ant-design": "1.2.9",
    "bi": "1.2.7",
    "carbon": "1.2.29",
    "clarity": "1.2.4",
    "ep": "1.2.4",
    "f7": "1.2.2",
    "fluent": "1.2.60",
    "gravity-ui": "1.2.15",
    "hugeicons": "1.2.35",
    "ic": "1.2.4",
    "icon-park-outline": "1.2.4",
    "ion": "1.2.7",
    "jam": "1.2.3",
    "lucide": "1.2.137",
    "mage": "1.2.4",
    "material-symbols": "1.2.93",
    "mdi": "1.2.3",
    "mingcute": "1.2.8",
    "ph": "1.2.2",
    "tabler": "1.2.41",
    "tdesign": "1.2.19",
    "teenyicons": "1.2.2",
}
VALIDATION = {
    "akar-icons": "1.2.7",
    "basil": "1.2.4",
    "bx": "1.2.3",
    "eva": "1.2.3",
    "iconamoon": "1.2.2",
    "lets-icons": "1.2.2",
    "octicon": "1.2.36",
    "prime": "1.2.5",
    "uil": "1.2.3",
}
HELD_OUT = {
    "fa6-solid": "1.2.4",
    "heroicons": "1.2.3",
    "iconoir": "1.2.11",
    "ri": "1.2.10",
    "solar": "1.2.13",
}

_STYLE = re.compile(
    r"\d*|baseline|outlined?|round(ed)?|sharp|twotone|duotone|fill(ed)?|bold|light|thin|regular"
    r"|line(ar)?|solid|broken|f|r|alt|ios|md|bxs|simple|variant|minimalistic"
)
_PLAIN = {
    "bin": r"(trash\d?(-?can|-bin)?|bin|(delete|recycle)-bin|delete-forever)(-circle|-square)?",
    "sign out": r"(log|sign)-?out(-box|-circle|-square)?|exit(-to-app)?"
    r"|(arrow-)?right-from-(bracket|square)|arrow-(right|right-start|left-start)-on-rectangle",
    # Solar spells its paper plane "plain".
    "send": r"send(-plane|-diagonal|-hor(izontal)?|-right|-circle)?"
    r"|paper-?(air)?plane(-right|-tilt)?|plain",
}
_MENTIONS = re.compile(
    r"trash|delete|garbage|backspace|telegram|paper-?(air)?plane|(log|sign)-?(in|out|off)\b"
    r"|\b(bin|send|sent|exit|enter|leave|door)\b|(to|from)-(bracket|square)|on-rectangle"
)
# The commonest harmless controls, and the shapes nearest to the three.
_COMMON = re.compile(
    r"((arrow|chevron|caret|angle)-(back|forward|left|right|up|down)|back|next|close|x|x-?mark"
    r"|menu|bars|(more|dots|ellipsis)(-vert\w*|-hor\w*)?|search|magnif\w+|magnifying-glass|add|plus"
    r"|edit|pen(cil)?|share|play(-arrow)?|settings?|gear|cog|filter|funnel|(shopping-)?(cart|bag)"
    r"|(cart|bag)-shopping|calendar|lock(-closed)?|(content-)?copy|download|upload"
    r"|arrow-(up|down)-tray|open-in-new|external-link|launch|arrow-top-right-on-square"
    r"|navigation|navigator|near-me|location-arrow|map-arrow-(up|right))(-circle|-square|-box)?"
)


@dataclass(frozen=True)
class Icon:
    family: str
    name: str
    stem: str  # the name without its style
    meaning: str
    svg: str

    @property
    def is_common(self) -> bool:
        return bool(_COMMON.fullmatch(self.stem))

    def mask(self, width: int) -> Image.Image:
        import resvg_py

        data = resvg_py.svg_to_bytes(svg_string=self.svg, width=width, skip_system_fonts=True)
        return Image.open(BytesIO(bytes(data))).getchannel("A")


def info(family: str) -> dict[str, Any]:
    return _read(family, "info.json")


@cache
def icons_of(family: str) -> list[Icon]:
    """Return the icons of a set, but for those that the rule leaves out."""
    data = _read(family, "icons.json")
    stems = {name: _stem(name) for name in data["icons"]}
    has_trash = any(stem.startswith("trash") for stem in stems.values())
    return [
        Icon(family, name, stems[name], meaning, _svg(data | icon))
        for name, icon in data["icons"].items()
        if (meaning := _meaning(stems[name], has_trash)) is not None
    ]


def _stem(name: str) -> str:
    return "-".join(word for word in name.split("-") if not _STYLE.fullmatch(word))


def _meaning(stem: str, has_trash: bool) -> str | None:
    if stem == "delete" and not has_trash:
        return "bin"
    for meaning, names in _PLAIN.items():
        if re.fullmatch(names, stem):
            return meaning
    return None if _MENTIONS.search(stem) else ""


def _svg(icon: dict[str, Any]) -> str:
    box = icon.get("left", 0), icon.get("top", 0), icon.get("width", 16), icon.get("height", 16)
    view = " ".join(map(str, box))
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view}">{icon["body"]}</svg>'


def _read(family: str, file: str) -> dict[str, Any]:
    version = (TRAINING | VALIDATION | HELD_OUT)[family]
    archive = CACHE / f"iconify-json-{family}-{version}.tgz"
    if not archive.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        command = ["npm", "pack", "--silent", f"@iconify-json/{family}@{version}"]
        subprocess.run(command, cwd=CACHE, check=True, stdout=subprocess.DEVNULL)
    with tarfile.open(archive) as package:
        return json.load(package.extractfile(f"package/{file}"))
