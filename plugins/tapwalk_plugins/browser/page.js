// Runs in every frame before the page's own scripts. It turns the page into a tree of nodes, and
// operates the elements behind them. tree.py reads what `scrape` gives.
(() => {
  if (window.__tapwalk) return;

  const MOST_NODES = 5000;
  const MOST_LEVELS = 120;
  const LONGEST_TEXT = 500;
  const LONG_LIST = 30; // Of more rows than this, only those near the viewport are in the tree.
  const CODE_LENGTHS = [4, 8]; // More boxes than this are a puzzle.
  const UNSEEN = new Set(["script", "style", "noscript", "template", "head", "br", "wbr"]);
  const BUTTONS = new Set(["button", "submit", "reset", "image", "file", "color"]);
  const OWN_NAMES = ["class", "data-method", "data-turbo-method", "data-action"];
  const ICON_NAMES = [...OWN_NAMES, "data-testid", "data-icon", "icon", "name", "src"];
  const ROLES = {
    button: "button", link: "group", tab: "group", menuitem: "group", option: "group",
    treeitem: "group", combobox: "group", checkbox: "toggle", switch: "toggle",
    menuitemcheckbox: "toggle", radio: "choice", menuitemradio: "choice", slider: "slider",
  };
  const { TEXT_NODE, ELEMENT_NODE } = Node; // A lookup on `window` is slow.
  const PRESSES = new Set(["click", "mousedown", "mouseup", "pointerdown", "pointerup"]);
  const WORD = /\p{L}\p{L}|\p{Lo}/u; // and not a sign such as × or X
  const MADE_UP_ID = /^[:«_]r\w*[:»_]|^(ember|mui-|radix-|headlessui-|react-|ext-|yui_)|\d{4}|[0-9a-f]{8}/;

  // ---- What only shows as it happens: listeners, closed shadow roots and short timers.

  const listening = new WeakSet();
  const closedRoots = new WeakMap();
  const timers = new Set();
  let inputAt = -Infinity;

  const intercept = (owner, name, apply) => { owner[name] = new Proxy(owner[name], { apply }); };
  intercept(EventTarget.prototype, "addEventListener", (real, target, args) => {
    if (target && PRESSES.has(args[0])) listening.add(target);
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
    // A timer that an input sets is the page's reaction to it, still to come.
    if (performance.now() - inputAt < 30 && wait > 20 && wait <= 1000) {
      timers.add(id);
      later(() => timers.delete(id), wait + 5);
    }
    return id;
  });
  intercept(window, "clearTimeout", (real, self, args) => {
    timers.delete(args[0]);
    return Reflect.apply(real, self, args);
  });
  for (const name of ["click", "input", "keydown", "change"]) {
    addEventListener(name, () => { inputAt = performance.now(); }, true);
  }

  // ---- Reading

  const tidy = (text) => (text || "").slice(0, LONGEST_TEXT * 4).replace(/\s+/g, " ").trim().slice(0, LONGEST_TEXT);
  const parentOf = (element) => element.assignedSlot || element.parentElement || element.getRootNode().host;

  function childrenOf(element) {
    if (element.shadowRoot) return element.shadowRoot.childNodes;
    const slotted = element.localName === "slot" && element.assignedNodes({ flatten: true });
    return slotted?.length ? slotted : element.childNodes;
  }

  function idOf(element) {
    const id = element.getAttribute("id");
    if (id && !MADE_UP_ID.test(id)) return id;
    const isShared = element.type === "radio" || element.type === "submit";
    return element.getAttribute("data-testid") || (element.form && !isShared && element.getAttribute("name")) || "";
  }

  function captionOf(element) {
    const root = element.getRootNode();
    const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) || [];
    const labels = [...ids.map((id) => root.getElementById(id)), ...(element.labels || [])];
    const said = labels.filter(Boolean).map((label) => {
      const inner = label.contains(element) ? element.textContent : "";
      return tidy(inner ? label.textContent.replace(inner, "") : label.textContent);
    });
    return (said.find(Boolean) || tidy(element.getAttribute("aria-label"))).replace(/[\s:*]+$/, "");
  }

  // A code editor takes its keys through a field that is too small to see, and never holds its text.
  function isField(element, rect = element.getBoundingClientRect()) {
    if (element.isContentEditable) return !element.parentElement?.isContentEditable;
    const isInput = element.localName === "input" && !BUTTONS.has(element.type) &&
      !["checkbox", "radio", "range", "hidden"].includes(element.type);
    return (isInput || element.localName === "textarea") && rect.width > 8 && rect.height > 8 &&
      getComputedStyle(element).opacity !== "0";
  }

  // A code with a box for each character is one field, which its first box stands for.
  function boxesOf(field) {
    for (let row = field.maxLength === 1 && field.parentElement, up = 0; row && up < 3; row = row.parentElement, up++) {
      const boxes = [...row.querySelectorAll('input[maxlength="1"]')];
      if (boxes.length >= CODE_LENGTHS[0]) return boxes.length <= CODE_LENGTHS[1] ? boxes : [field];
    }
    return [field];
  }

  const valueOf = (field) => (field.isContentEditable ? field.innerText.replace(/\n$/, "") : boxesOf(field).map((box) => box.value).join(""));
  const holdsSecret = (field) => field.type === "password" || field.autocomplete === "one-time-code" || boxesOf(field).length > 1;

  function demandsOf({ pattern = "", minLength = 0, min = "", max = "" }) {
    return pattern || minLength > 0 || min || max ? [pattern, minLength, min, max] : undefined;
  }

  function describeControl(element, rect) {
    const name = element.localName;
    const type = element.type;
    if (isField(element, rect)) {
      const caption = boxesOf(element).length > 1 ? "Code" : captionOf(element);
      const password = holdsSecret(element);
      const placeholder = tidy(element.getAttribute("placeholder") || element.getAttribute("title"));
      const value = valueOf(element).slice(0, LONGEST_TEXT * 20);
      return {
        role: "field", class: name === "input" ? `input.${type}` : name, password,
        text: password ? "•".repeat(value.length) : value, demands: demandsOf(element),
        hint: caption || placeholder, description: caption && placeholder,
        focused: boxesOf(element).includes(element.getRootNode().activeElement), disabled: element.readOnly,
      };
    }
    const toggle = name === "label" && element.control && !isDrawn(element.control) ? element.control : element;
    if (toggle.type === "checkbox" || toggle.type === "radio") {
      const role = toggle.type === "radio" ? "choice" : "toggle";
      return { role, class: `input.${toggle.type}`, checked: toggle.checked, text: captionOf(toggle) };
    }
    if (name === "select" && !element.multiple && element.size <= 1) {
      return { role: "group", text: "", description: captionOf(element) || idOf(element), shows: element.selectedOptions[0]?.label };
    }
    if (name === "option") return { role: "group", text: tidy(element.label), selected: element.selected };
    if (type === "range") return { role: "slider", text: element.value, description: captionOf(element) };
    if (name === "input" && BUTTONS.has(type)) {
      const isLabelled = type !== "file" && type !== "color";
      return { role: "button", text: isLabelled ? tidy(element.value || element.alt || type) : captionOf(element) };
    }
    if (name === "a" && element.hasAttribute("href")) return { role: "group", link: linkOf(element) };
    if (name === "button" || name === "summary") return { role: "button" };
    const role = ROLES[element.getAttribute("role")];
    return role && { role, checked: element.getAttribute("aria-checked") === "true" };
  }

  function isDrawn(element) {
    const rect = element.getBoundingClientRect();
    return rect.width > 2 && rect.height > 2 && rect.right > 0 && !isPutAway(getComputedStyle(element));
  }

  // As a closed dialog is, that fades in. What is only transparent may show on hover.
  const isPutAway = (style) => style.opacity === "0" && style.pointerEvents === "none";

  // What its author calls a control, which is all that says what an icon does.
  function markupOf(element, hasWords) {
    const parts = hasWords ? [element] : [element, ...element.querySelectorAll("*")].slice(0, 8);
    const names = parts.flatMap((part) => (hasWords ? OWN_NAMES : ICON_NAMES).map((name) => part.getAttribute(name)));
    names.push(...parts.map((part) => part.localName === "use" && part.href?.baseVal));
    if (element.hasAttribute("hx-delete")) names.push("hx-delete");
    if (element.type === "submit") names.push(element.name, element.value, element.form?.elements._method?.value, element.form?.elements.action?.value);
    return tidy(names.filter(Boolean).join(" ")) || undefined;
  }

  function linkOf(anchor) {
    const written = anchor.getAttribute("href");
    const isScript = written === "" || written === "#" || /^(javascript|data):/i.test(written);
    return isScript || typeof anchor.href !== "string" ? "" : anchor.href.slice(0, 2000);
  }

  class Scrape {
    elements = [];
    dialog = null;
    heading = "";
    fields = []; // The ids of those that belong to the page, and not to what stands round it.

    node(element, box, values) {
      return { ref: this.elements.push(element) - 1, class: element.localName, box, ...values };
    }

    // Gives the nodes for one element. `at` holds what it inherits: offsets, clip, layer and more.
    visit(element, at) {
      const name = element.localName;
      if (UNSEEN.has(name) || this.elements.length >= MOST_NODES || at.depth > MOST_LEVELS * 4) return [];
      const style = getComputedStyle(element);
      const display = style.display;
      if (display === "none" || element.inert || isPutAway(style)) return [];
      if (name === "input" && boxesOf(element)[0] !== element) return [];
      const position = style.position;
      const here = { ...at, depth: at.depth + 1 };
      if (position !== "static") {
        const floats = position === "fixed" || position === "absolute";
        here.layer = Math.max(at.layer, Math.min(Number(style.zIndex) || 0, 1e6) + floats);
        // What is fixed stands where it would with the page scrolled to its top.
        if (position === "fixed") Object.assign(here, { x: 0, y: 0, clip: null });
        else if (floats && at.clip?.spills) here.clip = null;
      }
      const rect = (display === "inline" && name === "a" && element.getClientRects()[0]) || element.getBoundingClientRect();
      const box = clipped([rect.left + here.x, rect.top + here.y, rect.right + here.x, rect.bottom + here.y], here.clip);
      const isShown = box[2] - box[0] > 1 && box[3] - box[1] > 1 && box[2] > 0 && box[3] > 0 && style.visibility === "visible";
      const control = describeControl(element, rect);
      if (control) return isShown ? [this.control(element, box, control, here)] : [];
      if (name === "iframe" || name === "frame") return isShown ? [this.node(element, box, { role: "group", frame: this.frameAt(element, rect, here) })] : [];

      const overflow = element === document.body || display === "inline" || display === "contents" ? "visible" : style.overflowY;
      const scrolls = (overflow === "auto" || overflow === "scroll" || name === "select") && element.scrollHeight > element.clientHeight + 4;
      if (overflow !== "visible") {
        if (!isShown) return [];
        const isWide = element.scrollWidth > element.clientWidth && style.overflowX !== "hidden";
        here.clip = Object.assign([box[0], box[1], isWide ? box[0] + element.scrollWidth : box[2], box[3]], { spills: position === "static" });
      }
      const isPointer = style.cursor === "pointer";
      here.isPointer = isPointer;
      const role = element.getAttribute("role");
      const isList = ["tbody", "ul", "ol", "select"].includes(name) || role === "list" || role === "listbox" || role === "rowgroup";
      const isLong = isList && element.childElementCount > LONG_LIST;
      const isPicture = name === "img" || name === "svg" || name === "canvas" || name === "video" || (closedRoots.has(element) && !element.childElementCount);
      const { nodes, text } = isPicture ? { nodes: [], text: "" } : this.contents(element, here, isList, isLong && !scrolls);
      const own = isShown ? tidy(text) : "";
      const mayBePressed = isShown && name !== "label" && name !== "canvas" && element !== document.body;
      const invites = mayBePressed && ((isPointer && !at.isPointer) || element.onclick);
      if (mayBePressed && (invites || (listening.has(element) && rect.height < 120)) && !nodes.some(holdsControl)) {
        return [this.control(element, box, { role: "group" }, here, [])];
      }
      if (isPicture) {
        const isBlind = name === "canvas" || closedRoots.has(element);
        const values = isBlind ? { role: "group", class: `${name} Canvas` } : { role: "image", description: tidy(element.getAttribute("alt")) };
        return isShown && (isBlind || values.description) ? [this.node(element, box, { id: idOf(element), ...values })] : [];
      }
      if (own && !this.heading && (name === "h1" || (at.isInDialog && /^h\d$/.test(name)))) this.heading = own;
      const isDialog = isShown && (name === "dialog" || role === "dialog" || role === "alertdialog") && (element.matches(":modal") || element.ariaModal === "true");
      if (isDialog) this.dialog = element;
      const isBusy = isShown && (element.ariaBusy === "true" || (name === "progress" && element.position < 0) || (role === "progressbar" && element.ariaValueNow === null));
      const id = idOf(element);
      if (own) {
        const said = this.node(element, box, { role: role === "alert" ? "notice" : "text", text: own, id: nodes.length ? "" : id });
        said.isInline = display === "inline" && !id && !nodes.length && name !== "label";
        nodes.unshift(said);
        if (nodes.length === 1 && !scrolls) return nodes;
      }
      if (isBusy) nodes.push(this.node(element, box, { role: "spinner" }));
      // A card with buttons of its own. A mere listener is more often there for their sake.
      const isCard = invites && !scrolls && !isList && rect.height < innerHeight / 2 && nodes.some(hasOwnWords);
      if (isCard) return [this.control(element, box, { role: "group", text: "" }, here, nodes)];
      if (!nodes.length || (nodes.length === 1 && !(isList || scrolls || id || at.isRow)) || at.depth > MOST_LEVELS) return nodes;
      return [this.node(element, scrolls ? box : around(nodes), {
        role: isList ? "list" : scrolls ? "scroll" : "group", id, scrollable: scrolls || isLong, layer: here.layer, children: nodes,
      })];
    }

    contents(element, here, isList, isWindowed) {
      const nodes = [];
      let text = "";
      let count = 0;
      const isClosed = element.localName === "details" && !element.open;
      const isRow = element.localName === "tr";
      const inherited = { ...here, isRow: isList };
      const children = childrenOf(element);
      for (let i = 0, total = children.length; i < total; i++) { // A NodeList's iterator is slow.
        const child = children[i];
        const type = child.nodeType;
        if (type === TEXT_NODE) {
          if (!isClosed && text.length < LONGEST_TEXT * 4) text += child.data;
        } else if (type === ELEMENT_NODE && (!isClosed || child.localName === "summary")) {
          count += 1;
          if (isWindowed && count > 3 && isFarFromSight(child)) continue;
          const found = this.visit(child, isRow ? { ...inherited, column: count } : inherited);
          if (found.length === 1 && found[0].isInline) text += child.textContent.replace(/\S(.*\S)?/s, () => found[0].text);
          else {
            nodes.push(...found);
            text += " ";
          }
        }
      }
      return { nodes, text };
    }

    control(element, box, values, here, inner) {
      if (values.text === undefined) {
        inner ??= element.childElementCount ? this.contents(element, { ...here, isPointer: true }).nodes.filter(holdsControl) : [];
        values.text = tidy(element.innerText || (element.childElementCount || element.shadowRoot ? "" : element.textContent));
        const isIcon = !WORD.test(values.text);
        const icon = isIcon ? element.querySelector("img[alt], svg title, [title]") : null;
        values.description = captionOf(element) || tidy(icon?.alt || icon?.getAttribute("title") || icon?.textContent || (isIcon ? element.getAttribute("title") : ""));
      }
      if (values.role === "button" || values.role === "group") values.markup = markupOf(element, inner?.length || WORD.test(values.text));
      if (values.shows) inner = [{ ref: -1, class: "option", role: "text", box, text: tidy(values.shows) }];
      const node = this.node(element, box, {
        id: idOf(element), clickable: true, layer: here.layer, children: inner,
        selected: element.ariaSelected === "true", ...values,
      });
      if (values.role === "field" && !element.closest("nav, aside, header, footer, tbody, ul, ol")) this.fields.push(node.id);
      if (element.form && ["submit", "image"].includes(element.type)) {
        node.submits = true;
        node.link = element.getAttribute("formaction") || element.form.getAttribute("action") || "";
      }
      node.disabled ||= element.matches(":disabled") || element.ariaDisabled === "true";
      // The links in one column of a table do the same, and those in another do something else.
      if (here.column > 1 && values.role !== "field") node.class += ` in column ${here.column}`;
      return node;
    }

    frameAt(element, rect, here) {
      return [Math.round(rect.left + here.x + element.clientLeft), Math.round(rect.top + here.y + element.clientTop)];
    }
  }

  const holdsControl = (node) => node.clickable || node.frame || node.children?.some(holdsControl);
  const hasOwnWords = (node) => !node.clickable && (node.text || node.description || node.children?.some(hasOwnWords));

  function isFarFromSight(row) {
    const rect = row.getBoundingClientRect();
    return rect.bottom < 0 || rect.top > innerHeight;
  }

  function clipped(box, clip) {
    const [left, top, right, bottom] = box.map(Math.round);
    if (!clip) return [left, top, right, bottom];
    return [Math.max(left, clip[0]), Math.max(top, clip[1]), Math.min(right, clip[2]), Math.min(bottom, clip[3])];
  }

  function around(nodes) {
    return [Math.min, Math.min, Math.max, Math.max].map((pick, side) => nodes.reduce((best, node) => pick(best, node.box[side]), nodes[0].box[side]));
  }

  // A dialog with no markup: something fixed in the middle, over a backdrop that fills the viewport.
  function coveringPanel() {
    const fixedAt = (x, y) => {
      let outermost = null;
      for (let part = document.elementFromPoint(x, y); part; part = parentOf(part)) {
        if (getComputedStyle(part).position === "fixed") outermost = part;
      }
      return outermost;
    };
    const [corner, middle] = [fixedAt(2, 2), fixedAt(innerWidth / 2, innerHeight / 2)];
    const rect = corner?.getBoundingClientRect();
    if (!middle || !rect || rect.width * rect.height < 0.9 * innerWidth * innerHeight) return null;
    const isOverAPage = [...document.querySelectorAll("a, button, input")].some((each) => !middle.contains(each) && !corner.contains(each) && isDrawn(each));
    return isOverAPage ? middle : null;
  }

  // Whether the address names a part of this page, as opposed to one view among several.
  function isAtAnchor() {
    const name = location.hash.slice(1);
    if (!name || name === "top") return true;
    const target = document.querySelector(":target") || document.getElementById(name);
    const isOtherView = (part) => part.id && part.localName === target.localName && !isDrawn(part);
    return Boolean(target) && !(isDrawn(target) && [...target.parentElement?.children || []].some(isOtherView));
  }

  let latest = new Scrape();
  let kind = null; // Sites name the kind of page in the body's first class.

  function read(isTop) {
    const start = { x: isTop ? scrollX : 0, y: isTop ? scrollY : 0, layer: 0, depth: 0, clip: isTop ? null : [0, 0, innerWidth, innerHeight] };
    const root = document.documentElement;
    const body = document.body || root;
    let scrape = new Scrape();
    let nodes = body ? scrape.visit(body, start) : [];
    const dialog = scrape.dialog || (isTop && body && coveringPanel());
    if (dialog) {
      scrape = new Scrape();
      nodes = scrape.visit(dialog, { ...start, isInDialog: true });
    }
    if (document.readyState !== "loading") kind ??= body?.classList[0] || "";
    const tree = {
      url: location.href, isAtAnchor: isAtAnchor(), title: tidy(document.title), heading: scrape.heading, fields: scrape.fields, kind, nodes,
      size: [Math.max(root?.scrollWidth || 0, innerWidth), Math.max(root?.scrollHeight || 0, innerHeight)],
      dialog: dialog && nodes.length ? around(nodes) : null,
      scrolls: !isTop && root.scrollHeight > innerHeight + 4,
      busy: document.readyState !== "complete" || timers.size > 0,
    };
    return { scrape, tree };
  }

  // ---- Operating

  function press(element) {
    const { x, y, width, height } = element.getBoundingClientRect();
    const event = { bubbles: true, cancelable: true, composed: true, view: window, clientX: x + width / 2, clientY: y + height / 2, isPrimary: true, pointerType: "mouse", detail: 1 };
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

  function focused() {
    let element = document.activeElement;
    while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
    return element;
  }

  Object.defineProperty(window, "__tapwalk", { value: {
    parts: { read, isField, boxesOf, valueOf, holdsSecret, parentOf, closedRoots, later }, // for record.js

    scrape(isTop) {
      const { scrape, tree } = read(isTop);
      latest = scrape;
      return JSON.stringify(tree);
    },

    element: (ref) => latest.elements[ref],

    boxes: (ref) => boxesOf(latest.elements[ref]),

    isThere: (ref) => Boolean(latest.elements[ref]?.isConnected && latest.elements[ref].getClientRects().length),

    select(css) {
      return latest.elements.flatMap((element, ref) => (element.matches(css) ? [ref] : []));
    },

    // Gives true, false if only the mouse will do, or the options of a select.
    click(ref) {
      const element = latest.elements[ref];
      if (!element?.isConnected || element.localName === "canvas" || closedRoots.has(element) || element.type === "range") return false;
      element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
      if (element.localName === "select") return [...element.options].map((option) => [tidy(option.label), !option.disabled && !option.hidden]);
      if (element.localName === "option") {
        element.selected = !(element.closest("select")?.multiple && element.selected);
        announceChange(element.closest("select") || element);
      } else press(element);
      return true;
    },

    choose(ref, index) {
      const select = latest.elements[ref];
      if (!select?.isConnected) return false;
      select.focus({ preventScroll: true });
      select.selectedIndex = index;
      announceChange(select);
      return true;
    },

    // Editors indent and close brackets for what is typed, but take what is pasted as it is.
    paste(text) {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      const target = focused();
      if (!target || (target === document.body && !target.isContentEditable)) return null;
      return !target.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true }));
    },

    // Brings a point of the page into the viewport, and gives its place there.
    reveal([x, y]) {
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
    },

    // Scrolls by most of what is in sight. Gives false if nothing of the page's own moved.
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
})();
