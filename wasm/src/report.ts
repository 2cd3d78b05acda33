// An answer for people, with every figure worded and placed by the core (core/report/blocks.hpp).
// Positions are percentages of the drawing's width, or of its height from the bottom.

export type Verdict = "fits" | "tight" | "short" | "unknown" | "";

/** Settings to change; an empty value puts one back to its default. */
export type Changes = Record<string, string>;

interface BlockBase {
  id: string;
  title: string;
  folded?: boolean;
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

export interface ChartBlock extends BlockBase {
  type: "chart";
  x: Axis;
  y: Axis;
  /** `points` is an SVG polyline's; `text` gives the line's last value. */
  lines: { name: string; tone: string; dashed: boolean; points: string; text: string }[];
  marks: { label: string; at: number }[];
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
