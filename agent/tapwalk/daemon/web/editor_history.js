// Undo and Redo act on the changes that this tab has made. The History menu has those of all tabs.

// The name is stored only between two loads, so a duplicated tab does not inherit it.
const tab = sessionStorage.getItem("tab") ?? crypto.randomUUID();
addEventListener("pageshow", () => sessionStorage.removeItem("tab"));
addEventListener("pagehide", () => sessionStorage.setItem("tab", tab));
document.body.dataset.send = JSON.stringify({ tab });

function showOwnChanges() {
  const own = [...main.querySelectorAll("#history button")].filter((entry) => entry.dataset.tab === tab);
  for (const button of main.querySelectorAll("#undo, #redo")) {
    const entry = own.find((each) => each.dataset.reverses === button.id);
    button.textContent = entry?.textContent ?? (button.id === "undo" ? "Undo" : "Redo");
    button.title = entry?.textContent ?? "";
    button.dataset.send = entry?.dataset.send ?? '{"change": ""}';
    button.ariaDisabled = String(!entry); // A button that is really disabled would lose the focus.
  }
}
main.addEventListener("refreshed", showOwnChanges);
showOwnChanges();

document.addEventListener("keydown", (event) => {
  const isChord = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z";
  if (!isChord || dialog.open || event.target.matches("input, textarea")) return;
  event.preventDefault();
  main.querySelector(event.shiftKey ? "#redo" : "#undo")?.click();
});
