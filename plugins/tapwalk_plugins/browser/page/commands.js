// The commands that the driver calls to scrape the page and to operate the elements behind its nodes.

const MOUSE_POINTER = 1; // Chromium's id for the mouse. A handler that captures any other id throws.

let aims = [];

function press(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const event = { bubbles: true, cancelable: true, composed: true, view: window, clientX: x + width / 2, clientY: y + height / 2, pointerId: MOUSE_POINTER, isPrimary: true, pointerType: "mouse", detail: 1 };
  element.dispatchEvent(new PointerEvent("pointerdown", { ...event, buttons: 1 }));
  if (element.dispatchEvent(new MouseEvent("mousedown", { ...event, buttons: 1 }))) {
    document.activeElement?.contains(element) || document.activeElement?.blur();
    element.focus?.({ preventScroll: true });
  }
  element.dispatchEvent(new PointerEvent("pointerup", event));
  element.dispatchEvent(new MouseEvent("mouseup", event));
  if (element.click) element.click();
  else element.dispatchEvent(new MouseEvent("click", event));
}

function announceChange(element) {
  for (const name of ["input", "change"]) element.dispatchEvent(new Event(name, { bubbles: true, composed: name === "input" }));
}

const optionsOf = shielded((select) => [...select.options].map((option) => [tidy(option.label), !option.disabled && !option.hidden]));

function focused() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

Object.defineProperty(window, "__tapwalk", { value: {
  // These are for record.js.
  parts: { read: shielded(read), boxesOf: shielded(boxesOf), valueOf: shielded(valueOf), isField, holdsSecret, parentOf, closedRoots, later },

  toJson: shielded(JSON.stringify),

  scrape: shielded((isTop) => {
    const { scrape, tree } = read(isTop);
    latest = scrape;
    return tree;
  }),

  element: (ref) => latest.elements[ref],

  boxes: shielded((ref) => boxesOf(latest.elements[ref])),

  isThere: (ref) => Boolean(latest.elements[ref]?.isConnected && latest.elements[ref].getClientRects().length),

  select: shielded((css) => latest.elements.flatMap((element, ref) => (element.matches(css) ? [ref] : []))),

  // Returns true if done, "file" if a file chooser is about to open, false if a real mouse click is
  // needed, or the options of a select.
  click(ref) {
    const element = latest.elements[ref];
    if (!element?.isConnected || element.localName === "canvas" || closedRoots.has(element) || element.type === "range") return false;
    element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    if (element.localName === "select") return optionsOf(element);
    if (element.localName === "option") {
      element.selected = !(element.closest("select")?.multiple && element.selected);
      announceChange(element.closest("select") || element);
      return true;
    }
    fileClicks = 0;
    press(element);
    return fileClicks ? "file" : true;
  },

  // The second click goes only to the same element, so it cannot hit one that was not guarded.
  clickTwice(ref) {
    const element = latest.elements[ref];
    element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    press(element);
    later(() => element.isConnected && isDrawn(element) && !element.disabled && press(element), 60);
  },

  choose(ref, index) {
    const select = latest.elements[ref];
    if (!select?.isConnected) return false;
    select.focus({ preventScroll: true });
    select.selectedIndex = index;
    announceChange(select);
    return true;
  },

  offsetOnSlider: (ref, value) => offsetOf(latest.elements[ref], shareOf(latest.elements[ref], value)),

  // Focuses a slider, and returns how far it is below a value.
  shortOf(ref, value) {
    latest.elements[ref].focus({ preventScroll: true });
    return value - latest.elements[ref].ariaValueNow || 0;
  },

  // Pastes, because editors indent typed text and close its brackets, but leave pasted text alone.
  paste(text) {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    const target = focused();
    if (!target || (target === document.body && !target.isContentEditable)) return null;
    return !target.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true }));
  },

  // Scrolls a point of the page into the viewport, and returns its viewport coordinates.
  reveal: shielded(([x, y]) => {
    for (const part of document.elementsFromPoint(x, y).slice(0, 1)) {
      for (let each = part; each; each = parentOf(each)) if (getComputedStyle(each).position === "fixed") return [x, y];
    }
    const isOut = (place, length) => place < 0 || place >= length;
    scrollTo({
      left: isOut(x - scrollX, innerWidth) ? x - innerWidth / 2 : scrollX,
      top: isOut(y - scrollY, innerHeight) ? y - innerHeight / 2 : scrollY,
      behavior: "instant",
    });
    return [x - scrollX, y - scrollY];
  }),

  // Notes which elements are at some points of the viewport. `aimed` returns where those points
  // have moved to with their elements, as when a hover menu above them closes, or null if one is gone.
  aim: shielded((points) => {
    aims = points.map(([x, y]) => {
      const element = document.elementFromPoint(x, y) || document.elementFromPoint(...points[0]);
      const { left, top } = element.getBoundingClientRect();
      return { element, across: x - left, down: y - top };
    });
  }),

  aimed: shielded(() => {
    if (!aims.every(({ element }) => element.getClientRects().length)) return null;
    return aims.map(({ element, across, down }) => {
      const { left, top } = element.getBoundingClientRect();
      return [left + across, top + down];
    });
  }),

  // Scrolls by most of the visible area. Returns false if neither an element nor the page moved.
  scroll(ref, across, down) {
    for (let part = latest.elements[ref]; part && part !== document.body; part = parentOf(part)) {
      const before = [part.scrollLeft, part.scrollTop];
      part.scrollBy({ left: across * part.clientWidth * 0.8, top: down * part.clientHeight * 0.8, behavior: "instant" });
      if (before[0] !== part.scrollLeft || before[1] !== part.scrollTop) return true;
      if (part.scrollHeight > part.clientHeight + 4 && getComputedStyle(part).overflowY !== "visible") return false;
    }
    const before = [scrollX, scrollY];
    const list = latest.elements[ref]?.getBoundingClientRect();
    const toList = down > 0 ? Math.max(list?.top ?? 0, innerHeight * 0.8) : innerHeight * 0.8;
    scrollBy({ left: across * innerWidth * 0.8, top: down * toList, behavior: "instant" });
    return before[0] !== scrollX || before[1] !== scrollY;
  },
} });
