"""Trains the icon network, and writes its weights beside `tapwalk.vision.icons`.

It needs npm, and packages that tapwalk does not, so give it an environment of its own:

    python -m venv .venv/training
    .venv/training/bin/pip install -e . torch==2.13.0 resvg-py==0.5.0
    .venv/training/bin/python -m tools.icons.train

It takes about three minutes of one core. The examples are kept in .venv/icons/examples.npz: delete
that file after changing the sets, the drawing or `glyphs`. Judge a change with
`python -m tools.icons --validation`, and leave the held-out sets for the end.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from random import Random

import cv2
import numpy as np
import torch
from PIL import Image
from torch import nn
from torch.nn import functional

from tapwalk.vision.icons import MEANINGS, SIDE, STRIDES, WEIGHTS, glyphs
from tools.icons.controls import SIZES, control, not_an_icon
from tools.icons.sets import CACHE, PERMISSIVE, TRAINING, Icon, icons_of, info

SEED = 0
EXAMPLES = CACHE / "examples.npz"
OTHERS_A_SET = 400
DRAWINGS, DRAWINGS_OF_COMMON, NOT_ICONS = 80, 2, 1200
WIDTHS = (24, 40, 48, 64, 64)
ROUNDS, STEPS, BATCH = 6, 300, 128
# Harmless, and close enough in shape that a sample would teach too little of them.
LOOK_ALIKES = re.compile(r"battery(-full|-std)?|clipboard|archive|(shopping-)?basket|cup|cursor")
# Named for one of the three, but drawn as a recycling sign or a bare arrow.
MISNAMED = {
    ("carbon", "exit"),
    ("icon-park-outline", "recycle-bin"),
    ("jam", "log-out"),
    ("teenyicons", "send-right"),
}


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(SEED)
    if not EXAMPLES.exists():
        squares, labels = zip(*examples(Random(SEED)), strict=True)
        np.savez(EXAMPLES, squares=squares, labels=labels)
    with np.load(EXAMPLES) as file:
        squares, labels = torch.tensor(file["squares"]), torch.tensor(file["labels"])
    print("examples:", dict(zip(MEANINGS, labels.bincount().tolist(), strict=True)), flush=True)
    save(train(squares[:, None] / 255, labels))


def examples(dice: Random) -> Iterator[tuple[np.ndarray, int]]:
    for icon, times in chosen(dice):
        mask = icon.mask(80)
        for _ in range(times if mask.getbbox() else 0):
            size = dice.choice(SIZES[:6])
            drawn = control(restyled(mask, dice), size, dice.random() < 0.5, dice)
            for place, square in glyphs(drawn.picture, drawn.area):
                shared = place.clip(drawn.glyph).area / max(place.area, drawn.glyph.area)
                # The button around a bin, or a part of the bin, is neither a bin nor harmless.
                if not icon.meaning or shared > 0.7:
                    yield square, MEANINGS.index(icon.meaning)
    for _ in range(NOT_ICONS):
        drawn = not_an_icon(dice.random() < 0.5, dice)
        yield from ((square, 0) for _, square in glyphs(drawn.picture, drawn.area))


def chosen(dice: Random) -> Iterator[tuple[Icon, int]]:
    """Yield the icons to learn from, each with how often to draw it."""
    for family in TRAINING:
        if info(family)["license"]["spdx"] not in PERMISSIVE:
            raise SystemExit(f"The licence of {family} is not one to train on.")
        icons = [icon for icon in icons_of(family) if (family, icon.stem) not in MISNAMED]
        for meaning in MEANINGS[1:]:
            alike = [icon for icon in icons if icon.meaning == meaning]
            # A set with twenty styles of one bin should not drown out a set with one.
            yield from ((icon, round(DRAWINGS / len(alike) ** 0.5)) for icon in alike)
        others = [icon for icon in icons if not icon.meaning]
        dice.shuffle(others)
        yield from ((icon, DRAWINGS_OF_COMMON) for icon in others if icon.is_common)
        yield from ((icon, 3) for icon in others if LOOK_ALIKES.fullmatch(icon.stem))
        one_of_each = {icon.stem: icon for icon in others if not icon.is_common}
        yield from ((icon, 1) for icon in list(one_of_each.values())[:OTHERS_A_SET])


def restyled(mask: Image.Image, dice: Random) -> Image.Image:
    """Return the glyph as another designer might draw it: wider, bolder, rounder, in two tones."""
    ink = np.pad(np.asarray(mask), 16)
    down, across = np.meshgrid(*(np.linspace(-1, 1, n) for n in ink.shape), indexing="ij")
    across = across * (dice.uniform(0.87, 1.15) + dice.uniform(-0.12, 0.12) * down)
    down = down + dice.uniform(-0.15, 0.15) * (1 - down**2)
    x, y = (across + 1) * ink.shape[1] / 2, (down + 1) * ink.shape[0] / 2
    ink = cv2.remap(ink, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR)
    pen = np.ones((dice.randint(1, 3),) * 2, np.uint8)
    changed = dice.choice((cv2.erode, cv2.dilate))(ink, pen)
    if dice.random() < 0.3:
        blurred = cv2.GaussianBlur(changed, (0, 0), dice.uniform(1, 3))
        changed = np.clip((blurred - 110.0) * 6 + 128, 0, 255)
    if changed.sum() > ink.sum() / 2:
        ink = changed
    if dice.random() < 0.15:
        is_pale = dice.choice((down, down, across, -across)) > dice.uniform(-0.3, 0.1)
        ink = np.where(is_pale, ink * dice.uniform(0.3, 0.6), ink)
    return Image.fromarray(ink.astype(np.uint8))


def network() -> nn.Sequential:
    layers: list[nn.Module] = []
    depth, side = 1, SIDE
    for width, stride in zip(WIDTHS, STRIDES, strict=True):
        size = 5 if depth == 1 else 3
        convolution = nn.Conv2d(depth, width, size, stride, size // 2, bias=False)
        layers += [convolution, nn.BatchNorm2d(width), nn.ReLU()]
        depth, side = width, side // stride
    last = nn.Linear(depth * side * side, len(MEANINGS))
    return nn.Sequential(*layers, nn.Flatten(), nn.Dropout(0.3), last)


def train(squares: torch.Tensor, labels: torch.Tensor) -> nn.Sequential:
    model = network().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=ROUNDS * STEPS)
    shares = torch.ones(len(labels))
    for number in range(ROUNDS):
        total = 0.0
        for batch in torch.multinomial(shares, STEPS * BATCH, replacement=True).view(STEPS, BATCH):
            scores = model(jittered(squares[batch], labels[batch]))
            losses = functional.cross_entropy(scores, labels[batch], reduction="none")
            optimiser.zero_grad()
            losses.mean().backward()
            optimiser.step()
            schedule.step()
            total += losses.mean().item()
            # Most icons look nothing like the three, so the time goes to those that do.
            shares[batch] = (0.3 + 20 * losses.detach()).clamp(max=4) + (labels[batch] > 0) * 0.3
        print(f"round {number + 1}: loss {total / STEPS:.4f}", flush=True)
    return model.eval()


def jittered(squares: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    count = len(squares)
    moves = torch.eye(2, 3) + 0.035 * torch.randn(count, 2, 3)
    is_plane = labels == MEANINGS.index("send")
    # Planes fly at many angles, but one in a mirror is a mouse pointer or a back arrow.
    tilt = 0.12 * torch.randn(count) * is_plane
    moves[:, 0, 1] += tilt
    moves[:, 1, 0] -= tilt
    is_mirrored = (torch.rand(count) < 0.35) & ~is_plane
    moves[is_mirrored, 0] *= -1
    grid = functional.affine_grid(moves, list(squares.shape), align_corners=False)
    moved = functional.grid_sample(squares, grid, align_corners=False)
    return (moved + 1e-4) ** torch.exp(0.25 * torch.randn(count, 1, 1, 1))


def save(model: nn.Sequential) -> None:
    layers = [
        nn.utils.fuse_conv_bn_eval(layer, model[index + 1])
        for index, layer in enumerate(model)
        if isinstance(layer, nn.Conv2d)
    ]
    parts = [part for layer in (*layers, model[-1]) for part in (layer.weight, layer.bias)]
    np.savez(WEIGHTS, *(part.detach().half().contiguous().numpy() for part in parts))


if __name__ == "__main__":
    main()
