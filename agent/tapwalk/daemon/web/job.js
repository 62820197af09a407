// Fetches a run's map and findings when its counts have changed, and marks the screen that it is on.
let mounted = null;
let drawnStamp = null;
let markedScreen = null;
let isDrawing = false;

async function draw() {
  const watch = document.querySelector("#watch");
  if (!watch) return;
  mark(watch.dataset.screen);
  // A map that is replaced under a person's hand would drop their drag or their typing.
  if (isDrawing || watch.dataset.stamp === drawnStamp || watch.querySelector(".map:active, .map input:focus")) return;
  isDrawing = true;
  const [began, stamp] = [performance.now(), watch.dataset.stamp];
  const answer = await ask(watch.dataset.map);
  if (answer.error) {
    // Asking again would bring the same refusal, until the run has changed.
    drawnStamp = stamp;
    document.querySelector("#map > .empty")?.replaceChildren(answer.error);
  } else {
    const fresh = parse(answer.text);
    const focused = document.activeElement.dataset.screen;
    for (const id of ["findings", "map"]) {
      document.getElementById(id)?.replaceChildren(...fresh.getElementById(id).childNodes);
    }
    const map = document.querySelector(".map");
    mounted = map && mountMap(map, mounted ?? undefined);
    [drawnStamp, markedScreen] = [stamp, null];
    mark(watch.dataset.screen);
    if (focused) map?.querySelector(`[data-screen="${CSS.escape(focused)}"]`)?.focus();
  }
  // A large run is slow to read, and the reading must not take the machine from it.
  setTimeout(() => (isDrawing = false), 4 * (performance.now() - began));
}

function mark(screen) {
  if (!mounted || screen === markedScreen) return;
  markedScreen = screen;
  mounted.select(screen);
}

// The report has each screen's checklist.
addEventListener("hashchange", () => {
  const { hash, pathname } = location;
  if (!hash.startsWith("#screen-")) return;
  history.replaceState(null, "", pathname);
  location.assign(document.querySelector("#report").href + hash);
});

main.addEventListener("refreshed", draw);
setInterval(() => document.hidden || draw(), 1000);
draw();
