// Returns a text as searches compare it: in lower case, and without accents.
function plain(text) {
  const STROKED = { ø: "o", ł: "l", đ: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe", "’": "'" };
  return text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "").replace(/[øłđıßæœ’]/g, (letter) => STROKED[letter]);
}

// Makes the map of map.html one that can be panned, zoomed, searched and walked by keyboard.
function mountMap(element, previous) {
  const SMALLEST_READABLE = 0.7;
  const MOST_PICTURES = 300; // With more in sight, each is a few pixels, and not worth loading.
  const CAPTION = 34;
  const svg = element.querySelector("svg");
  const world = svg.querySelector(".world");
  const search = element.querySelector("input");
  const [width, height] = [Number(svg.dataset.width), Number(svg.dataset.height)];
  const isSideways = "sideways" in svg.dataset;
  const nodes = new Map([...svg.querySelectorAll(".node")].map((link) => {
    const [x, y] = link.getAttribute("transform").match(/\d+/g).map(Number);
    const { screen, parent, targets, words } = link.dataset;
    const name = plain(link.querySelector("title").textContent);
    return [screen, { id: screen, link, x, y, parent, targets: targets.split(" "), name, words: plain(words) }];
  }));
  const all = [...nodes.values()];
  const view = { x: 0, y: 0, scale: 1, isMoved: false };
  let found = [];

  function draw() {
    world.setAttribute("transform", `translate(${view.x} ${view.y}) scale(${view.scale})`);
    const frame = svg.getBoundingClientRect();
    const near = all.filter((node) => isInSight(node, frame, 200));
    for (const node of near.length > MOST_PICTURES && view.scale < SMALLEST_READABLE / 2 ? [] : near) {
      if (node.isLoaded) continue;
      const image = node.link.querySelector("image");
      image.setAttribute("href", image.dataset.source);
      node.isLoaded = true;
    }
  }

  function isInSight(node, frame, margin) {
    const [x, y] = [view.x + node.x * view.scale, view.y + node.y * view.scale];
    return x >= -margin && x + width * view.scale <= frame.width + margin &&
      y >= -margin && y + (height + CAPTION) * view.scale <= frame.height + margin;
  }

  function fit(smallest) {
    if (!all.length) return;
    const frame = svg.getBoundingClientRect();
    const right = all.reduce((most, node) => Math.max(most, node.x), 0) + width;
    const bottom = all.reduce((most, node) => Math.max(most, node.y), 0) + height + CAPTION;
    const whole = Math.min((frame.width - 32) / right, (frame.height - 24) / bottom, 1.3);
    view.scale = whole > smallest * 0.8 ? Math.max(whole, 0.002) : smallest;
    // In the middle if it fits, and else with the start screen in sight.
    const offset = (room, size, start) => {
      const spare = room - size * view.scale;
      return spare >= 0 ? spare / 2 : Math.min(16, Math.max(room / 2 - start * view.scale, spare - 16));
    };
    view.x = offset(frame.width, right, all[0].x + width / 2);
    view.y = offset(frame.height, bottom, all[0].y + height / 2);
    draw();
  }

  function zoom(factor, x = svg.getBoundingClientRect().width / 2, y = svg.getBoundingClientRect().height / 2) {
    const by = Math.min(Math.max(view.scale * factor, 0.002), 6) / view.scale;
    Object.assign(view, { x: x - (x - view.x) * by, y: y - (y - view.y) * by, scale: view.scale * by, isMoved: true });
    draw();
  }

  function pan(across, down) {
    Object.assign(view, { x: view.x + across, y: view.y + down, isMoved: true });
    draw();
  }

  function reveal(node) {
    const frame = svg.getBoundingClientRect();
    if (view.scale >= SMALLEST_READABLE / 2 && isInSight(node, frame, 0)) return;
    view.scale = Math.max(view.scale, SMALLEST_READABLE);
    pan(frame.width / 2 - (node.x + width / 2) * view.scale - view.x, frame.height / 2 - (node.y + height / 2) * view.scale - view.y);
  }

  function edge(from, to, kind) {
    const axis = isSideways ? "x" : "y";
    const onward = Math.sign(to[axis] - from[axis]);
    // The middle of a node's near side (-1) or far side (1), and a point further out from there.
    const side = ({ x, y }, which, out) => (isSideways
      ? [x + (which > 0 ? width : 0) + which * out, y + height / 2]
      : [x + width / 2, y + (which > 0 ? height + CAPTION : 0) + which * out]);
    const [leaves, enters] = [onward || -1, -onward || -1];
    const path = document.createElementNS(svg.namespaceURI, "path");
    path.setAttribute("d", `M${side(from, leaves, 0)} C${side(from, leaves, 40)} ${side(to, enters, 40)} ${side(to, enters, 0)}`);
    path.classList.add(kind);
    return path;
  }

  function select(id) {
    const chosen = nodes.get(id);
    for (const node of all) node.link.classList.toggle("selected", node === chosen);
    const outward = chosen ? all.filter((node) => chosen.targets.includes(node.id)) : [];
    const inward = chosen ? all.filter((node) => node.targets.includes(id)) : [];
    world.querySelector(".others").replaceChildren(
      ...inward.map((node) => edge(node, chosen, "inward")),
      ...outward.map((node) => edge(chosen, node, "outward")),
    );
    if (!view.isMoved) fit(SMALLEST_READABLE);
    if (chosen) reveal(chosen);
    return chosen?.link;
  }

  function find() {
    const wanted = plain(search.value.trim());
    const named = all.filter((node) => node.name.includes(wanted));
    found = wanted ? [...new Set([...named, ...all.filter((node) => node.words.includes(wanted))])] : [];
    for (const node of all) node.link.classList.remove("found");
    for (const node of found) node.link.classList.add("found");
    svg.classList.toggle("searching", Boolean(wanted));
    element.querySelector("output").value = wanted && `${found.length || "None"} found${found.length ? "; Enter opens the next" : ""}`;
  }

  search.addEventListener("input", () => {
    find();
    if (found.length) reveal(found[0]);
  });
  search.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !found.length) return;
    location.hash = `screen-${found[0].id}`;
    found.push(found.shift());
  });
  for (const button of element.querySelectorAll("[data-zoom]")) {
    button.addEventListener("click", () => (Number(button.dataset.zoom) ? zoom(Number(button.dataset.zoom)) : fit(0)));
  }

  // A plain wheel goes on scrolling the page. A pinch on a trackpad comes as one with Control held.
  svg.addEventListener("wheel", (event) => {
    const frame = svg.getBoundingClientRect();
    if (event.ctrlKey || event.metaKey) zoom(Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 150), event.clientX - frame.left, event.clientY - frame.top);
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan(-event.deltaX, 0);
    else return;
    event.preventDefault();
  }, { passive: false });

  let last = null;
  svg.addEventListener("pointerdown", (event) => { last = event; });
  svg.addEventListener("dragstart", (event) => event.preventDefault());
  svg.addEventListener("pointermove", (event) => {
    if (!last || !event.buttons) return;
    const [across, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    if (!svg.hasPointerCapture(event.pointerId) && Math.hypot(across, down) < 5) return;
    svg.setPointerCapture(event.pointerId); // which also keeps the drag from ending in a click on a node
    pan(across, down);
    last = event;
  });

  svg.addEventListener("keydown", (event) => {
    const node = nodes.get(event.target.dataset.screen);
    if (!node || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "+" || event.key === "-") zoom(event.key === "+" ? 1.33 : 0.75);
    const [up, down, back, on] = isSideways ? ["Left", "Right", "Up", "Down"] : ["Up", "Down", "Left", "Right"];
    const next = {
      [`Arrow${up}`]: nodes.get(node.parent),
      [`Arrow${down}`]: all.find((other) => other.parent === node.id),
      [`Arrow${back}`]: all[all.indexOf(node) - 1],
      [`Arrow${on}`]: all[all.indexOf(node) + 1],
    };
    if (!(event.key in next)) return;
    event.preventDefault();
    next[event.key]?.link.focus({ preventScroll: true });
  });
  for (const node of all) {
    node.link.onfocus = () => {
      for (const other of all) other.link.setAttribute("tabindex", other === node ? 0 : -1);
      if (node.link.matches(":focus-visible")) reveal(node);
    };
  }

  if (previous?.view.isMoved) Object.assign(view, previous.view);
  search.value = previous?.search.value ?? "";
  find();
  new ResizeObserver(() => (view.isMoved ? draw() : fit(SMALLEST_READABLE))).observe(svg);
  return { select, view, search };
}
