// Turns the reader's keys and clicks into a view, and shows it.
/* global countBefore, describeFailure, describeStep, drawWindow, fitColumns, heightOf, htmlElement, svgElement */

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {(id: string) => HTMLInputElement} */
const input = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @type {Timeline} */
const timeline = JSON.parse(byId("data").textContent ?? "");
const scroller = byId("scroller");
const laneButtons = timeline.lanes.map(({ name }) => htmlElement("button", name));

/** @type {View} */
const view = {
  selected: timeline.rows.length - 1,
  zoom: 1,
  dim: true,
  lanes: new Set(),
  shown: [],
  tops: [0],
  folds: new Map(),
  matches: new Set(),
  columns: fitColumns(timeline, scroller.clientWidth),
};

/** @returns {number} The height that the names of the lanes leave for rows. */
function windowHeight() {
  return Math.max(0, scroller.clientHeight - byId("lanes").offsetHeight);
}

/** @returns {void} */
function draw() {
  const { zoom, columns, tops } = view;
  const height = windowHeight();
  const whole = Math.max(height, tops[tops.length - 1] * zoom + 8);
  Object.assign(byId("extent").style, { width: `${columns.width * zoom}px`, height: `${whole + byId("lanes").offsetHeight}px` });

  const canvas = byId("canvas");
  canvas.style.top = `${byId("lanes").offsetHeight}px`;
  canvas.setAttribute("width", `${columns.width * zoom}`);
  canvas.setAttribute("height", `${height}`);
  canvas.setAttribute("viewBox", `0 0 ${columns.width} ${height / zoom}`);
  canvas.replaceChildren(...drawWindow(timeline, view, scroller.scrollTop / zoom, height / zoom));
}

/** @returns {number} The selected row's place among those shown, or that of the next. */
function selectedPlace() {
  return countBefore(view.shown, (row) => row >= view.selected);
}

/**
 * Selects a row, and scrolls no more than it takes to show it.
 * @param {number} row
 * @returns {void}
 */
function show(row) {
  view.selected = row;
  draw();
  const place = selectedPlace();
  const bottom = view.tops[Math.min(place + 1, view.shown.length)] * view.zoom + 8;
  scroller.scrollTop = Math.min(view.tops[place] * view.zoom, Math.max(scroller.scrollTop, bottom - windowHeight()));
  draw();
  byId("panel").replaceChildren(...describeStep(timeline, row));
}

/**
 * The same, when the reader chooses it. The address then links to it.
 * @param {number | undefined} row
 * @returns {void}
 */
function select(row) {
  if (row === undefined) return;
  show(row);
  history.replaceState(null, "", `#step-${row}`);
}

/**
 * @param {number} places
 * @returns {void}
 */
function move(places) {
  const place = selectedPlace();
  const from = view.shown[place] !== view.selected && places > 0 ? place - 1 : place;
  select(view.shown[Math.max(0, Math.min(view.shown.length - 1, from + places))]);
}

/** @returns {void} */
function layOut() {
  view.columns = fitColumns(timeline, scroller.clientWidth / view.zoom);
  view.tops = [0];
  view.shown.forEach((row, place) => view.tops.push(view.tops[place] + heightOf(timeline, view, row)));
  byId("lanes").style.paddingLeft = `${view.columns.lanes[0].start * view.zoom}px`;
  view.columns.lanes.forEach(({ start, lifeline, width }, lane) => {
    // A lane with labels has its lifeline far to the left, and its name stands over that.
    const indent = lifeline - start < width / 3 ? Math.max(0, lifeline - start - 12) : null;
    Object.assign(laneButtons[lane].style, {
      width: `${width * view.zoom}px`,
      paddingLeft: `${(indent ?? 0) * view.zoom}px`,
      textAlign: indent === null ? "center" : "left",
    });
    laneButtons[lane].setAttribute("aria-pressed", `${view.lanes.has(lane)}`);
  });
  show(view.selected);
}

/**
 * @param {number} factor
 * @returns {void}
 */
function zoom(factor) {
  view.zoom = Math.max(0.2, Math.min(2.5, view.zoom * factor));
  layOut();
}

/** @type {(text: string) => string} */
const plain = (text) => text.toLowerCase().replaceAll('"', "");

/** @returns {number} The step that the search names, as in `12`, `#12` or `step 12`, or else NaN. */
function soughtStep() {
  return Number(/^\s*(?:#|step ?)?(\d+)\s*$/i.exec(input("search").value)?.[1]);
}

/** @returns {((row: Row, number: number) => boolean) | null} Null if nothing is sought. */
function search() {
  const sought = plain(input("search").value);
  const step = soughtStep();
  if (sought === "") return null;
  return ({ text, time, notes, changes }, number) =>
    number === step ||
    time === sought ||
    time === `t=${sought}` ||
    plain([text, ...notes, ...(changes ?? []).map(([path, before, after]) => `${path}=${after}\n${before}`)].join("\n")).includes(sought);
}

/** @returns {void} */
function filter() {
  const isMatch = search();
  const onlyMatches = isMatch !== null && input("only-matches").checked;
  const folding = input("fold").checked;
  /** @type {(row: number) => boolean} */
  const mayFold = (row) => folding && timeline.rows[row].idle && !view.matches.has(row) && row !== view.selected;
  Object.assign(view, { dim: input("dim").checked, matches: new Set(), folds: new Map(), shown: [] });
  let steps = 0;
  timeline.rows.forEach((row, number) => {
    if (view.lanes.size > 0 && !row.lanes.some((lane) => view.lanes.has(lane))) return;
    if (isMatch?.(row, number)) view.matches.add(number);
    if (onlyMatches && !view.matches.has(number)) return;
    if (number > 0 && number <= timeline.steps) steps++;
    if (view.shown.at(-1) === number - 1 && mayFold(number) && mayFold(number - 1)) {
      view.folds.set(number, view.folds.get(number - 1) ?? number - 1);
      view.shown.pop();
    }
    view.shown.push(number);
  });
  byId("status").textContent =
    (steps < timeline.steps ? `${steps} of ${timeline.steps} steps` : `${steps} steps`) +
    (isMatch === null ? "" : `, ${view.matches.size} matching`);
  layOut();
}

/** @returns {void} */
function clearFilters() {
  input("search").value = "";
  view.lanes.clear();
  filter();
  scroller.focus();
}

/**
 * @param {number} lane
 * @returns {void}
 */
function toggleLane(lane) {
  if (lane < timeline.lanes.length && !view.lanes.delete(lane)) view.lanes.add(lane);
  filter();
}

/**
 * Goes to the next match, or the one before, and round at the end.
 * @param {boolean} backward
 * @returns {void}
 */
function findNext(backward) {
  const matches = backward ? [...view.matches].reverse() : [...view.matches];
  select(matches.find((row) => (backward ? row < view.selected : row > view.selected)) ?? matches[0]);
}

/** Goes to the step in the address, even if it was filtered out or folded. @returns {void} */
function followLink() {
  const row = Number(/^#(?:step-?)?(\d+)$/.exec(location.hash)?.[1]);
  if (row < timeline.rows.length) view.selected = row;
  if (view.shown[selectedPlace()] === view.selected) show(view.selected);
  else clearFilters();
}

/**
 * @param {MouseEvent} event
 * @returns {void}
 */
function click(event) {
  const y = (event.clientY - byId("canvas").getBoundingClientRect().top + scroller.scrollTop) / view.zoom;
  select(view.shown[countBefore(view.tops, (top) => top > y) - 1]);
}

/** These scroll the panel or the heading instead, while it has the focus. @type {Record<string, () => void>} */
const scrollingKeys = {
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1),
  PageDown: () => move(20),
  PageUp: () => move(-20),
  Home: () => move(-Infinity),
  End: () => move(Infinity),
};

/** @type {Record<string, () => void>} */
const keys = {
  ...scrollingKeys,
  ...Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8, 9].map((digit) => [digit, () => toggleLane(digit - 1)])),
  j: () => move(1),
  k: () => move(-1),
  "+": () => zoom(1.25),
  "=": () => zoom(1.25),
  "-": () => zoom(0.8),
  d: () => input("dim").click(),
  f: () => input("fold").click(),
  m: () => input("only-matches").click(),
  n: () => findNext(false),
  N: () => findNext(true),
  p: () => (document.activeElement === byId("panel") ? scroller : byId("panel")).focus(),
  "/": () => {
    input("search").focus();
    input("search").select();
  },
  Escape: clearFilters,
};

/**
 * @param {KeyboardEvent} event
 * @returns {void}
 */
function press(event) {
  const { key, target } = event;
  if (target === input("search") && key !== "Escape") {
    if (key !== "Enter") return;
    if (view.matches.has(soughtStep())) select(soughtStep());
    else findNext(event.shiftKey);
    scroller.focus();
    return;
  }
  const scrolls = Object.hasOwn(scrollingKeys, key) && target instanceof Element && target.closest("aside, header") !== null;
  if (scrolls || !Object.hasOwn(keys, key) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  keys[key]();
}

/** @returns {HTMLElement[]} A key to each kind of figure that the run has. */
function legend() {
  const kinds = new Map(timeline.strokes.map(([form, style]) => [`${form} ${style}`, { form, style }]));
  for (const unneeded of ["label label", "line leader", "symbol culprit"]) kinds.delete(unneeded);
  if (kinds.has("line lost")) kinds.delete("symbol lost");
  return [...kinds.values()].map(({ form, style }) => {
    const sample = svgElement("svg", { class: "figures", width: 30, height: 18 });
    sample.append(
      form === "symbol"
        ? svgElement("use", { href: `#${style}`, x: 18, y: 9 })
        : form === "line"
          ? svgElement("line", { class: style, x1: 0, y1: 9, x2: 27, y2: 9 })
          : svgElement("rect", { class: style, x: 12, y: 1, width: 12, height: 16 }),
    );
    return htmlElement("span", sample, style.replace("-", " "));
  });
}

/** @returns {void} */
function start() {
  const { title, failure, loop } = timeline;
  document.title = failure === null ? `${title} passes` : `${title} fails ${failure.property}`;
  byId("title").textContent = document.title + (loop === null ? "" : `: from step ${loop} it loops for ever`);
  byId("message").textContent = failure?.message ?? "";
  byId("facts").append(...describeFailure(timeline));
  byId("legend").append(...legend());
  byId("folding").hidden = !timeline.rows.some((row) => row.idle);
  laneButtons.forEach((button, lane) => {
    button.title = `Show only the steps of ${timeline.lanes[lane].name}`;
    button.addEventListener("click", () => toggleLane(lane));
    byId("lanes").append(button);
  });

  const buttons = { previous: "ArrowUp", next: "ArrowDown", last: "End", "zoom-in": "+", "zoom-out": "-" };
  for (const [id, key] of Object.entries(buttons)) byId(id).addEventListener("click", keys[key]);
  for (const id of ["search", "only-matches", "dim", "fold"]) byId(id).addEventListener("input", filter);
  byId("canvas").addEventListener("click", click);
  document.addEventListener("keydown", press);
  scroller.addEventListener("scroll", draw);
  window.addEventListener("hashchange", followLink);
  followLink();
  new ResizeObserver(() => requestAnimationFrame(layOut)).observe(scroller);
}

start();
