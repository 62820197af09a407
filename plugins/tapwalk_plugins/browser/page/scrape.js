// Turns the page into a tree of nodes, which tree.py reads.

const MOST_NODES = 5000;
const MOST_LEVELS = 120;
const MOST_DROP_ZONES = 50;
const LONG_LIST = 30; // In a longer list, only the rows near the viewport are in the tree.
const WIDEST_ICON = 44; // A word in a control this narrow is there for screen readers.
const UNSEEN = new Set(["script", "style", "noscript", "template", "head", "br", "wbr"]);
const { TEXT_NODE, ELEMENT_NODE } = Node; // A lookup on `window` is slow.

function childrenOf(element) {
  if (element.shadowRoot) return element.shadowRoot.childNodes;
  const slotted = element.localName === "slot" && element.assignedNodes({ flatten: true });
  return slotted?.length ? slotted : element.childNodes;
}

class Scrape {
  elements = [];
  dialog = null;
  heading = "";
  fields = []; // The ids of the fields outside navigation, headers, footers and lists.
  headline = { rank: Infinity, text: "" }; // The highest heading outside the site's own parts.
  selectedTabs = [];
  hasPanels = Boolean(document.querySelector("[role=tabpanel]"));
  siteParts = new Set(document.querySelectorAll(SITE_PARTS));
  hoverHosts = hoverHosts();
  dropZones = [];
  draggables = [];

  node(element, box, values) {
    return { ref: this.elements.push(element) - 1, class: element.localName, box, ...values };
  }

  // Returns the nodes for one element. `at` holds what it inherits: offsets, clip, layer and more.
  visit(element, at) {
    if (UNSEEN.has(element.localName) || this.elements.length >= MOST_NODES || at.depth > MOST_LEVELS * 4) return [];
    const style = getComputedStyle(element);
    const nodes = this.nodesOf(element, style, at);
    if (!nodes.length) return nodes;
    if (revealsOnHover(element, this.hoverHosts)) {
      const face = firstLeaf(nodes[0]);
      Object.assign(face, { hoverable: true, isInline: false });
    }
    if (dropListeners.has(element) || element.ondrop) this.dropZones.push(element);
    if (element.parentElement && isDraggable(element, style)) {
      this.draggables.push([element, Object.assign(firstLeaf(nodes[0]), { isInline: false }), at]);
    }
    return nodes;
  }

  placeDrops() {
    for (const [element, node, at] of this.draggables) node.drop ??= dropOf(element, this.dropZones.slice(0, MOST_DROP_ZONES), at);
  }

  nodesOf(element, style, at) {
    const name = element.localName;
    const display = style.display;
    if (display === "none" || element.inert || isPutAway(element, style)) return [];
    if (name === "input" && boxesOf(element)[0] !== element) return [];
    const position = style.position;
    const here = { ...at, depth: at.depth + 1 };
    if (position !== "static") {
      const floats = position === "fixed" || position === "absolute";
      here.layer = Math.max(at.layer, Math.min(Number(style.zIndex) || 0, 1e6) + floats);
      // A fixed element is placed where it would be with the page scrolled to the top.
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
    if (this.siteParts.has(element)) here.isInSitePart = true;
    const isPointer = style.cursor === "pointer";
    here.isPointer = isPointer;
    const role = element.getAttribute("role");
    if (role === "tabpanel") here.isInPanel = true;
    if (name === "main" || role === "main") here.isInMain = true;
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
    if (isShown && /^h[1-6]$/.test(name) && !at.isInSitePart) {
      const rank = name[1] - (at.isInMain ? 0.5 : 0);
      const text = rank < this.headline.rank && (own || tidy(element.innerText));
      if (text) this.headline = { rank, text };
    }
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
    // Detect a clickable card with buttons. A listener alone usually just serves those buttons.
    const isCard = invites && !scrolls && !isList && rect.height < innerHeight / 2 && nodes.some(hasOwnWords) &&
      nodes.every((node) => this.actsByItself(node));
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
      values.description = captionOf(element) || tidy(icon?.alt || icon?.getAttribute("title") || icon?.textContent || (isIcon ? tooltipOf(element) : ""));
    }
    if (values.role === "button" || values.role === "group") {
      const isWordInSight = WORD.test(values.text) && box[2] - box[0] > WIDEST_ICON;
      values.markup = markupOf(element, inner?.length || isWordInSight);
      if (element.role === "combobox" || element.ariaHasPopup === "listbox") values.markup = tidy(`${values.markup || ""} combobox`);
    }
    if (values.shows) inner = [{ ref: -1, class: "option", role: "text", box, text: tidy(values.shows), markup: element.value ? "" : "no value" }];
    const node = this.node(element, box, {
      id: idOf(element), clickable: true, layer: here.layer, children: inner,
      selected: element.ariaSelected === "true", ...values,
    });
    if (values.role === "field" && !element.closest("nav, aside, header, footer, tbody, ul, ol")) this.fields.push(idOf(element, true));
    if (node.selected && element.role === "tab") this.selectedTabs.push(element);
    if (values.role === "slider") node.drop = sliderDrop(element, box);
    if (element.role === "tab") node.region = "tab bar";
    else if (here.isInSitePart) node.region = "site";
    else if (this.hasPanels && !here.isInPanel) node.region = "around tabs";
    const entry = element.control || element; // A label stands in for an input that is not drawn.
    if ((entry.willValidate && !entry.validity.valid) || entry.ariaInvalid === "true") node.isInvalid = true;
    if (node.link && (node.link === location.href || element.closest("[aria-current=page]"))) node.isCurrent = true;
    if (entry.type === "radio") node.group = entry.name;
    // An editor or a widget that a script has built belongs to the form that it stands in.
    const form = element.form || ((values.role === "field" || values.checkable || element.role === "combobox") && element.closest("form"));
    if (form) node.form = Array.prototype.indexOf.call(document.forms, form) + 1;
    if (element.form && ["submit", "image"].includes(element.type)) {
      node.submits = true;
      node.link = element.getAttribute("formaction") || element.form.getAttribute("action") || "";
    }
    node.disabled ||= element.matches(":disabled") || element.ariaDisabled === "true";
    // Add the column, because links in one table column do the same thing and other columns differ.
    if (here.column > 1 && values.role !== "field") node.class += ` in column ${here.column}`;
    return node;
  }

  // Returns false for a button with no handler, which only triggers and labels the card around it.
  actsByItself(node) {
    if (!node.clickable) return !node.children || node.children.every((child) => this.actsByItself(child));
    const element = this.elements[node.ref];
    const isBare = (node.role === "button" || node.role === "group") && !node.link && !node.submits;
    return !isBare || element.onclick || listening.has(element) || element.matches("select, summary, [data-bs-toggle], [data-toggle]");
  }

  frameAt(element, rect, here) {
    return [Math.round(rect.left + here.x + element.clientLeft), Math.round(rect.top + here.y + element.clientTop)];
  }
}

const firstLeaf = (node) => (node.clickable || !node.children?.length ? node : firstLeaf(node.children[0]));
const holdsControl = (node) => node.clickable || node.frame || node.children?.some(holdsControl);
const hasOwnWords = (node) => !node.clickable && (node.text || node.description || node.children?.some(hasOwnWords));

// Detects a closed dialog or menu that fades in. Row buttons that appear on hover do not count.
function isPutAway(element, style) {
  return style.opacity === "0" && style.pointerEvents === "none" && (style.position === "fixed" || element.offsetHeight >= 100);
}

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

// Finds a dialog with no dialog markup: a fixed, centred element over a full-viewport backdrop.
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

// Returns true if the URL's fragment is an anchor in this page, and false if it selects a view.
function isAtAnchor() {
  const name = location.hash.slice(1);
  if (!name || name === "top") return true;
  const target = document.querySelector(":target") || document.getElementById(name);
  if (!target) return !(hasRouter || window.onhashchange || window.onpopstate);
  const isOtherView = (part) => part.id && part.localName === target.localName && !isDrawn(part) &&
    getComputedStyle(part).position !== "fixed" && document.querySelector(`a[href="#${CSS.escape(part.id)}"]`);
  return !(isDrawn(target) && [...target.parentElement?.children || []].some(isOtherView));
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
  scrape.placeDrops();
  if (document.readyState !== "loading") kind ??= body?.classList[0] || "";
  const tree = {
    url: location.href, isAtAnchor: isAtAnchor(), title: tidy(document.title), heading: scrape.heading, fields: scrape.fields, kind, nodes,
    size: [Math.max(root?.scrollWidth || 0, innerWidth), Math.max(root?.scrollHeight || 0, innerHeight)],
    dialog: dialog && nodes.length ? around(nodes) : null,
    marks: marksOf(scrape, nodes.length ? dialog : null),
    sources: sourceOrigins(),
    hasOpener: Boolean(window.opener),
    scrolls: !isTop && root.scrollHeight > innerHeight + 4,
    busy: document.readyState !== "complete" || timers.size > 0,
  };
  return { scrape, tree };
}
