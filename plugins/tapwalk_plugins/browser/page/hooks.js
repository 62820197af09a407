// Tracks what a scrape cannot see afterwards: listeners, closed shadow roots and short timers.

const PRESSES = new Set(["click", "mousedown", "mouseup", "pointerdown", "pointerup"]);
const HOVERS = new Set(["mouseenter", "mouseover", "pointerenter"]);
const DROPS = new Set(["drop", "dragover"]);
const NAVIGATION = /\blocation(\.href)?\s*=[^=]|\blocation\.(assign|reload|replace)\b/;

const listening = new WeakSet();
const hoverListeners = new WeakSet();
const dropListeners = new WeakSet();
const closedRoots = new WeakMap();
const timers = new Set();
let inputAt = -Infinity;
let hasRouter = false;
let fileClicks = 0;

const intercept = (owner, name, apply) => { owner[name] = new Proxy(owner[name], { apply }); };
intercept(EventTarget.prototype, "addEventListener", (real, target, args) => {
  if (target && PRESSES.has(args[0])) listening.add(target);
  if (target && HOVERS.has(args[0])) hoverListeners.add(target);
  if (target && DROPS.has(args[0])) dropListeners.add(target);
  hasRouter ||= args[0] === "hashchange" || args[0] === "popstate";
  return Reflect.apply(real, target, args);
});
intercept(Element.prototype, "attachShadow", (real, host, args) => {
  const root = Reflect.apply(real, host, args);
  if (root.mode === "closed") closedRoots.set(host, root);
  return root;
});
const later = window.setTimeout.bind(window);
intercept(window, "setTimeout", (real, self, args) => {
  const id = Reflect.apply(real, self, args);
  const wait = Number(args[1]) || 0;
  // A timer set just after an input is a pending reaction, so the page is busy until it fires. So it is
  // if it is going to send the tab on as soon as it has loaded.
  const isReaction = performance.now() - inputAt < 30 && wait > 20 && wait <= 1000;
  const isRedirect = document.readyState !== "complete" && wait <= 500 && NAVIGATION.test(args[0]);
  if (isReaction || isRedirect) {
    timers.add(id);
    later(() => timers.delete(id), wait + 5);
  }
  return id;
});
intercept(window, "clearTimeout", (real, self, args) => {
  timers.delete(args[0]);
  return Reflect.apply(real, self, args);
});
// The page is busy until its new tab has been announced, after which only that tab is read.
intercept(window, "open", (real, self, args) => {
  const opened = Reflect.apply(real, self, args);
  if (opened && opened !== window) {
    timers.add(opened);
    later(() => timers.delete(opened), 1500);
  }
  return opened;
});
for (const name of ["click", "input", "keydown", "change"]) {
  addEventListener(name, () => { inputAt = performance.now(); }, true);
}
// A script may click a file input that is not in the page, whose events do not reach the window.
addEventListener("click", (event) => { fileClicks += event.composedPath()[0].type === "file"; }, true);
intercept(HTMLElement.prototype, "click", (real, element, args) => {
  fileClicks += element.type === "file";
  return Reflect.apply(real, element, args);
});
