// Reordering steps by menu, by Alt and an arrow key, or by dragging. Keeping the focus and the
// messages in step with the flow. And finding a fault in the text.
const stepAt = (number) => main.querySelector(`.step[data-number="${number}"]`);
let isMoving = false;

async function move(row, to, values = sentWith(row)) {
  if (isMoving || !stepAt(to) || stepAt(to) === row) return;
  isMoving = true;
  const isMoved = await post(row.dataset.move, () => JSON.stringify({ ...values, to: String(to) }));
  isMoving = false;
  if (isMoved) stepAt(to).querySelector("summary").focus();
}

const moveBy = (row, places) => move(row, Number(row.dataset.number) + places);

main.addEventListener("click", ({ target }) => {
  if (target.dataset.by) moveBy(target.closest(".step"), Number(target.dataset.by));
});

main.addEventListener("keydown", (event) => {
  const row = event.target.closest(".step");
  const places = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!row || !event.altKey || !places) return;
  event.preventDefault();
  moveBy(row, places);
});

let dragged = null;
const stepUnder = (event) => event.target.closest?.(".step");
const unmark = () => main.querySelector("[data-drop]")?.removeAttribute("data-drop");

main.addEventListener("dragstart", (event) => {
  const row = stepUnder(event);
  dragged = row && { row, values: sentWith(row) };
});
main.addEventListener("dragover", (event) => {
  const row = stepUnder(event);
  unmark();
  if (!dragged || !row || row === dragged.row) return;
  event.preventDefault();
  row.dataset.drop = Number(row.dataset.number) > Number(dragged.row.dataset.number) ? "below" : "above";
});
main.addEventListener("drop", (event) => {
  if (!dragged) return;
  event.preventDefault();
  move(dragged.row, stepUnder(event).dataset.number, dragged.values);
});
main.addEventListener("dragend", () => {
  unmark();
  dragged = null;
});

// A step that is added or recorded comes last, which in a long flow is out of sight.
const allSteps = main.getElementsByClassName("step");
let [stepsShown, lastShown] = [allSteps.length, allSteps[allSteps.length - 1]?.dataset.send];
main.addEventListener("refreshed", () => {
  const marks = [...allSteps].map((row) => row.dataset.send);
  const isAdded = marks.length > stepsShown && marks.at(-1) !== lastShown;
  // The device's screen must not move under the pointer, so beside it only the list scrolls.
  if (isAdded && main.querySelector("#mirror")) main.querySelector("#steps").scrollTo({ top: 1e9 });
  else if (isAdded) allSteps[marks.length - 1].scrollIntoView({ block: "nearest" });
  [stepsShown, lastShown] = [marks.length, marks.at(-1)];
});

// A message says why something was refused, which may no longer hold once the flow or its data changes.
let stateShown = main.dataset.state;
main.addEventListener("refreshed", () => {
  if (main.dataset.state === stateShown) return;
  stateShown = main.dataset.state;
  for (const form of main.querySelectorAll("form:has([data-fault]:not(:empty)):not([data-holds])")) {
    if (!form.isBeingTypedIn) explain(form, {});
  }
});

// The control that had the focus may have gone with its step, or been disabled.
let focused = null;
main.addEventListener("focusin", ({ target }) => (focused = { target, number: target.closest(".step")?.dataset.number }));
main.addEventListener("refreshed", () => {
  if (!focused || (focused.target.isConnected && !focused.target.disabled)) return;
  const isLost = [document.body, focused.target].includes(document.activeElement);
  const row = focused.number && stepAt(Math.min(focused.number, allSteps.length));
  focused = null;
  if (isLost) (row?.querySelector("summary") ?? main.querySelector("#add"))?.focus({ preventScroll: true });
});

function showLine(area, number) {
  if (!area || !number) return;
  const lines = area.value.split("\n");
  const start = lines.slice(0, number - 1).reduce((length, line) => length + line.length + 1, 0);
  area.focus();
  area.setSelectionRange(start, start + (lines[number - 1] ?? "").length);
  area.scrollTop = (number - 5) * parseFloat(getComputedStyle(area).lineHeight);
}

document.addEventListener("explained", ({ target, detail }) => {
  showLine(target.querySelector("textarea[name=text]"), Number(/\bline (\d+)/.exec(detail)?.[1]));
});
const brokenText = main.querySelector("textarea[data-line]");
showLine(brokenText, Number(brokenText?.dataset.line));
