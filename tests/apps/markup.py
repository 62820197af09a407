"""Its texts would be markup in a page that did not escape them."""

from tapwalk_plugins.phone.kit import App, Button, Page, crash

HOSTILE = '</script></tr><!--"><i id=planted>&lt;]]>'
app = App("org.example.markup")
app.screens["home"] = lambda ui: Page("Home", Button("On", "odd"))
app.screens["odd"] = lambda ui: Page(
    HOSTILE, Button(HOSTILE, crash(f"java.lang.Error: {HOSTILE}"), id="odd"), Button("In", "deep")
)
app.screens["deep"] = lambda ui: Page("Deep", Button("Erase"))
