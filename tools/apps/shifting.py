"""An app whose layout never holds still for long.

Every tap changes the number of notices above the buttons at once, and again a moment later, as a
banner that loads late would. Each of its ten rooms has ten buttons, and doors to the others.
"""

from tapwalk_plugins.phone.kit import Across, App, Button, Page, Text, after, replace

ROOMS = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heath", "islet", "jetty"]
THINGS = ["lamp", "desk", "vase", "sofa", "book", "clock", "rug", "shelf", "mirror", "stool"]
LATE_SECONDS = 0.2

app = App("org.tapwalk.shifting", "Shifting", data={"notices": 0})


def room(name):
    def screen(ui):
        def shift():
            ui.data["notices"] = (ui.data["notices"] + 1) % 5

        def tap():
            shift()
            return after(LATE_SECONDS, shift)

        def button(thing):
            return Button(thing.title(), tap, id=f"{name}_{thing}")

        notices = [Text(f"Notice {number}") for number in range(ui.data["notices"])]
        pairs = [
            Across(button(a), button(b)) for a, b in zip(THINGS[::2], THINGS[1::2], strict=True)
        ]
        onward = ROOMS[(ROOMS.index(name) + 1) % len(ROOMS)]
        return Page(name.title(), *notices, *pairs, Button("Door", replace(onward)), up=False)

    return screen


for name in ROOMS:
    app.screens[name] = room(name)
