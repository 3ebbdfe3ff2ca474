// The data that json.cpp puts in the page.

interface Timeline {
  title: string;
  plan: string;
  /** Why the failure is expected. */
  known: string | null;
  failure: { property: string; message: string } | null;
  /** The first row that repeats for ever. */
  loop: number | null;
  steps: number;
  lanes: Lane[];
  /** The start, then each step, and after a goal that is never met, the end. */
  rows: Row[];
  facts: Fact[];
  fields: Field[];
  strokes: Stroke[];
}

interface Lane {
  name: string;
  /** The pixels that its figures take on either side of its lifeline, without labels. */
  left: number;
  right: number;
  /** The characters of its longest label. */
  label: number;
}

interface Row {
  text: string;
  time: string;
  /** Every lane on which something happens, the step's own first. */
  lanes: number[];
  /** The lines that its labels need. */
  lines: number;
  summary: string;
  notes: string[];
  /** Null if the state was not looked at after this step. */
  changes: [path: string, before: string, after: string][] | null;
  /** The step after which the state was last looked at before this one. */
  since: number;
  fault: boolean;
  matters: boolean;
  idle: boolean;
}

/** Something that explains the failure. It is about one row, and may have come to light in a later one. */
interface Fact {
  kind: string;
  text: string;
  row: number;
  toldAt: number;
}

interface Field {
  owner: string;
  name: string;
  /** Each text keeps so much of the start and end of the one before. Null while there is no such field. */
  history: [row: number, start: number, end: number, middle: string | null, changed: boolean][];
}

/** Across, from a lifeline in pixels. Down, from the first line of a row in pixels. */
type Stroke = [
  form: "line" | "box" | "symbol" | "label",
  style: string,
  first: number,
  last: number,
  lane1: number,
  x1: number,
  y1: number,
  lane2: number,
  x2: number,
  y2: number,
  text: string,
];

/** Where things stand across the page, in pixels from the left. */
interface Columns {
  number: number;
  time: number;
  text: number;
  notes: number;
  width: number;
  lanes: { start: number; lifeline: number; width: number }[];
  textCharacters: number;
  noteCharacters: number;
  labelCharacters: number;
  /** There is little room, so each step's time, text and notes stand together after the lanes. */
  stacked: boolean;
}

/** What the reader has asked to see. */
interface View {
  selected: number;
  zoom: number;
  dim: boolean;
  /** If there are any, only their steps are shown. */
  lanes: Set<number>;
  /** The rows that pass the filters, in order. */
  shown: number[];
  /** The top of each, and then the bottom of the last. */
  tops: number[];
  /** For a row that stands for several waits, the first of them. */
  folds: Map<number, number>;
  matches: Set<number>;
  columns: Columns;
}
