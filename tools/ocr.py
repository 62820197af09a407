"""OCR on the corpus's screenshots, with the dumps' texts and bounds as the truth.

Usage: python -m tools.ocr [--legacy PYTHON] [--every N] [--frames N] [--misses]. PYTHON is that of
an environment with the extra rapidocr-onnxruntime. The slow engines read every Nth screenshot
(default 7), and are compared with ours on those. Each runs in a process of its own, on one thread.
"""

from __future__ import annotations

import argparse
import os
import pickle
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from io import BytesIO
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean, median

import numpy as np
from PIL import Image

from tapwalk import api
from tapwalk.runs import registry
from tapwalk.vision import matching
from tapwalk.vision.reader import FrameReader
from tools.common import Targets, corpus
from tools.labels import Label, labels_of

AS_INSTALLED = "rapidocr as installed"
ScreenAnalysis = tuple[float, list[api.TextLine]]  # CPU seconds, and the text


def cpu_seconds() -> float:
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def engine(name: str) -> api.OcrEngine:
    chosen = {"vision": {"engine": name, "threads": 1}, "tesseract": {"languages": "eng+chi_sim"}}
    return registry.ocr_engine(api.default_settings().updated(chosen))


def reader(name: str) -> Callable[[bytes], list[api.TextLine]]:
    if name != AS_INSTALLED:
        loaded = engine(name)
        return lambda data: FrameReader(lambda: loaded).read(data).lines
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import cv2
    from rapidocr import RapidOCR

    cv2.setNumThreads(1)
    one_thread = {f"EngineConfig.onnxruntime.{op}_op_num_threads": 1 for op in ("intra", "inter")}
    ocr = RapidOCR(params=one_thread | {"Global.log_level": "error"})

    def read(data: bytes) -> list[api.TextLine]:
        result = ocr(data)
        if result.boxes is None:
            return []
        boxes = (api.Rect(*map(int, (*box.min(axis=0), *box.max(axis=0)))) for box in result.boxes)
        found = zip(result.txts, result.scores, boxes, strict=True)
        return [api.TextLine.evenly_spread(text, 100 * score, box) for text, score, box in found]

    return read


def read_all(name: str, pictures: list[Path]) -> list[ScreenAnalysis]:
    read = reader(name)
    read(pictures[0].read_bytes())
    readings = []
    for picture in pictures:
        start = cpu_seconds()
        lines = read(picture.read_bytes())
        readings.append((cpu_seconds() - start, [line for line in lines if line.confidence >= 60]))
    return readings


def read_in_sequence(pictures: list[Path], count: int) -> dict[str, float]:
    """New screens, each then unchanged and with one row changed; and the memory for it all."""
    loaded = engine("rapidocr")
    frames = FrameReader(lambda: loaded)
    times: dict[str, list[float]] = {"new": [], "one row": [], "unchanged": []}

    def timed(kind: str, data: bytes) -> list[api.TextLine]:
        start = cpu_seconds()
        lines = frames.read(data).lines
        times[kind].append(cpu_seconds() - start)
        return lines

    for number, picture in enumerate(islice(cycle(pictures), count)):
        lines = timed("new", picture.read_bytes())
        if number < len(pictures) and len(lines) > 2:
            timed("unchanged", picture.read_bytes())
            image = Image.open(picture).convert("RGB")
            frames.read(_encoded(image))
            # Put another line of the screen in place of the middle one.
            image.paste(image.crop(lines[-1].bounds), lines[len(lines) // 2].bounds[:2])
            timed("one row", _encoded(image))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    figures = {kind: median(each) for kind, each in times.items()}
    return figures | {"megabytes": peak / 2 ** (20 if sys.platform == "darwin" else 10)}


def _encoded(image: Image.Image) -> bytes:
    data = BytesIO()
    image.save(data, "JPEG", quality=70)
    return data.getvalue()


def apart(python: str, function: str, *arguments: object) -> subprocess.Popen:
    call = f"tools.ocr.{function}(*pickle.load(sys.stdin.buffer))"
    script = f"import pickle, sys, tools.ocr; pickle.dump({call}, sys.stdout.buffer)"
    process = subprocess.Popen(
        [python, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    process.stdin.write(pickle.dumps(arguments))
    process.stdin.close()
    return process


def result_of(process: subprocess.Popen):
    with process:
        return pickle.load(process.stdout)


def is_found(label: Label, lines: list[api.TextLine]) -> bool:
    """Whether the place that a search would tap is in a node that has this label."""
    match = matching.find(lines, [label.text])
    return match is not None and any(bounds.contains(match.point) for bounds in label.places)


def share_found(labels: list[Label], readings: dict[Path, ScreenAnalysis]) -> float:
    return fmean(
        is_found(label, readings[label.picture][1]) for label in labels if label.picture in readings
    )


def out_of_step(labels: list[Label], ours: dict[Path, ScreenAnalysis]) -> set[Path]:
    """Screenshots taken at another moment than their dump: no engine finds half of the labels."""

    def below_half(readings: dict[Path, ScreenAnalysis]) -> list[Path]:
        labelled = readings.keys() & {label.picture for label in labels}
        return sorted(p for p in labelled if share_found(labels, {p: readings[p]}) < 0.5)

    suspects = below_half(ours)
    for name in (AS_INSTALLED, "tesseract"):
        if suspects:
            readings = result_of(apart(sys.executable, "read_all", name, suspects))
            suspects = below_half(dict(zip(suspects, readings, strict=True)))
    return set(suspects)


def false_matches(labels: list[Label], readings: dict[Path, ScreenAnalysis]) -> tuple[int, int]:
    """Look for each label on a screenshot of another app, where no dump has it."""
    pictures = sorted(readings)
    wrong = asked = 0
    for number, label in enumerate(labels):
        other = pictures[
            (pictures.index(label.picture) + len(pictures) // 2 + number % 20) % len(pictures)
        ]
        if (
            label.text.casefold()
            not in other.with_suffix(".xml").read_text(errors="replace").casefold()
        ):
            asked += 1
            wrong += matching.find(readings[other][1], [label.text], whole=True) is not None
    return wrong, asked


def is_dark(picture: Path) -> bool:
    return np.median(np.asarray(Image.open(picture).convert("L").reduce(16))) < 100


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--legacy")
    parser.add_argument("--every", type=int, default=7)
    parser.add_argument("--frames", type=int, default=1000)
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    pictures = sorted(corpus().rglob("*.jpg"))
    sequence = apart(sys.executable, "read_in_sequence", pictures, options.frames)
    ours = dict(
        zip(
            pictures,
            result_of(apart(sys.executable, "read_all", "rapidocr", pictures)),
            strict=True,
        )
    )
    every_label = [label for picture in pictures for label in labels_of(picture)]
    stale = out_of_step(every_label, ours)
    labels = [label for label in every_label if label.picture not in stale]
    sample = pictures[:: options.every]
    pythons = {
        AS_INSTALLED: sys.executable,
        "tesseract": sys.executable,
        "rapidocr-onnxruntime": options.legacy,
    }
    table = {"tapwalk's rapidocr": {picture: ours[picture] for picture in sample}}
    for name, python in pythons.items():
        if python:
            table[name] = dict(
                zip(sample, result_of(apart(python, "read_all", name, sample)), strict=True)
            )
    print(f"On {len(sample)} screenshots: CPU seconds for each, and labels found")
    figures = {}
    for name, readings in table.items():
        figures[name] = (
            fmean(seconds for seconds, _ in readings.values()),
            share_found(labels, readings),
        )
        print(f"  {name:<24}{figures[name][0]:6.2f}{figures[name][1]:8.1%}")

    targets = Targets()
    (seconds, share), (their_seconds, their_share) = (
        figures["tapwalk's rapidocr"],
        figures[AS_INSTALLED],
    )
    targets.check(
        "CPU time", f"{seconds / their_seconds:.2f} of theirs", "0.25", seconds * 4 <= their_seconds
    )
    gap = 100 * (share - their_share)
    targets.check("labels beside theirs", f"{gap:+.1f} points", "-1", gap >= -1)
    share = share_found(labels, ours)
    figure = f"{share:.1%} of {len(labels)} on {len(pictures)} screenshots"
    targets.check("labels found, with the tap in the right node", figure, "98%", share >= 0.98)
    with_stale = f"{share_found(every_label, ours):.1%} of {len(every_label)}"
    print(
        f"     with the {len(stale)} screenshots that are out of step with their dump: {with_stale}"
    )
    dark = set(filter(is_dark, pictures))
    groups = {
        "dark themes": [label for label in labels if label.picture in dark],
        "accents": [label for label in labels if any("À" <= c <= "ɏ" for c in label.text)],
        "Chinese": [
            label for label in labels if any("\u4e00" <= c <= "\u9fff" for c in label.text)
        ],
    }
    for name, group in groups.items():
        print(f"     {name}: {share_found(group, ours):.1%} of {len(group)}")
    astray = sum(
        bool(matching.find(ours[x.picture][1], [x.text])) and not is_found(x, ours[x.picture][1])
        for x in labels
    )
    print(f"     matched outside the right node: {astray} of {len(labels)}")
    print(
        "     whole labels matched where they are not: {} of {}".format(
            *false_matches(labels, ours)
        )
    )
    for label in labels if options.misses else []:
        if not is_found(label, ours[label.picture][1]):
            print(f"     missed {label.text!r} in {label.picture}")
    times = result_of(sequence)
    gain = times["new"] / times["one row"]
    figure = f"{gain:.1f} times faster than a new screen's {times['new'] * 1000:.0f} ms"
    targets.check("one changed row", figure, "5 times", gain >= 5)
    targets.check(
        "an unchanged frame",
        f"{times['unchanged'] * 1000:.2f} ms",
        "10 ms",
        times["unchanged"] < 0.01,
    )
    targets.check(
        f"memory over {options.frames} screens",
        f"{times['megabytes']:.0f} MB",
        "600 MB",
        times["megabytes"] < 600,
    )
    targets.exit()


if __name__ == "__main__":
    main()
