// A click or a drag on the device's screen is sent to the device, with the frame that was showing.
const SHORTEST_SWIPE = 24;
let pressedAt = null;

const displayUnder = (event) => event.target.closest("fieldset:enabled #display");

function pointOn(display, { clientX, clientY }) {
  const box = display.getBoundingClientRect();
  return [(clientX - box.left) / box.width * display.dataset.width, (clientY - box.top) / box.height * display.dataset.height];
}

async function operate(display, wish, point) {
  const [x, y] = point.map((pixels) => String(Math.max(Math.floor(pixels), 0)));
  const body = JSON.stringify({ ...wish, frame: display.dataset.frame, x, y });
  document.body.classList.add("operating");
  await post(display.dataset.operate, () => body);
  document.body.classList.remove("operating");
}

main.addEventListener("pointerdown", (event) => (pressedAt = event));

main.addEventListener("click", (event) => {
  const display = displayUnder(event);
  if (!display) return;
  const isByKey = event.detail === 0;
  const [across, down] = isByKey ? [0, 0] : [event.clientX - pressedAt.clientX, event.clientY - pressedAt.clientY];
  if (Math.hypot(across, down) >= SHORTEST_SWIPE) {
    const text = Math.abs(across) > Math.abs(down) ? (across < 0 ? "right" : "left") : (down < 0 ? "down" : "up");
    return operate(display, { kind: "scroll", text }, pointOn(display, pressedAt));
  }
  const holds = main.querySelector("#holds");
  operate(display, { kind: holds.checked ? "long_tap" : "tap" }, isByKey ? JSON.parse(event.target.dataset.point) : pointOn(display, event));
  holds.checked = false;
  if (event.target.hasAttribute("data-field")) main.querySelector("#typed").focus({ preventScroll: true });
});
