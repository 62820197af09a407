"""Pages on a picture that differ only by a number, with a ticking score and wrapped labels."""

from tapwalk_plugins.phone.kit import App, Button, Canvas, Gap, Page, Text, effect, go

app = App("org.example.levels")


@app.screen
def level(ui, number=1):
    drawn = Canvas(
        Gap(40),
        Text(f"Level {number}", size=24),
        Gap(40),
        Text(f"Score {int(ui.now * 10)}", size=20, on_tap=effect("score")),
        Gap(40),
        Button("Onward", go("level", number + 1) if number < 3 else effect("won")),
        Gap(40),
        Text("Log\nout", size=20, on_tap=effect("signed-out")),
        class_name="android.widget.ImageView",
    )
    return Page(None, drawn, name=f"level{number}")
