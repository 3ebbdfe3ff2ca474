// Fits the columns to the window, and breaks each row's text into lines.
/* exported LINE, countBefore, fitColumns, heightOf, linesOf, shortened */
"use strict";

// These three agree with shapes.hpp.
const CHARACTER = 7.3;
const LABEL_CHARACTER = 6.1;
const LINE = 14;

/** The panel has the whole of any text that needs more. */
const MOST_LINES = 4;

/** Enough for the text of a row that stands for several waits. */
const FOLD_CHARACTERS = 26;

/**
 * How many of the items come before the first that is `past`; all later ones must be too.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => boolean} past
 * @returns {number}
 */
function countBefore(items, past) {
  let low = 0;
  for (let high = items.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (past(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * @param {string} text
 * @param {number} characters
 * @returns {string}
 */
function shortened(text, characters) {
  return text.length > characters ? `${text.slice(0, characters - 1)}…` : text;
}

/**
 * Breaks at a space if there is one in the second half of a line.
 * @param {string} text
 * @param {number} characters
 * @returns {string[]}
 */
function wrapped(text, characters) {
  const lines = [];
  let rest = text;
  while (rest.length > characters && lines.length + 1 < MOST_LINES) {
    const space = rest.lastIndexOf(" ", characters);
    const end = space > characters / 2 ? space : characters;
    lines.push(rest.slice(0, end));
    rest = rest.slice(end).trimStart();
  }
  return rest === "" ? lines : [...lines, shortened(rest, characters)];
}

/**
 * @param {Timeline} timeline
 * @param {View} view
 * @param {number} number
 * @returns {[text: string[], notes: string[]]}
 */
function linesOf({ rows }, { columns, folds }, number) {
  const { text, time, summary } = rows[number];
  const first = folds.get(number);
  const title = first === undefined ? text : `${number - first + 1} waits, from step ${first}`;
  return [
    wrapped(columns.stacked && time !== "" ? `${time} ${title}` : title, columns.textCharacters),
    wrapped(first === undefined ? summary : "", columns.noteCharacters),
  ];
}

/**
 * @param {Timeline} timeline
 * @param {View} view
 * @param {number} number
 * @returns {number}
 */
function heightOf(timeline, view, number) {
  const [text, notes] = linesOf(timeline, view, number);
  const lines = view.columns.stacked ? text.length + notes.length : Math.max(text.length, notes.length);
  return 10 + LINE * Math.max(lines, timeline.rows[number].lines);
}

/**
 * @param {Lane} lane
 * @param {number} label The characters that a label may have.
 * @param {number} least
 * @returns {number}
 */
function laneWidth(lane, label, least) {
  return Math.max(least, lane.left + lane.right + LABEL_CHARACTER * Math.min(label, lane.label));
}

/**
 * The lanes get what their figures need, the texts a fair share, and the labels what is left.
 * @param {Timeline} timeline
 * @param {number} available
 * @returns {Columns}
 */
function fitColumns({ rows, lanes }, available) {
  /** @type {(of: (row: Row) => string) => number} */
  const longest = (of) => rows.reduce((most, row) => Math.max(most, of(row).length), 0);
  const times = longest((row) => row.time);
  const texts = longest((row) => (row.idle ? row.text.padEnd(FOLD_CHARACTERS) : row.text));
  const notes = longest((row) => row.summary);
  const number = 20 + CHARACTER * `${rows.length}`.length;
  const time = number + (times > 0 ? CHARACTER * (times + 1) : 0);
  const least = Math.max(36, Math.min(80, (0.4 * available) / lanes.length));

  /** The characters that are left for texts. @type {(label: number, left: number) => number} */
  const room = (label, left) =>
    Math.floor((available - left - 30 - lanes.reduce((sum, lane) => sum + laneWidth(lane, label, least), 0)) / CHARACTER);
  const label = [40, 32, 26, 20].find((size) => room(size, time) >= 60) ?? [26, 20, 14, 9].find((size) => room(size, number) >= 30) ?? 0;
  const stacked = room(label, time) < Math.min(56, texts + notes);
  const characters = Math.max(22, room(label, stacked ? number : time));
  const textCharacters = stacked ? characters : Math.min(texts, Math.max(characters - notes, Math.floor(0.4 * characters)));

  let x = stacked ? number + 6 : time + 18 + CHARACTER * textCharacters;
  const cells = lanes.map((lane) => {
    const width = laneWidth(lane, label, least);
    const cell = { start: x, lifeline: x + lane.left + (width - laneWidth(lane, label, 0)) / 2, width };
    x += width;
    return cell;
  });
  const noteCharacters = stacked ? characters : Math.max(1, characters - textCharacters);
  return {
    number,
    time,
    text: stacked ? x + 6 : time + 12,
    notes: x + 6,
    width: x + 12 + CHARACTER * noteCharacters,
    lanes: cells,
    textCharacters,
    noteCharacters,
    labelCharacters: label,
    stacked,
  };
}
