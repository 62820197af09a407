"""A clock and a counter that differ on every read, and a button that unfolds more buttons."""

from tapwalk_plugins.phone.kit import App, Button, Page, Text, effect, remember

app = App("org.example.ticking")


@app.screen
def home(ui):
    ui.memory["reads"] = ui.memory.get("reads", 0) + 1
    tools = [Button(name, effect(name), id="") for name in ("Ruler", "Level")]
    return Page(
        "Home",
        Text(f"Up for {ui.now:.4f} s"),
        Text(f"Read {ui.memory['reads']} times"),
        Button(f"{ui.memory['reads']} new", effect("counter"), id=""),
        Button("Tools", remember(unfolded=True)),
        *(tools if ui.memory.get("unfolded") else []),
    )
