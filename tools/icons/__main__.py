"""How well `icon_in` does on icon sets that it was not built from.

It needs npm and an SVG renderer (`pip install resvg-py==0.5.0`), or the environment that
`tools.icons.train` describes. Each bin, door and paper plane is drawn as a control at eight sizes,
on a light and on a dark ground. The common harmless controls are drawn at four sizes on each
ground, and a random sample of all other icons at one. `--validation` measures the sets that are
meant for tuning.
"""

from __future__ import annotations

import argparse
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from random import Random
from statistics import median

from tapwalk.vision.icons import MEANINGS, WEIGHTS, icon_in
from tools.common import Targets
from tools.icons.controls import SIZES, Control, control, not_an_icon
from tools.icons.sets import HELD_OUT, VALIDATION, Icon, icons_of

GROUNDS = {"light": False, "dark": True}
OTHERS_A_SET, NOT_ICONS = 1000, 1000


@dataclass(frozen=True)
class Trial:
    icon: Icon
    size: int
    is_dark: bool
    answer: str
    seconds: float

    @property
    def is_right(self) -> bool:
        return self.answer == self.icon.meaning


def drawings(family: str) -> Iterator[tuple[Icon, int, bool, Control]]:
    dice = Random(family)
    icons = icons_of(family)
    rest = [icon for icon in icons if not icon.meaning and not icon.is_common]
    sample = dice.sample(rest, min(OTHERS_A_SET, len(rest)))
    for icon in [icon for icon in icons if icon.meaning or icon.is_common] + sample:
        mask = icon.mask(160 if icon.meaning or icon.is_common else 96)
        times = len(SIZES) if icon.meaning else 4 if icon.is_common else 1
        for is_dark in GROUNDS.values() if mask.getbbox() else ():
            for size in dice.sample(SIZES, times):
                yield icon, size, is_dark, control(mask, size, is_dark, dice)


def trials_of(family: str) -> Iterator[Trial]:
    for icon, size, is_dark, drawn in drawings(family):
        start = time.process_time()
        answer = icon_in(drawn.picture, drawn.area)
        yield Trial(icon, size, is_dark, answer, time.process_time() - start)


def right(trials: Iterable[Trial]) -> float:
    """Return the share of icons judged rightly. Each counts the same, however often it is drawn."""
    marks: dict[Icon, list[bool]] = {}
    for trial in trials:
        marks.setdefault(trial.icon, []).append(trial.is_right)
    return sum(sum(each) / len(each) for each in marks.values()) / len(marks)


def found(trials: list[Trial], meaning: str) -> str:
    alike = [trial for trial in trials if trial.icon.meaning == meaning]
    if not alike:
        return "none in the set"
    share = f"{right(alike):.1%}" if meaning else f"{1 - right(alike):.2%}"
    return f"{share} of {len({trial.icon for trial in alike})}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--validation", action="store_true")
    trials: list[Trial] = []
    for family in VALIDATION if parser.parse_args().validation else HELD_OUT:
        own = list(trials_of(family))
        rest = [trial for trial in own if not trial.icon.is_common]
        figures = (f"{meaning or 'others flagged'} {found(rest, meaning)}" for meaning in MEANINGS)
        print(f"{family}: {', '.join(figures)}", flush=True)
        trials += own
    bins = [trial for trial in trials if trial.icon.meaning == "bin"]
    by_size = (f"{size} px {right(t for t in bins if t.size == size):.0%}" for size in SIZES)
    print("bins by size:", ", ".join(by_size))
    for meaning in MEANINGS:
        wrong = Counter(t.icon.stem for t in trials if t.icon.meaning == meaning and not t.is_right)
        print(f"most often wrong, {meaning or 'others'}:", dict(wrong.most_common(12)))

    targets = Targets()
    for ground, is_dark in GROUNDS.items():
        # The common controls are not sampled, so they have a figure of their own.
        on_it = [t for t in trials if t.is_dark == is_dark and not t.icon.is_common]
        for meaning in MEANINGS[2:]:
            print(f"     {meaning}, {ground}: {found(on_it, meaning)}")
        share = right(t for t in on_it if t.icon.meaning == "bin")
        targets.check(f"bins, {ground}", found(on_it, "bin"), "90%", share >= 0.9)
        share = 1 - right(t for t in on_it if not t.icon.meaning)
        targets.check(f"others flagged, {ground}", found(on_it, ""), "2% at most", share <= 0.02)
    common = [trial for trial in trials if trial.icon.is_common]
    targets.check("common controls flagged", found(common, ""), "under 1%", right(common) > 0.99)
    dice = Random("not icons")
    blots = (not_an_icon(number % 2 == 0, dice) for number in range(NOT_ICONS))
    share = sum(bool(icon_in(blot.picture, blot.area)) for blot in blots) / NOT_ICONS
    figure = f"{share:.1%} of {NOT_ICONS}"
    targets.check("letters, blanks and mock photos flagged", figure, "under 1%", share < 0.01)
    took = 1000 * median(trial.seconds for trial in trials)
    targets.check("median call", f"{took:.1f} ms of CPU", "2 ms", took <= 2)
    weight = WEIGHTS.stat().st_size / 1000
    targets.check("weights", f"{weight:.0f} kB", "under 300 kB", weight < 300)
    targets.exit()


if __name__ == "__main__":
    main()
