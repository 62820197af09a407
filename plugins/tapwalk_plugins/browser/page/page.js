// Reads what tells one page or dialog from another, whatever is unfolded or typed on it.

const SITE_PARTS = "nav, aside, [role=navigation], [role=complementary], [role=menubar]";
const DIALOGS = "dialog, [role=dialog], [role=alertdialog]";
const ENTRIES = "textarea, select, input:not([type=hidden], [type=submit], [type=button], [type=checkbox], [type=radio])";
const BREADCRUMBS = "[aria-label*=breadcrumb i], [class*=breadcrumb i]";
const FIELDS_OF_A_SIGNATURE = 3;
const MOST_ROW_NAMES = 300;

// Returns the names of the first fields of the largest form, whether or not they are in sight.
// A field with a number in its name is one of a row that comes and goes with the data.
function formSignature(scope) {
  const byForm = new Map();
  for (const field of scope.querySelectorAll(ENTRIES)) {
    const holder = field.closest(`${SITE_PARTS}, ${DIALOGS}, header, footer${field.form ? "" : ", li, tr"}`);
    const name = field.name || field.placeholder || field.ariaLabel;
    if (!name || /\d/.test(name) || (holder && holder !== scope && scope.contains(holder))) continue;
    if (!byForm.has(field.form)) byForm.set(field.form, []);
    byForm.get(field.form).push(name);
  }
  const largest = [...byForm.values()].reduce((best, names) => (names.length > best.length ? names : best), []);
  return largest.slice(0, FIELDS_OF_A_SIGNATURE);
}

// Only one bar of tabs counts, so that independent bars add screens and do not multiply them.
function chosenTab(tabs) {
  const isFirst = (tab) => (tab.closest("[role=tablist]") || tab.parentElement).querySelector("[role=tab]") === tab;
  const chosen = tabs.findLast((tab) => !isFirst(tab));
  return chosen ? tidy(chosen.innerText) || captionOf(chosen) : "";
}

// A dialog's heading may name the row that it was opened from.
function withoutRowNames(heading, dialog) {
  const cells = [...document.querySelectorAll(":is(li, td, [role=row], [role=listitem]), :is(li, td) > *")].slice(0, MOST_ROW_NAMES);
  const names = cells.filter((cell) => !dialog.contains(cell) && !cell.closest(`${SITE_PARTS}, button, [role=menu]`))
    .map((cell) => tidy(cell.firstChild?.textContent)).filter((name) => name.length > 2 && heading.includes(name));
  return names.sort((one, other) => other.length - one.length).reduce((rest, name) => rest.replace(name, ""), heading);
}

// Returns true if a menu has an entry for this page, by its name. A trail of breadcrumbs is no menu.
function isInNavigation(heading) {
  const links = [...document.querySelectorAll(`:is(${SITE_PARTS}, header, [class*=sidebar i], [class*=menu i]) a[href]`)];
  const own = links.filter((link) => link.pathname === location.pathname && !link.hash && !link.closest(`h1, h2, ${BREADCRUMBS}`));
  return own.some((link) => `${heading} ${document.title}`.toLowerCase().includes(tidy(link.textContent).toLowerCase() || "\0"));
}

function marksOf(scrape, dialog) {
  // A page's own heading may be for screen readers only, or have scrolled out of sight.
  const isLesser = !dialog && scrape.headline.rank > 1;
  const unseen = isLesser && [...document.querySelectorAll(":is(main, [role=main]) h1")].find((each) => each.checkVisibility());
  const heading = (unseen && tidy(unseen.textContent)) || scrape.headline.text;
  return {
    heading: dialog ? withoutRowNames(heading, dialog) : heading,
    form: formSignature(dialog || document),
    tab: chosenTab(scrape.selectedTabs),
    isInNavigation: isInNavigation(heading),
    isErrorPage: performance.getEntriesByType("navigation")[0]?.responseStatus >= 400 && Boolean(heading),
    isAtPanel: document.getElementById(location.hash.slice(1))?.role === "tabpanel",
  };
}
