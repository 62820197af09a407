"""Forms, a wizard, and effects that depend on state."""

from tapwalk_plugins.phone.kit import (
    App,
    Button,
    Gap,
    Page,
    Switch,
    Text,
    TextField,
    effect,
    remember,
    stay,
)

app = App("org.example.forms")


@app.screen
def home(ui):
    return Page("Home", *(Button(n.title(), n) for n in ("join", "wizard", "gated", "search")))


@app.screen
def join(ui):
    is_valid = "@" in ui.text("email") and ui.text("age").isdigit() and ui.text("city")
    return Page(
        "Join",
        *(TextField(hint) for hint in ("Email", "Age", "City")),
        Gap(380),  # puts the button where the keyboard comes up
        Button("Save", "joined" if is_valid else effect("rejected")),
    )


@app.screen
def wizard(ui):
    pages = ["Welcome", "Take notes", "Keep them safe", "Work offline", "All set"]
    step = ui.memory.get("step", 0)
    onward = remember(step=step + 1) if step < len(pages) - 1 else "finished"
    return Page("Tour", Text(pages[step]), Button("Next", onward))


@app.screen
def gated(ui):
    return Page("Gated", Button("Open", "expert" if ui.data.get("pro") else stay()), Switch("Pro"))


@app.screen
def search(ui):
    return Page("Search", TextField("Find", on_submit="results"))


for name in ("joined", "finished", "expert", "results"):
    app.screens[name] = lambda ui, name=name: Page(name.title(), Text(name))
