// Buttons, forms, dialogs and menus. The server checks every value, and says what is wrong where.
//   data-post     where a button or a form sends      data-dialog   where a dialog's content is
//   data-send     values that go along, from the element and from all around it
const dialog = document.querySelector("#dialog");
let opener = null;

function sentWith(element) {
  return element ? { ...sentWith(element.parentElement), ...JSON.parse(element.dataset.send ?? "{}") } : {};
}

function typedIn(form) {
  const valueOf = (control) => {
    if (control.type === "checkbox") return String(control.checked);
    return control.validity.badInput ? "not a number" : control.value;
  };
  return Object.fromEntries([...form.querySelectorAll("[name]")].map((control) => [control.name, valueOf(control)]));
}

function toast(text, isBad = false) {
  const element = document.querySelector("#toast");
  clearTimeout(element.timer);
  element.textContent = text;
  element.className = isBad ? "bad" : "";
  element.timer = setTimeout(() => (element.textContent = ""), isBad ? 10000 : 2000);
}

function explain(form, { error = "", fields = {} }) {
  const places = [...form.querySelectorAll("[data-fault]")];
  for (const place of places) place.textContent = "";
  for (const control of form.querySelectorAll("[aria-invalid]")) control.removeAttribute("aria-invalid");
  let first = null;
  for (const [name, message] of Object.entries(fields)) {
    const control = form.elements.namedItem(name);
    if (!control || control.closest("[hidden]")) continue;
    places.find((place) => place.dataset.fault === name).textContent = message;
    control.setAttribute("aria-invalid", "true");
    control.closest("details")?.setAttribute("open", "");
    first ??= control;
  }
  if (!first) places.at(-1).textContent = error;
  first?.focus();
  form.classList.toggle("refused", Boolean(error));
  form.dispatchEvent(new CustomEvent("explained", { bubbles: true, detail: error }));
}

async function ask(address, options) {
  try {
    const response = await fetch(address, options);
    const text = await response.text();
    return response.ok ? { text } : { ...refusalIn(text), isConflict: response.status === 409 };
  } catch {
    return { error: NO_ANSWER };
  }
}

// `body` is called when its turn has come. Resolves to whether the change was made.
function post(address, body, form) {
  const typed = form && JSON.stringify(typedIn(form));
  return inTurn(async () => {
    const answer = await ask(address, { method: "POST", body: body() });
    const { go, said } = answer.error ? {} : JSON.parse(answer.text);
    // After a conflict it may be sent again over the new file, unless it holds the whole file.
    if (form && (!answer.error || (answer.isConflict && !form.hasAttribute("data-holds")))) form.isBeingTypedIn = false;
    if (go) return location.assign(go);
    shownTag = "";
    justSent = answer.error ? null : form;
    await refresh();
    justSent = null;
    if (form?.isConnected) explain(form, answer);
    if (said || (answer.error && !form?.isConnected)) toast(said ?? answer.error, Boolean(answer.error));
    // A list that acts at once says how things are, so it does not keep a choice that was refused.
    if (answer.error && form?.matches("[data-at-once]:has(select)")) form.reset();
    if (answer.error) return false;
    if (dialog.contains(form)) dialog.close();
    else if (form && JSON.stringify(typedIn(form)) === typed) form.reset();
    else if (form?.querySelector("input[name]:focus")) form.isBeingTypedIn = true;
    return true;
  });
}

async function submit(form, address = form.dataset.post) {
  const typed = typedIn(form);
  // Enter in a field both changes and submits it, and a button can be pressed twice.
  const sending = address + JSON.stringify(typed);
  if (form.sending === sending) return;
  form.sending = sending;
  await post(address, () => JSON.stringify({ ...sentWith(form), ...typed }), form);
  form.sending = null;
}

async function openDialog(button) {
  const address = new URL(button.dataset.dialog, location);
  for (const [name, value] of Object.entries(sentWith(button))) address.searchParams.set(name, value);
  const answer = await ask(address);
  if (answer.error) return toast(answer.error, true);
  opener = button.closest(".menu")?.querySelector("summary") ?? button;
  dialog.replaceChildren(...parse(answer.text).body.children);
  showWhatApplies(dialog);
  if (!dialog.open) dialog.showModal();
}

function showWhatApplies(within) {
  for (const field of within.querySelectorAll("[data-when]")) {
    field.hidden = field.closest("form").elements.namedItem(field.dataset.when).value !== field.dataset.is;
  }
}

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("button");
  const menu = target.closest(".menu");
  for (const other of document.querySelectorAll(".menu[open]")) if (other !== menu || button) other.open = false;
  if (!button || button.ariaDisabled === "true") return;
  menu?.querySelector("summary").focus();
  if (button.hasAttribute("data-close") && mayDiscard()) dialog.close();
  if (button.dataset.dialog) openDialog(button);
  if (button.dataset.post && !button.isBusy) {
    const values = JSON.stringify(sentWith(button));
    button.isBusy = true;
    await post(button.dataset.post, () => values);
    button.isBusy = false;
  }
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  submit(event.target, event.submitter?.getAttribute("formaction") ?? undefined);
});

document.addEventListener("input", ({ target }) => {
  // Such a form is left as it is, with its note of what it showed, until it is sent.
  if (target.matches("[data-at-once] input[name], [data-holds] *, dialog *")) target.form.isBeingTypedIn = true;
});

document.addEventListener("change", ({ target }) => {
  if (!target.form) return;
  showWhatApplies(target.form);
  if (target.dataset.upload && target.files.length) {
    const [file] = target.files;
    post(`${target.dataset.upload}&file=${encodeURIComponent(file.name)}`, () => file, target.form);
    target.value = ""; // so that the same file can be chosen again
  } else if (target.form.hasAttribute("data-at-once")) {
    submit(target.form);
  }
});

document.addEventListener("keydown", (event) => {
  const menu = event.target.closest(".menu");
  if (!menu || event.altKey) return;
  if (event.key === "Escape") {
    menu.open = false;
    menu.querySelector("summary").focus();
  } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    event.preventDefault();
    menu.open = true;
    const items = [...menu.querySelectorAll("button:enabled")];
    const at = items.indexOf(event.target);
    items.at(event.key === "ArrowDown" ? (at + 1) % items.length : Math.max(at, 0) - 1).focus();
  }
});

document.addEventListener("focusin", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) if (!menu.contains(target)) menu.open = false;
});

document.addEventListener("focusout", ({ target }) => {
  if (!target.matches("[data-at-once] input[name]") || target.value !== target.defaultValue) return;
  // What was typed has been taken back, and no change will come to say so.
  if (target.validity.badInput || target.form.sending) return;
  target.form.isBeingTypedIn = false;
  target.form.reset();
  explain(target.form, {});
});

// A whole file may have been typed.
const mayDiscard = () => !dialog.querySelector("[data-holds]")?.isBeingTypedIn || confirm("Discard your changes?");

dialog.addEventListener("cancel", (event) => {
  if (!mayDiscard()) event.preventDefault();
});

dialog.addEventListener("close", () => {
  if (dialog.open) return; // The event comes late, and the next dialog is open by now.
  dialog.replaceChildren();
  if (document.activeElement === document.body) opener?.focus();
});

addEventListener("beforeunload", (event) => {
  if (document.querySelector("form[data-holds]")?.isBeingTypedIn) event.preventDefault();
});
