"""The steps that only a browser can show to be real, judged by what its server receives."""

from tapwalk import api
from tests.browser.small_sites import serving
from tests.harness import flow_file, settings_with

PAGE = """<h1>Budget</h1>
<style>.row button {visibility: hidden} .row:hover button {visibility: visible}</style>
<form method=post>
<label>Limit <input id=shown></label><input type=hidden name=amount id=raw>
<label>Day <input name=day readonly onclick="days.hidden = false"></label>
<div id=days hidden><button type=button onclick="form.day.value = 'Monday'">Monday</button></div>
<label>Tags <input name=tags onkeydown="if (event.key == ',') this.value = ''"></label>
<label>Due <input name=due type=date></label>
<label>Share <input name=share type=range min=0 max=10 value=1 style="width: 400px"></label>
<label>Receipt <input type=file
  onchange="this.files[0].text().then(t => form.file.value = this.files[0].name + t)">
</label>
<input type=hidden name=file><input type=hidden name=pinned>
<div class=row>Rent <button type=button onclick="form.pinned.value = 'rent'">Pin</button></div>
<button>Apply</button></form>
<script>shown.onkeydown = e => {
  if (e.key == 'Backspace') shown.value = raw.value = raw.value.slice(0, -1)
  return e.key != 'Backspace'
}
shown.addEventListener('keypress', e => {
  e.preventDefault()
  if (/[0-9]/.test(e.key)) shown.value = Number(raw.value += e.key).toLocaleString('en-US')
})</script>"""


def test_the_server_gets_what_each_step_meant(tmp_path):
    (tmp_path / "receipt.txt").write_text(": paid")
    steps = [
        {"do": "launch"},
        {"do": "type", "on": "Limit", "value": "99"},
        {"do": "type", "on": "Limit", "value": "12"},
        {"do": "type", "value": "507", "append": True},
        {"do": "erase", "characters": 1},
        {"do": "type", "on": "Tags", "value": "red,green"},
        *({"do": "tap", "on": label} for label in ("Day", "Monday")),
        {"do": "type", "on": "Due", "value": "2031-05-04"},
        {"do": "slide", "on": "Share", "percent": 70},
        {"do": "upload", "on": "Receipt", "file": "receipt.txt"},
        {"do": "tap", "on": "Pin", "hover": "Rent"},
        {"do": "tap", "on": {"css": "button", "below": "Rent"}},
    ]
    forms = []
    with serving(lambda path, form: forms.append(form) or PAGE) as url:
        flow = flow_file(tmp_path, *steps, timeout_seconds=2)
        report = api.play(flow, app=url, out=tmp_path / "run", settings=settings_with())
    assert [row.message for row in report.rows] == [""]
    wanted = {"amount": "1250", "day": "Monday", "due": "2031-05-04", "share": "7"}
    wanted |= {"tags": "red,green"}
    assert list(filter(None, forms)) == [wanted | {"file": "receipt.txt: paid", "pinned": "rent"}]
