// Keeps a page up to date: it fetches itself, and changes only what differs. So the focus, an open
// menu and what is being typed all stay.
const main = document.querySelector("main");
const parse = (html) => new DOMParser().parseFromString(html, "text/html");
const NO_ANSWER = "The daemon does not answer. If it has ended, run `tapwalk ui` again.";

let justSent = null; // A form whose change is saved, and which must learn so even if typing goes on.
const isHeld = (form) => form?.isBeingTypedIn && form !== justSent;

function dropped(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (isHeld(old) || old.hasAttribute("data-own") || old.isEqualNode(fresh)) return;
  // A menu that stayed open would now act on something else.
  if (old.dataset.send !== fresh.dataset.send) old.querySelector(":scope > .menu")?.removeAttribute("open");
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !["open", "aria-invalid"].includes(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const ids = new Set([...fresh.children].map((child) => child.id));
  for (const child of [...old.children]) if (child.id && !ids.has(child.id)) child.remove();
  let next = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    const named = child.id && [...old.children].find((each) => each.id === child.id);
    if (named) while (next && next !== named) next = dropped(next);
    if (next && next.nodeName === child.nodeName && next.id === child.id) {
      morph(next, child);
      next = next.nextSibling;
    } else {
      old.insertBefore(child, next);
    }
  }
  while (next) next = dropped(next);
}

let shownTag = "";

async function refresh() {
  const offline = document.querySelector("#offline");
  let trouble = "";
  try {
    const response = await fetch(location.href, { headers: { "If-None-Match": shownTag } });
    const text = await response.text();
    if (response.status === 200 && !isHeld(main.querySelector("form[data-holds]"))) {
      const fresh = parse(text);
      shownTag = response.headers.get("ETag");
      document.title = fresh.title;
      morph(main, fresh.querySelector("main"));
      main.dispatchEvent(new Event("refreshed"));
    } else if (response.status >= 400) {
      trouble = refusalIn(text).error;
      // Neither a deleted job nor a login comes back.
      if ([401, 404].includes(response.status)) delete main.dataset.refresh;
    }
  } catch {
    trouble = NO_ANSWER;
  }
  offline.hidden = !trouble;
  if (offline.textContent !== trouble) offline.textContent = trouble;
}

function refusalIn(text) {
  try {
    return JSON.parse(text);
  } catch {
    return { error: text };
  }
}

// Changes and refreshes take turns, so that each change starts from the page that the last one left.
let turns = Promise.resolve();
const inTurn = (work) => (turns = turns.then(work, work));

async function keepRefreshing() {
  if (!main.dataset.refresh) return;
  const began = performance.now();
  if (!document.hidden) await inTurn(refresh);
  setTimeout(keepRefreshing, Math.max(Number(main.dataset.refresh), 3 * (performance.now() - began)));
}
setTimeout(keepRefreshing, Number(main.dataset.refresh));

localStorage.setItem("root", document.querySelector(".brand").pathname); // for logged_out.js
