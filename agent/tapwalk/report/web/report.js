// Shows the parts of a report that are kept as inert text: one screen, and one page of a table.
(() => {
  const ROWS_ON_A_PAGE = 25;
  const panel = document.getElementById("screen");
  const map = panel && mountMap(document.querySelector(".map"));
  let node = null;
  let showRow = null;

  // A run's folder may have been moved or sent since the report was written.
  function moveCommands(within) {
    const written = document.body.dataset.folder;
    if (!written || location.protocol !== "file:") return;
    const here = decodeURIComponent(location.pathname).replace(/\/[^/]*$/, "");
    const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);
    for (const code of here === written ? [] : within.querySelectorAll(".command code")) {
      code.textContent = code.textContent.replace(/(?:'[^']*'|"'"|[^\s'])+/g, (word) => {
        const path = word.replace(/'([^']*)'|"(')"/g, "$1$2");
        return `${path}/`.startsWith(`${written}/`) ? quoted(here + path.slice(written.length)) : word;
      });
    }
  }

  function markFound() {
    const wanted = plain(map.search.value.trim());
    const lines = [...panel.querySelectorAll("li[data-item]")];
    const found = lines.filter((line) => wanted && plain(line.firstChild.textContent).includes(wanted)).map((line) => line.dataset.item);
    for (const part of panel.querySelectorAll("[data-item]")) part.classList.toggle("found", found.includes(part.dataset.item));
    scrollPictureTo(panel.querySelector("rect.found"));
  }

  function scrollPictureTo(outline) {
    const figure = outline?.closest("figure");
    if (!figure) return;
    const [box, frame] = [outline.getBoundingClientRect(), figure.getBoundingClientRect()];
    if (box.top < frame.top || box.bottom > frame.bottom) figure.scrollTop += (box.top + box.bottom - frame.top - frame.bottom) / 2;
  }

  function followAddress() {
    const [kind, id] = location.hash.slice(1).split("-");
    if (kind === "finding") document.getElementById(`finding-${id}`)?.setAttribute("open", "");
    if (kind === "row") showRow?.(location.hash.slice(1));
    if (!panel) return;
    const part = kind === "screen" && document.querySelector(`script[data-screen="${CSS.escape(id)}"]`);
    // A change of address can take the focus away before this hears of it.
    const wasInPanel = panel.contains(document.activeElement) || (kind === "map" && !panel.hidden);
    panel.hidden = !part;
    panel.innerHTML = part ? part.textContent : "";
    if (!part && wasInPanel) node.focus({ preventScroll: true });
    node = map.select(part ? id : null);
    if (!part) return;
    panel.querySelector("img").src = node.querySelector("image").dataset.source;
    panel.scrollTop = 0;
    moveCommands(panel);
    markFound();
    const isBelowTheMap = panel.offsetWidth > innerWidth * 0.8;
    (isBelowTheMap ? panel : panel.parentElement).scrollIntoView({ block: "nearest" });
    if (document.activeElement !== map.search) panel.focus({ preventScroll: true });
  }

  function paginate(card) {
    const rows = card.querySelector("script").textContent.split("</tr>").slice(0, -1);
    const [search, onlyNotable] = card.querySelectorAll("input");
    const [earlier, later] = card.querySelectorAll("[data-turn]");
    const decoder = document.createElement("textarea");
    let texts = null;
    let shown = rows;
    let first = 0;

    function show() {
      const end = Math.min(first + ROWS_ON_A_PAGE, shown.length);
      card.querySelector("tbody").innerHTML = shown.slice(first, end).join("");
      card.querySelector("output").value = shown.length ? `${first + 1}–${end} of ${shown.length.toLocaleString("en")}` : "None";
      moveCommands(card);
      earlier.disabled = first === 0;
      later.disabled = end === shown.length;
    }

    function filter() {
      decoder.innerHTML = texts ? "" : rows.map((row) => row.replace(/<[^>]*>|\s/g, " ").replace(/ +/g, " ")).join("\n");
      texts ??= plain(decoder.value).split("\n");
      const words = plain(search.value).split(" ");
      const isNotable = (row) => row.trimStart().startsWith("<tr data-notable");
      shown = rows.filter((row, index) => (!onlyNotable.checked || isNotable(row)) && words.every((word) => texts[index].includes(word)));
      first = 0;
      show();
    }

    for (const input of [search, onlyNotable]) input.addEventListener("input", filter);
    for (const button of [earlier, later]) {
      button.addEventListener("click", () => {
        first += button.dataset.turn * ROWS_ON_A_PAGE;
        show();
      });
    }
    if (card.previousElementSibling.id === "rows") {
      showRow = (id) => {
        [search.value, onlyNotable.checked, shown] = ["", false, rows];
        const place = Math.max(rows.findIndex((row) => row.slice(0, 60).includes(` id="${id}"`)), 0);
        first = place - (place % ROWS_ON_A_PAGE);
        show();
        document.getElementById(id)?.querySelector("details").setAttribute("open", "");
        document.getElementById(id)?.scrollIntoView();
      };
    }
    show();
  }

  addEventListener("hashchange", followAddress);
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && panel?.hidden === false) location.hash = "map";
  });
  addEventListener("click", async ({ target }) => {
    if (target.closest("a")?.getAttribute("href") === location.hash) followAddress();
    if (!target.matches("[data-copy]")) return;
    getSelection().selectAllChildren(target.previousElementSibling);
    // Only a secure page has a clipboard. Elsewhere the text stays selected for Control+C.
    const copying = navigator.clipboard?.writeText(target.previousElementSibling.textContent);
    target.textContent = await (copying ?? Promise.reject()).then(() => "Copied", () => "Selected");
    setTimeout(() => { target.textContent = "Copy"; }, 1500);
  });
  panel?.addEventListener("pointerover", ({ target }) => {
    const item = target.closest("[data-item]")?.dataset.item;
    for (const part of panel.querySelectorAll("[data-item]")) part.classList.toggle("lit", part.dataset.item === item);
    if (target.closest("li")) scrollPictureTo(panel.querySelector("rect.lit"));
  });
  map?.search.addEventListener("input", markFound);
  moveCommands(document);
  document.querySelectorAll(".paged").forEach(paginate);
  followAddress();
})();
