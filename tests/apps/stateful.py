"""Crashes that need something done earlier, behind a welcome that only a fresh install shows."""

from tapwalk_plugins.phone.kit import (
    App,
    Button,
    Page,
    Switch,
    Text,
    ask,
    crash,
    remember,
    restart,
    stay,
    store,
)

app = App("org.example.stateful", permissions=("CAMERA",))


@app.screen
def start(ui):
    if not ui.data.get("welcomed"):
        return Page(
            "Welcome", Text("Hello"), Button("Begin", [store(welcomed=True), restart("start")])
        )
    return Page("Home", *(Button(name.title(), name) for name in ("options", "draft", "tools")))


@app.screen
def options(ui):
    return Page("Options", Switch("Dark"), Switch("Turbo"), Switch("Sounds"))


@app.screen
def draft(ui):
    return Page("Draft", Button("Stage", remember(staged=True)), Button("Preview", "preview"))


@app.screen
def preview(ui):
    is_staged = ui.memory.get("staged")
    return Page(
        "Preview", Button("Render", crash("java.lang.Error: staged") if is_staged else stay())
    )


@app.screen
def tools(ui):
    return Page(
        "Tools",
        Button(
            "Export", crash("java.lang.OutOfMemoryError: turbo") if ui.data.get("turbo") else stay()
        ),
        Button("Scan", ask("CAMERA", crash("java.lang.SecurityException: camera"))),
    )
