"""A town of any size: a tree of screens, each with doors, buttons that do nothing, and a shortcut.

A benchmark copies this file and changes the two numbers.
"""

from random import Random

from tapwalk_plugins.phone.kit import Across, App, Button, Page, effect, restart

SCREENS = 80
BUTTONS = 3
DOORS = 4

app = App("org.tapwalk.town", "Town")


def name(number):
    return "".join(Random(number).choices("bdfgklmnprst", k=9))


def street(number):
    def button(label, action):
        return Button(label.title(), action, id=f"{name(number)}_{label}")

    def screen(ui):
        children = range(number * DOORS + 1, min(number * DOORS + DOORS + 1, SCREENS))
        controls = [button(name(child), name(child)) for child in children]
        controls += [button(name(-n - 10**6), effect(f"{number}.{n}")) for n in range(BUTTONS)]
        controls += [button("square", restart(name(0)))] if number % 10 == 9 else []
        rows = [Across(*controls[first : first + 4]) for first in range(0, len(controls), 4)]
        return Page(name(number).title(), *rows)

    return screen


for number in range(SCREENS):
    app.screens[name(number)] = street(number)
