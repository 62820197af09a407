"""Three screens in a ring. On each, the first control leaves it and five more follow."""

from tapwalk_plugins.phone.kit import App, Button, Page, replace, stay

app = App("org.example.circle")
NAMES = ["red", "green", "blue"]

for name, onward in zip(NAMES, NAMES[1:] + NAMES[:1], strict=True):
    app.screens[name] = lambda ui, name=name, onward=onward: Page(
        name.title(),
        Button(f"To {onward}", replace(onward)),
        *(Button(f"{name} {fruit}", stay()) for fruit in ["fig", "lime", "pear", "plum", "kiwi"]),
    )
