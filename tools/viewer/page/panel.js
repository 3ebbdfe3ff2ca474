// The heading, which says what went wrong, and the panel: what one step did, and the state it left.
/* global countBefore */
/* exported describeFailure, describeStep, htmlElement */

const MOST_OWNERS = 50;

/**
 * Text only ever enters the page through `append`, which cannot make markup of it.
 * @param {string} name
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
function htmlElement(name, ...children) {
  const element = document.createElement(name);
  element.append(...children);
  return element;
}

/**
 * @param {number} row
 * @param {string} [text]
 * @returns {HTMLElement}
 */
function linkTo(row, text = row > 0 ? `step ${row}` : "the start") {
  return Object.assign(htmlElement("a", text), { href: `#step-${row}` });
}

/**
 * @param {string} name
 * @param {string} value
 * @returns {HTMLElement}
 */
function tableRow(name, value) {
  return htmlElement("tr", htmlElement("td", name), htmlElement("td", value));
}

/**
 * @param {string} title
 * @param {string} container
 * @param {HTMLElement[]} items
 * @returns {HTMLElement[]} Nothing if there are no items.
 */
function section(title, container, items) {
  const list = htmlElement(container);
  for (const item of items) list.append(item);
  return items.length > 0 ? [htmlElement("h2", title), list] : [];
}

/**
 * @param {Fact} fact
 * @returns {HTMLElement}
 */
function describeFact({ kind, text, row, toldAt }) {
  const item = htmlElement("li", htmlElement("b", kind), ` ${text}: `, linkTo(row));
  if (toldAt !== row) item.append(", as ", linkTo(toldAt), " shows");
  item.dataset.kind = kind;
  return item;
}

/**
 * @param {Timeline} timeline
 * @returns {HTMLElement[]}
 */
function describeFailure({ facts, known, plan }) {
  const parts = known === null ? [] : [htmlElement("p", htmlElement("b", "Known: "), known)];
  if (facts.length > 0) parts.push(htmlElement("ul", ...facts.map(describeFact)));
  if (plan === "") return parts;
  const details = htmlElement("details", htmlElement("summary", "Plan"), htmlElement("pre", plan));
  return [...parts, Object.assign(details, { id: "plan", open: true })];
}

/**
 * @param {Field} field
 * @param {number} number
 * @returns {[text: string, changed: boolean] | null} Null if there is no such field at that step.
 */
function valueAt({ history }, number) {
  const last = countBefore(history, ([row]) => row > number) - 1;
  if (last < 0 || history[last][3] === null) return null;
  let first = last;
  while (history[first][1] > 0 || history[first][2] > 0) first--;
  const text = history
    .slice(first, last + 1)
    .reduce((old, [, start, end, middle]) => old.slice(0, start) + middle + old.slice(old.length - end), "");
  return [text, history[last][0] === number && history[last][4]];
}

/**
 * A table for each actor, the step's own first.
 * @param {Timeline} timeline
 * @param {number} number
 * @returns {HTMLElement[]}
 */
function describeState(timeline, number) {
  /** @type {Map<string, HTMLElement[]>} */
  const owners = new Map(timeline.rows[number].lanes.map((lane) => [timeline.lanes[lane].name, []]));
  for (const field of timeline.fields) {
    const value = owners.has(field.owner) || owners.size < MOST_OWNERS ? valueAt(field, number) : null;
    if (value === null) continue;
    const row = tableRow(field.name, value[0]);
    row.classList.toggle("changed", value[1]);
    if (!owners.has(field.owner)) owners.set(field.owner, []);
    owners.get(field.owner)?.push(row);
  }
  return [...owners].flatMap(([owner, rows]) => section(owner === "" ? "State" : `State of ${owner}`, "table", rows));
}

/**
 * @param {Timeline} timeline
 * @param {number} number
 * @returns {HTMLElement[]}
 */
function describeChanges({ rows, steps }, number) {
  const { changes, since } = rows[number];
  if (number > steps) return [];
  if (changes === null) return [htmlElement("p", "The state was not kept at this step; below is the last that was.")];
  return section(
    since + 1 >= number ? "Changed" : `Changed by steps ${since + 1} to ${number} together`,
    "table",
    changes.map(([path, before, after]) => tableRow(path || "state", `${before || "(none)"} → ${after || "(none)"}`)),
  );
}

/**
 * @param {Timeline} timeline
 * @param {number} number
 * @returns {HTMLElement[]}
 */
function describeStep(timeline, number) {
  const { text, time, notes, matters } = timeline.rows[number];
  const title = number === 0 ? "Start" : number > timeline.steps ? "End" : `Step ${number}`;
  const parts = [htmlElement("h1", linkTo(number, title))];
  if (number > 0) parts.push(htmlElement("pre", `${time} ${text}`.trim()));
  if (!matters) parts.push(htmlElement("p", "Not among the causes of the last step."));
  if (timeline.loop !== null && number >= timeline.loop && number <= timeline.steps) {
    parts.push(htmlElement("p", "Part of the loop, which can repeat for ever."));
  }
  const facts = timeline.facts.filter(({ row, toldAt }) => row === number || toldAt === number);
  const spans = timeline.strokes.filter(([form, , first, last]) => form === "box" && first < number && number < last);
  return [
    ...parts,
    ...section("In the failure", "ul", facts.map(describeFact)),
    ...section("Log", "ul", notes.map((note) => htmlElement("li", note))),
    ...describeChanges(timeline, number),
    ...section("Under way", "ul", spans.map((span) => htmlElement("li", `${timeline.lanes[span[4]].name}: ${span[10]}`))),
    ...describeState(timeline, number),
  ];
}
