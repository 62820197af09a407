// Shows the parts of a report that are kept as inert text: one screen, and one page of a table.
(() => {
  const ROWS_ON_A_PAGE = 25;
  const panel = document.getElementById("screen");
  const map = panel && mountMap(document.querySelector(".map"));
  let node = null;

  function followAddress() {
    const [kind, id] = location.hash.slice(1).split("-");
    if (kind === "finding") document.getElementById(`finding-${id}`)?.setAttribute("open", "");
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
      earlier.disabled = first === 0;
      later.disabled = end === shown.length;
    }

    function filter() {
      decoder.innerHTML = texts ? "" : rows.map((row) => row.replace(/<[^>]*>|\s/g, " ").replace(/ +/g, " ")).join("\n");
      texts ??= decoder.value.toLowerCase().split("\n");
      const words = search.value.toLowerCase().split(" ");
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
    await navigator.clipboard.writeText(target.previousElementSibling.textContent);
    target.textContent = "Copied";
    setTimeout(() => { target.textContent = "Copy"; }, 1500);
  });
  panel?.addEventListener("pointerover", ({ target }) => {
    const item = target.closest("[data-item]")?.dataset.item;
    for (const part of panel.querySelectorAll("[data-item]")) part.classList.toggle("lit", part.dataset.item === item);
  });
  document.querySelectorAll(".paged").forEach(paginate);
  followAddress();
})();
