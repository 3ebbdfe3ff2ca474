// Draws the rows that are on the screen, and no others, so that a long run costs no more to show.
/* global LINE, countBefore, linesOf, shortened */
/* exported drawWindow, svgElement */

/** A window with more is a blur anyway. */
const MOST_STROKES = 3000;

/** From the top of a row to the middle of its first line. */
const FIRST_LINE = 12;

/**
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 * @param {string} [text]
 * @returns {SVGElement}
 */
function svgElement(name, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  element.textContent = text;
  return element;
}

/**
 * @param {Timeline} timeline
 * @param {View} view
 * @param {number} place Among the rows that are shown.
 * @param {number} scrolled
 * @returns {SVGElement}
 */
function drawRow(timeline, view, place, scrolled) {
  const { columns, tops } = view;
  const number = view.shown[place];
  const row = timeline.rows[number];
  const fails = timeline.failure !== null && number === timeline.rows.length - 1;
  const style = fails ? "failing" : view.dim && !row.matters ? "dim" : "row";
  const group = svgElement("g", { class: style, "data-step": number });
  const band = { x: 1, y: tops[place] - scrolled, width: columns.width - 2, height: tops[place + 1] - tops[place] };
  if (fails || view.matches.has(number)) group.append(svgElement("rect", { class: "match", ...band }));
  if (number === view.selected) group.append(svgElement("rect", { class: "selected", ...band }));

  /** @type {(name: string, x: number, lines: string[], first?: number) => void} */
  const write = (name, x, lines, first = 0) =>
    lines.forEach((line, i) => group.append(svgElement("text", { class: name, x, y: band.y + FIRST_LINE + LINE * (first + i) }, line)));
  const [text, notes] = linesOf(timeline, view, number);
  if (number > 0 && number <= timeline.steps) write("faint right", columns.number, [`${number}`]);
  if (!columns.stacked) write("faint right", columns.time, [row.time]);
  write(row.fault ? "faulty" : "action", columns.text, text);
  write(columns.stacked ? "note faint" : "note", columns.notes, notes, columns.stacked ? text.length : 0);
  return group;
}

/**
 * @param {Stroke} stroke
 * @param {Columns} columns
 * @param {(row: number, down: number) => number} yOf
 * @param {string} dim
 * @returns {SVGElement}
 */
function drawStroke([form, name, first, last, lane1, across1, down1, lane2, across2, down2, text], columns, yOf, dim) {
  const style = `${name} ${dim}`;
  const [x1, y1] = [columns.lanes[lane1].lifeline + across1, yOf(first, down1)];
  const [x2, y2] = [columns.lanes[lane2].lifeline + across2, yOf(last, down2)];
  const shape =
    form === "label"
      ? svgElement("text", { class: style, x: x1, y: y1 }, shortened(text, columns.labelCharacters))
      : form === "line"
        ? svgElement("line", { class: style, x1, y1, x2, y2 })
        : form === "box"
          ? svgElement("rect", { class: name, x: x1, y: y1, width: x2 - x1, height: Math.max(0, y2 - y1) })
          : svgElement("use", { class: dim, href: `#${name}`, x: x1, y: y1 });
  shape.append(svgElement("title", {}, text));
  return shape;
}

/**
 * Everything between `top` and `top + height`, in unzoomed pixels.
 * @param {Timeline} timeline
 * @param {View} view
 * @param {number} top
 * @param {number} height
 * @returns {SVGElement[]}
 */
function drawWindow(timeline, view, top, height) {
  const { shown, tops, columns } = view;
  const from = Math.max(0, countBefore(tops, (y) => y > top) - 1);
  const rows = shown.slice(from, countBefore(tops, (y) => y >= top + height));
  /** @type {(row: number) => number} */
  const placeOf = (row) => countBefore(shown, (other) => other >= row);
  /** @type {(row: number) => boolean} */
  const isShown = (row) => shown[placeOf(row)] === row;
  /** A row that is filtered out lies on the line between its neighbours. @type {(row: number, down: number) => number} */
  const yOf = (row, down) => tops[placeOf(row)] - top + (isShown(row) ? FIRST_LINE + down : 0);

  const strokes = timeline.strokes
    .filter((stroke) => stroke[2] <= rows[rows.length - 1] && stroke[3] >= rows[0])
    .filter(([form, , first, last]) => form === "box" || isShown(first) || isShown(last))
    .filter(([form, style]) => columns.labelCharacters > 0 || (form !== "label" && style !== "leader"))
    .slice(-MOST_STROKES)
    .map((stroke) => drawStroke(stroke, columns, yOf, view.dim && !timeline.rows[stroke[3]].matters ? "dim" : ""));
  if (timeline.loop !== null) {
    const path = `M16 ${yOf(timeline.rows.length - 1, 0)}H5V${yOf(timeline.loop, 0)}H16`;
    strokes.push(svgElement("path", { class: "loop", d: path }));
  }
  const bottom = Math.min(height, tops[shown.length] - top);
  return [
    ...rows.map((_, i) => drawRow(timeline, view, from + i, top)),
    ...columns.lanes.map(({ lifeline }) => svgElement("line", { class: "lifeline", x1: lifeline, y1: 0, x2: lifeline, y2: bottom })),
    ...strokes,
  ];
}
