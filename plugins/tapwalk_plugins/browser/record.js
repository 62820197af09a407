// Reports what a person does in this frame to recorder.py. It runs after the scripts in page/.
(() => {
  const { Map, Math, Set, performance } = window; // The page may replace these.
  const { read, isField, boxesOf, valueOf, holdsSecret, parentOf, closedRoots, later } = window.__tapwalk.parts;
  const PATIENCE_MS = 500; // how long to wait for a typed value to become readable
  const MODIFIERS = ["Control", "Alt", "Meta", "Shift"];
  const CARET_KEYS = /^(Arrow|Home$|End$|Page|Delete$)/;
  const EDITING_CHORDS = /^[acvxzy]$|^Backspace$|^Delete$|^Arrow|^Home$|^End$/i;
  const SEPARATORS = [",", ";", " "];
  const SET_BY_VALUE = "select, input[type=range]"; // Only their final value is recorded.
  const SAID = ["text", "description", "hint", "title", "heading", "link"];
  const isTop = window === window.top;

  let typing = null; // the state of the field or editor that is being typed into
  let pressed = null; // the state of the page when the mouse button went down
  let enterAt = -Infinity;

  const targetOf = (event) => boxesOf(event.composedPath()[0])[0];
  const innerFocus = (element) => closedRoots.get(element)?.activeElement;
  const secretFields = new Set(); // A "Show" button makes a password field an ordinary one.
  let unrecordedTabs = 0;

  // Sends a deed to recorder.py. Passwords are masked, as the page may show one in any text.
  function tell(deed) {
    const secrets = [...secretFields].map(valueOf).filter((value) => value?.length >= 4);
    const masked = (key, value) => (typeof value === "string" && SAID.includes(key)
      ? secrets.reduce((text, secret) => text.replaceAll(secret, "•••"), value) : value);
    window.__tapwalkHears(window.__tapwalk.toJson(deed, masked));
    if (deed.kind !== "key") unrecordedTabs = 0;
  }

  function isSecret(field) {
    if (holdsSecret(field) || /password|cc-(csc|number)/.test(field.autocomplete)) secretFields.add(field);
    return secretFields.has(field);
  }

  // Returns a fresh scrape of the page, and the ref of the node that represents this element.
  function witness(element) {
    const { scrape, tree } = read(isTop);
    const inTree = new Map();
    const note = (node) => { inTree.set(scrape.elements[node.ref], node); node.children?.forEach(note); };
    tree.nodes.forEach(note);
    const lineage = [];
    for (let part = element; part; part = parentOf(part)) lineage.push(part.localName === "label" && inTree.get(part.control) || inTree.get(part));
    const node = lineage.find((each) => each?.clickable) || lineage.slice(0, 2).find((each) => each?.role === "text");
    return { tree, ref: node?.ref };
  }

  function boxOf({ left, top, right, bottom }) {
    const [x, y] = isTop ? [scrollX, scrollY] : [0, 0];
    return [left + x, top + y, right + x, bottom + y].map((side) => Math.max(Math.round(side), 0));
  }

  // Returns the box of the visible editor, not that of the hidden field that takes its keys.
  function editorBox(element) {
    let part = innerFocus(element) || element;
    const isTooSmall = ({ width, height }) => width < 40 || height < 12;
    while (isTooSmall(part.getBoundingClientRect()) && parentOf(part)) part = parentOf(part);
    return boxOf(part.getBoundingClientRect());
  }

  function takesText(element) {
    const inner = innerFocus(element) || element;
    return inner.isContentEditable || inner.editContext || inner.localName === "textarea" || isField(inner);
  }

  function begin(element) {
    if (typing?.element === element) return typing;
    flush();
    const isPassword = isSecret(innerFocus(element) || element);
    typing = { element, isPassword, keys: "", isExact: true, before: witness(element), box: editorBox(element) };
    return typing;
  }

  function changed() {
    typing.isNews = true;
    clearTimeout(typing.timer);
    typing.timer = later(report, PATIENCE_MS);
  }

  // Records a separator, such as a comma, as a key press if it made a tag field empty itself.
  function reportCommand() {
    const last = typing?.last;
    if (!last || valueOf(typing.element)) return;
    const { tree, ref } = typing.before;
    typing = null;
    tell({ kind: "type", tree, ref, text: last.value });
    tell({ kind: "key", text: last.letter === " " ? "Space" : last.letter });
  }

  function report() {
    reportCommand();
    if (!typing?.isNews) return;
    const { element, isPassword, keys, isExact, before, box } = typing;
    typing.isNews = false;
    if (element.validity?.badInput) return; // such as half a date
    const value = isField(element) ? valueOf(element) : null;
    const isReadable = value !== null && before.ref !== undefined && (value !== "" || keys === "");
    // A password is never sent out of the page.
    const text = isPassword ? "" : isReadable ? value : isExact ? keys : null;
    tell({ kind: "type", tree: before.tree, secret: isPassword, text, ...(isReadable ? { ref: before.ref } : { box }) });
  }

  function flush() {
    report();
    typing = null;
  }

  const on = (name, handle) => addEventListener(name, (event) => { if (event.isTrusted) handle(event, targetOf(event)); }, true);

  on("pointerdown", (event, target) => {
    flush();
    document.querySelectorAll("input[type=password]").forEach(isSecret);
    pressed = { target, ...witness(target) };
    if (pressed.ref === undefined) tell({ kind: "look" });
  });

  on("click", (event, target) => {
    const isByKey = event.detail === 0;
    const before = isByKey ? null : pressed;
    pressed = null;
    // Skip a click that a label or Enter caused, because that cause is already recorded.
    if (isByKey ? performance.now() - enterAt < 200 : !before) return;
    if (target.closest?.(SET_BY_VALUE) || (isByKey && target.labels?.length && document.activeElement !== target)) return;
    flush();
    const { tree, ref } = before || witness(target);
    const { clientX: x, clientY: y } = event;
    tell({ kind: "tap", tree, ref, box: boxOf({ left: x, top: y, right: x + 1, bottom: y + 1 }) });
    enterAt = performance.now();
  });

  on("keydown", (event, target) => {
    if (MODIFIERS.includes(event.key) || ["Dead", "Process", "Unidentified", "CapsLock"].includes(event.key)) return;
    const isChord = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    reportCommand();
    if (takesText(target)) {
      const isMultiline = (innerFocus(target) || target).localName !== "input";
      const letter = event.key === "Enter" && isMultiline ? "\n" : [...event.key].length === 1 ? event.key : null;
      // In a single-line field, the up and down arrows move through the suggestions.
      const isChoosing = /^Arrow(Up|Down)$/.test(event.key) && ["text", "search"].includes(target.type);
      const isEditing = letter || event.key === "Backspace" || (CARET_KEYS.test(event.key) && !isChoosing);
      if (isChord ? EDITING_CHORDS.test(event.key) : isEditing) {
        edit(begin(target), event.key, isChord ? null : letter, isChord);
        return;
      }
    }
    const isForAValue = target.matches?.(SET_BY_VALUE) && event.key !== "Tab";
    const isPress = event.key === " " && target !== document.body;
    flush();
    if (isPress) enterAt = -Infinity; // so that the click which it causes is recorded
    if (event.key === "Tab" && !isChord) unrecordedTabs += event.shiftKey ? -1 : 1;
    if (isForAValue || isPress || (event.key === "Tab" && !isChord)) return;
    if (event.key === "Enter") {
      const isLink = target.closest?.("a[href], button, summary, input[type=submit]");
      if (isLink) return;
      enterAt = performance.now();
    }
    // A key goes to whatever has the focus, so first record the Tab presses that moved it.
    for (; unrecordedTabs; unrecordedTabs -= Math.sign(unrecordedTabs)) tell({ kind: "key", text: unrecordedTabs > 0 ? "Tab" : "Shift+Tab" });
    const held = MODIFIERS.filter((name) => event.getModifierState(name) && (name !== "Shift" || isChord || event.key.length > 1));
    tell({ kind: "key", text: [...held, event.key === " " ? "Space" : event.key].join("+") });
  });

  // Rebuilds the text from the keys pressed, for an editor whose text cannot be read.
  function edit(state, key, letter, isChord) {
    const wasAllSelected = state.isAllSelected;
    state.isAllSelected = isChord && key.toLowerCase() === "a";
    state.isFromKey = Boolean(letter);
    const value = state.element.localName === "input" && !state.isPassword && state.before.ref !== undefined && valueOf(state.element);
    state.last = value && SEPARATORS.includes(letter) ? { value, letter } : null;
    if (state.isAllSelected || (isChord && "cv".includes(key.toLowerCase()))) {
      state.isAllSelected ||= wasAllSelected;
      return;
    }
    if (wasAllSelected) Object.assign(state, { keys: "", isExact: true });
    if (letter) state.keys += letter;
    else if (key === "Backspace" && !isChord) state.keys = [...state.keys].slice(0, -1).join("");
    else if (!(wasAllSelected && key === "Delete")) state.isExact = false;
    if (letter || !CARET_KEYS.test(key) || key === "Delete") changed();
  }

  function inserted(target, text) {
    const state = begin(target);
    if (state.isAllSelected) Object.assign(state, { keys: "", isExact: true, isAllSelected: false });
    state.keys += text;
    changed();
  }

  on("paste", (event, target) => takesText(target) && inserted(target, event.clipboardData.getData("text/plain")));
  on("beforeinput", (event, target) => takesText(target) && begin(target));
  on("compositionend", (event, target) => takesText(target) && inserted(target, event.data));

  addEventListener("input", (event) => {
    const target = targetOf(event);
    if (target.localName === "select") {
      chosen(target);
    } else if (event.isTrusted && takesText(target)) {
      const state = begin(target);
      if (event.inputType === "insertText" && !state.isFromKey) inserted(target, event.data || "");
      state.isFromKey = false;
      changed();
    }
  }, true);

  function chosen(select) {
    flush();
    const isList = select.multiple || select.size > 1;
    const option = select.selectedOptions[select.selectedOptions.length - 1];
    if (option) tell(isList ? { kind: "tap", ...witness(option) } : { kind: "choose", text: option.label.trim(), ...witness(select) });
  }

  // A slider that handles its own keys fires no change event, so keyup is watched too.
  const slid = (event, target) => target.type === "range" && tell({ kind: "type", text: target.value, ...witness(target) });
  on("change", slid);
  on("keyup", (event, target) => CARET_KEYS.test(event.key) && slid(event, target));

  on("pagehide", flush);
  on("beforeunload", flush);
  window.__tapwalk.parts.flush = flush;
})();
