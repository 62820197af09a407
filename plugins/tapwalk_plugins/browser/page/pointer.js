// Works out which elements a mouse can hover over or drag, and where to.

const CONTROLS = "a[href], button, input, [role^=menuitem], [onclick]";
const REVEALING = ["display", "visibility", "opacity", "max-height", "left"];

let hoverRules = { sheets: 0, selector: "" };

// Returns a selector for the elements whose `:hover` lays out something in or beside them.
function hoverSelector() {
  if (hoverRules.sheets !== document.styleSheets.length) {
    const hosts = new Set();
    const read = (rules) => {
      for (const rule of rules) {
        if (rule.cssRules) read(rule.cssRules);
        if (!rule.selectorText?.includes(":hover") || !REVEALING.some((name) => rule.style.getPropertyValue(name))) continue;
        for (const [, host] of rule.selectorText.matchAll(/([^,]+):hover[^\s,]*\s[^,]/g)) {
          if (CSS.supports(`selector(${host})`)) hosts.add(host);
        }
      }
    };
    for (const sheet of document.styleSheets) {
      try { read(sheet.cssRules); } catch { /* The rules of another origin's sheet cannot be read. */ }
    }
    hoverRules = { sheets: document.styleSheets.length, selector: [...hosts].join(", ") };
  }
  return hoverRules.selector;
}

function hoverHosts() {
  const selector = hoverSelector();
  return new Set(selector ? document.querySelectorAll(selector) : []);
}

// Tooltips listen for the pointer too, so there must be a menu, or a hidden control, to bring out.
function revealsOnHover(element, hosts) {
  const listens = hoverListeners.has(element) || element.onmouseenter || element.onmouseover;
  if (!(listens || hosts.has(element)) || element.matches("h1, h2, svg, svg *") || element.offsetHeight > innerHeight / 2) return false;
  const isHidden = (control) => !isDrawn(control) || getComputedStyle(control).visibility !== "visible";
  const holdsHidden = (part) => part && [part, ...part.querySelectorAll(CONTROLS)].some((each) => each.matches(CONTROLS) && each.type !== "hidden" && isHidden(each));
  const isBare = !element.matches(CONTROLS) && !listening.has(element) && !tooltipOf(element) && element.offsetHeight < 100;
  return holdsHidden(element) || holdsHidden(element.nextElementSibling) || (listens && (isBare || Boolean(element.ariaHasPopup)));
}

const isDraggable = (element, style) => element.localName !== "a" && element.localName !== "img" &&
  (element.getAttribute("draggable") === "true" || (style.cursor === "grab" && getComputedStyle(element.parentElement).cursor !== "grab"));

// Returns [x, y, label, moves]: a drop zone that does not hold the element, or else its neighbour.
function dropOf(element, zones, at) {
  const isTwin = (other) => other?.localName === element.localName && other.className === element.className && isDrawn(other);
  const zone = zones.find((each) => !each.contains(element) && !element.contains(each) && !isTwin(each));
  const row = element.closest("li, tr") || element;
  const twin = [row.nextElementSibling, row.previousElementSibling].find((other) => other?.localName === row.localName && isDrawn(other));
  const { x, y, width, height } = (zone || twin || element).getBoundingClientRect();
  const down = zone || !twin ? 0.5 : twin === row.nextElementSibling ? 0.8 : 0.2;
  const label = zone ? tidy(`${captionOf(zone)} ${zone.innerText?.slice(0, 40)} ${zone.id} ${zone.getAttribute("class")}`) : "";
  const across = zone || twin ? width / 2 : width * 1.5;
  const hasPlace = row.matches("li, tr") || zones.some((each) => each !== element && each.contains(element));
  return [Math.round(x + across + at.x), Math.round(y + height * down + at.y), label, Boolean(zone ? hasPlace : twin)];
}

// Returns how far along its track a value is, from 0 to 1.
function shareOf(slider, value) {
  const [least, most] = [slider.min || slider.ariaValueMin || 0, slider.max || slider.ariaValueMax || 100];
  return (value - least) / (most - least);
}

// Returns how far to the right of a slider's left edge that share of its track is.
function offsetOf(slider, share) {
  const track = slider.offsetWidth < 50 ? slider.parentElement : slider; // It may be only the thumb.
  return track.getBoundingClientRect().left - slider.getBoundingClientRect().left + track.offsetWidth * share;
}

function sliderDrop(slider, box) {
  const end = shareOf(slider, slider.value ?? slider.ariaValueNow) > 0.75 ? 0.01 : 0.99;
  return [Math.round(box[0] + offsetOf(slider, end)), (box[1] + box[3]) >> 1, "", false];
}
