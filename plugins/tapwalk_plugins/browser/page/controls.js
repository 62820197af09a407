// Works out the role, the label and the value of a single element.

const LONGEST_TEXT = 500;
const CODE_LENGTHS = [4, 8]; // A row with more boxes is a puzzle, not a code.
const BOX_NAME = /\b(otp|code|digit|pin)\b/i;
const BOX_TYPES = new Set(["text", "tel", "number", "password"]);
const WIDEST_BOX = 80;
const BUTTONS = new Set(["button", "submit", "reset", "image", "file", "color"]);
const OWN_NAMES = ["class", "data-action"];
const ICON_NAMES = [...OWN_NAMES, "data-testid", "data-icon", "icon", "name", "src"];
const TOOLTIPS = ["title", "data-bs-title", "data-bs-original-title", "data-original-title", "data-tooltip", "data-tippy-content"];
const ROLES = {
  button: "button", link: "group", tab: "group", menuitem: "group", option: "group",
  treeitem: "group", combobox: "group", checkbox: "toggle", switch: "toggle",
  menuitemcheckbox: "toggle", radio: "choice", menuitemradio: "choice", slider: "slider",
};
const WORD = /\p{L}\p{L}|\p{Lo}/u; // Matches a word, but not a sign such as × or X.
const MADE_UP_ID = /^[:«_]r\w*[:»_]|^(ember|mui-|radix-|headlessui-|react-|ext-|yui_)|\d{4}|[0-9a-f]{8}/;

const tidy = (text) => (text || "").slice(0, LONGEST_TEXT * 4).replace(/\s+/g, " ").trim().slice(0, LONGEST_TEXT);
const parentOf = (element) => element.assignedSlot || element.parentElement || element.getRootNode().host;

// Detects a part such as `x7Kq2` or `xKqpZaB`, which is drawn anew at each load.
const isRandom = (id) => id.split(/[^a-z\d]/i).some((part) =>
  part.length >= 5 && (/\d[a-z]+\d|[a-z]\d+[a-z]{1,3}$|^\d+[a-z]{4}|^[a-z]\d+[a-z]/i.test(part) || /([a-z]{1,2}[A-Z]+){3}|^[^aeiouy]{7}/.test(part)));

// Screens' former ids were made with random ids too.
function idOf(element, withRandom) {
  const id = element.getAttribute("id");
  if (id && !MADE_UP_ID.test(id) && (withRandom || !isRandom(id))) return id;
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

// Tiny fields do not count: a code editor takes keys through one, but keeps its text elsewhere.
function isField(element, rect = element.getBoundingClientRect()) {
  if (element.isContentEditable) return !element.parentElement?.isContentEditable;
  const isInput = element.localName === "input" && !BUTTONS.has(element.type) &&
    !["checkbox", "radio", "range", "hidden"].includes(element.type);
  return (isInput || element.localName === "textarea") && rect.width > 8 && rect.height > 8 &&
    getComputedStyle(element).opacity !== "0";
}

// Returns all the boxes of a code that has one per character. Its first box represents the field.
function boxesOf(field) {
  const isBox = (input) => BOX_TYPES.has(input.type) &&
    (input.maxLength === 1 || (BOX_NAME.test(input.ariaLabel) && input.offsetWidth < WIDEST_BOX));
  if (!isBox(field)) return [field];
  const { top } = field.getBoundingClientRect();
  const isBeside = (box) => box.parentElement === field.parentElement || Math.abs(box.getBoundingClientRect().top - top) < 8;
  for (let row = field.parentElement, up = 0; row && up < 3; row = row.parentElement, up++) {
    // A code may wrap, but boxes on separate lines with their own labels are separate fields.
    const isWordless = !WORD.test(row.textContent);
    const boxes = [...row.querySelectorAll("input")].filter((box) => isBox(box) && (isWordless || isBeside(box)));
    if (boxes.length >= CODE_LENGTHS[0]) return boxes.length <= CODE_LENGTHS[1] ? boxes : [field];
  }
  return [field];
}

const valueOf = (field) => (field.isContentEditable ? field.innerText.replace(/\n$/, "") : boxesOf(field).map((box) => box.value).join(""));
const holdsSecret = (field) => field.type === "password" || field.autocomplete === "one-time-code" || boxesOf(field).length > 1;

const tooltipOf = (element) => TOOLTIPS.map((name) => element.getAttribute(name)).find(Boolean);

function demandsOf({ pattern = "", minLength = 0, min = "", max = "", step, type }) {
  // Valid steps count from the minimum, or from 0 if there is none.
  if (step > 1 && (min || type === "number")) min = max = min || String(Math.min(0, Math.floor(max / step) * step));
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
      text: password ? "•".repeat(value.length) : value, demands: element.isContentEditable ? undefined : demandsOf(element),
      hint: caption || placeholder, description: caption && placeholder,
      focused: boxesOf(element).includes(element.getRootNode().activeElement), readOnly: element.readOnly || element.ariaReadOnly === "true",
      markup: element.role === "combobox" || element.ariaAutoComplete === "list" ? "combobox" : undefined,
    };
  }
  const toggle = name === "label" && element.control && isDrawnByLabel(element.control) ? element.control : element;
  if (toggle.type === "checkbox" || toggle.type === "radio") {
    const role = toggle.type === "radio" ? "choice" : "toggle";
    return { role, class: `input.${toggle.type}`, checked: toggle.checked, text: captionOf(toggle) };
  }
  if (name === "select" && !element.multiple && element.size <= 1) {
    return { role: "group", text: "", description: captionOf(element) || idOf(element), shows: element.selectedOptions[0]?.label };
  }
  if (name === "option") return { role: "group", text: tidy(element.label), selected: element.selected };
  if (type === "range") return { role: "slider", text: element.value, description: captionOf(element) };
  if (toggle.type === "file") {
    return { role: "button", class: "input.file", text: captionOf(toggle), checked: toggle.files.length > 0 };
  }
  if (name === "input" && BUTTONS.has(type)) {
    return { role: "button", text: type !== "color" ? tidy(element.value || element.alt || type) : captionOf(element) };
  }
  if (name === "a" && element.hasAttribute("href")) return { role: "group", link: linkOf(element) };
  if (name === "button" || name === "summary") return { role: "button" };
  const role = ROLES[element.getAttribute("role")];
  if (role === "slider") return { role, text: element.ariaValueNow || "", description: captionOf(element) };
  return role && { role, checked: element.getAttribute("aria-checked") === "true" };
}

function isDrawnByLabel(input) {
  const { opacity, pointerEvents } = getComputedStyle(input);
  return !isDrawn(input) || (opacity === "0" && pointerEvents === "none");
}

function isDrawn(element) {
  const rect = element.getBoundingClientRect();
  return rect.width > 2 && rect.height > 2 && rect.right > 0;
}

// Returns the names in a control's markup. For an icon, they are the only clue to what it does.
function markupOf(element, hasWords) {
  const parts = hasWords ? [element] : [element, ...element.querySelectorAll("*")].slice(0, 8);
  const names = parts.flatMap((part) => (hasWords ? OWN_NAMES : ICON_NAMES).map((name) => part.getAttribute(name)));
  names.push(...parts.map((part) => part.localName === "use" && part.href?.baseVal));
  if (element.querySelector("#tapwalk")) names.push("#tapwalk"); // A probe typed that tag as text.
  const fields = element.type === "submit" && element.form?.elements;
  if (fields) names.push(element.name, element.value, fields.action?.value);
  const method = fields?._method?.value || element.getAttribute("data-method") || element.getAttribute("data-turbo-method");
  if (/^(delete|destroy)$/i.test(method) || element.hasAttribute("hx-delete")) names.unshift("method=delete");
  return tidy(names.filter(Boolean).join(" ")) || undefined;
}

function linkOf(anchor) {
  const written = anchor.getAttribute("href");
  const isScript = written === "" || written === "#" || /^(javascript|data):/i.test(written);
  return isScript || typeof anchor.href !== "string" ? "" : anchor.href.slice(0, 2000);
}
