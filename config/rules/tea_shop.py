"""A shop for the virtual phone, whose cart forgets the quantity of tea when it adds up."""

from tapwalk_plugins.phone.kit import Across, App, Button, Page, Text, remember

app = App("org.example.tea", "Tea shop")


@app.screen
def shop(ui):
    return Page("Tea shop", Text("Loose teas, by post."), Button("Cart", "cart"))


@app.screen
def cart(ui):
    teas = ui.memory.get("teas", 1)
    return Page(
        "Cart",
        Across(Text(f"Green tea × {teas}"), Text(f"${4.5 * teas:.2f}", id="line_total")),
        Across(Text("Teapot × 1"), Text("$20.00", id="line_total")),
        Text("Total $24.50", id="cart_total", bold=True),
        Button("One more tea", remember(teas=teas + 1)),
    )
