"""The editor as a person uses it."""

import tomli
from playwright.sync_api import expect

FLOW = """# Signs the form
version = 1
app = "org.example.orders"   # the shop

[[step]]
do = "launch"

# By sight
[[step]]
do = "tap"
on = "Sign"
vision = { text = "Sign here", confidence = 98.5, box = [40, 200, 160, 250] }

[[step]]
do = "type"
on = { id = "search1" }
label = "Search"  # twice

[[step]]
do = "type"
on = { id = "search2" }
label = "Search"
value = "cat"
"""


class Editor:
    def __init__(self, page, path):
        self.page, self.path = page, path
        self.dialog = page.get_by_role("dialog")
        self.steps = page.locator(".step")

    @property
    def text(self):
        return self.path.read_bytes().decode()

    @property
    def saved(self):
        return tomli.loads(self.text)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def choose(self, step, item):
        self.press(f"Actions for step {step}")
        self.press(item)

    def add(self, kind):
        self.press("+ Add Variable")
        self.press(kind)

    def field(self, label):
        return self.dialog.get_by_label(label, exact=True)

    def save(self, button="Save"):
        self.press(button)
        expect(self.dialog).to_be_hidden()

    def badges(self, step):
        return self.steps.nth(step - 1).locator(".row .badge")

    def changing(self):
        return self.page.expect_response(lambda response: response.request.method == "POST")
