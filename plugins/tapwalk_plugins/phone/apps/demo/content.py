"""The plants and guides that the demo app shows."""

from __future__ import annotations

from typing import NamedTuple

GREEN, BLUE, AMBER, PLUM = "#2b6e4f", "#2a6fb0", "#a8650b", "#8a4a8f"
ROOMS = ["Living room", "Kitchen", "Bedroom", "Balcony"]


class Plant(NamedTuple):
    name: str
    room: str
    days_between_waterings: int
    color: str


class Guide(NamedTuple):
    title: str
    summary: str
    icon: str
    color: str
    advice: str


_NAMES = (
    "Monstera, Snake plant, Fiddle leaf fig, Peace lily, Golden pothos, Aloe vera, Boston fern,"
    " Rubber plant, Spider plant, Jade plant, Moth orchid, Parlour palm, Calathea, Lavender,"
    " Sweet basil, Lemon tree, String of pearls, Bird of paradise, English ivy, Prayer plant,"
    " Peppermint, Dragon tree, Bunny ear cactus, Cherry tomato"
)
PLANTS = [
    Plant(name, ROOMS[number % 4], 3 + number * 4 % 11, (GREEN, BLUE, AMBER)[number % 3])
    for number, name in enumerate(_NAMES.split(", "))
]

GUIDES = [
    Guide(
        "Watering basics",
        "How much, and how often",
        "drop",
        BLUE,
        "Push a finger into the soil. If the top two centimetres are dry, water slowly until it"
        " runs from the bottom of the pot, then empty the saucer.",
    ),
    Guide(
        "Finding the light",
        "The right window for each plant",
        "sun",
        AMBER,
        "Hold a hand above the leaves at noon. A sharp shadow means bright light, and a soft one"
        " suits most plants that come from the forest floor.",
    ),
    Guide(
        "When to repot",
        "Signs that roots need room",
        "leaf",
        PLUM,
        "Roots that circle the pot or leave by its holes want more space. Move up one size in"
        " spring, and wait a month before feeding.",
    ),
]
