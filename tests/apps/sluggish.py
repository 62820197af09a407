"""A button that is slow to react, a switch that changes nothing, and a label that ticks."""

from tapwalk_plugins.phone.kit import App, Button, Page, Switch, Text, after, effect

app = App("org.example.sluggish")


@app.screen
def home(ui):
    return Page(
        "Home",
        Switch("Quiet", checked=False),
        # No selector can find this label again, which forces the gesture fallback.
        Button(f"Lap {ui.now:.5f}", effect("lap"), id="lap"),
        Button("Export", after(0.3, "exported", real_time=True)),
    )


@app.screen
def exported(ui):
    return Page("Exported", Text("Done"))
