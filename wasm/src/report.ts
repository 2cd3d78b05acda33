// An answer for people, with every figure worded and placed by the core (core/report/blocks.hpp).
// Positions are percentages of the drawing's width, or of its height from the bottom.

export type Verdict = "fits" | "tight" | "short" | "unknown" | "";

/** Settings to change; an empty value puts one back to its default. */
export type Changes = Record<string, string>;

interface BlockBase {
  id: string;
  title: string;
  folded?: boolean;
  footnote?: string;
}

export interface Cell {
  text: string;
  detail?: string;
  mark?: Verdict;
  flag?: string;
  chosen?: boolean;
  apply?: Changes;
}

export interface TableBlock extends BlockBase {
  type: "table";
  /** None for a table of labels and values. */
  columns: { label: string; numeric: boolean; detail: string; apply?: Changes; order?: "ascending" | "descending" }[];
  rows: { group: string; cells: Cell[] }[];
  footnote: string;
}

export interface BarRow {
  label: string;
  text: string;
  detail: string;
  segments: { tone: string; start: number; width: number }[];
  apply?: Changes;
}

export interface BarsBlock extends BlockBase {
  type: "bars";
  rows: BarRow[];
  /** The rows from this one on are shown only when the reader asks. */
  fold?: { title: string; from: number };
  key: { tone: string; label: string; text: string }[];
  limit?: { at: number; label: string };
}

export interface Axis {
  label: string;
  ticks: { at: number; text: string }[];
}

export interface ChartLine {
  name: string;
  tone: string;
  dashed: boolean;
  /** An SVG polyline's. */
  points: string;
  /** The whole line, where `points` ends early. */
  faint?: string;
  /** Its last value. */
  text: string;
  /** Written to the right of the plot at the height `at`, for a line that ends at `x`, `y`. */
  label?: { text: string; x: number; y: number; at: number };
}

export interface Dot {
  label: string;
  tone: string;
  text: string;
  x: number;
  y: number;
  /** Its label's side, and the pixels by which that lies above it. */
  left: boolean;
  rise: number;
}

export interface ChartBlock extends BlockBase {
  type: "chart";
  x: Axis;
  y: Axis;
  lines: ChartLine[];
  dots?: Dot[];
  marks: { label: string; at: number }[];
  key?: { tone: string; label: string }[];
  /** The pixels that labels need: for the plot itself, and to its right. */
  room?: { height: number; width?: number; right?: number };
}

export interface Source {
  key: string;
  value: string;
  origin: "file" | "default" | "user" | "assumed";
}

export interface StepsBlock extends BlockBase {
  type: "steps";
  steps: { text: string; sources: Source[] }[];
}

export interface CodeBlock extends BlockBase {
  type: "code";
  code: string;
  language?: "diff";
}

export interface ActionsBlock extends BlockBase {
  type: "actions";
  actions: { label: string; detail: string; apply: Changes }[];
}

export type Block = TableBlock | BarsBlock | ChartBlock | StepsBlock | CodeBlock | ActionsBlock;

export interface Note {
  kind: "assumed" | "warning" | "info";
  text: string;
}

export interface Report {
  headline: string;
  caption: string;
  verdict: Verdict;
  blocks: Block[];
  notes: Note[];
}

/** A count that may not fit is marked as rough, in every format. */
export const figureOf = ({ text, mark }: Cell): string => (mark === "tight" ? `≈${text}` : text);

export const ORIGINS: Record<Source["origin"], string> = {
  file: "config",
  default: "family default",
  user: "your edit",
  assumed: "assumed",
};

export const NOTE_LABELS: Record<Note["kind"], string> = { assumed: "Assumed: ", warning: "Note: ", info: "" };
