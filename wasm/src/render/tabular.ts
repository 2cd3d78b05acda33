// Every block as rows of plain text, for the renderers that have only tables: terminal, Markdown and HTML.
import { type BarsBlock, type Block, type Cell, figureOf, ORIGINS, type Source, type TableBlock } from "../report.js";

export interface Tabular {
  /** Empty when the rows are labels and values. */
  header: string[];
  numeric: boolean[];
  rows: string[][];
  footnote: string;
}

const bracketed = (text: string, detail?: string): string => (detail ? `${text} (${detail})` : text);
const cellText = (cell: Cell): string => bracketed(figureOf(cell) + (cell.flag ?? ""), cell.detail);

function fromTable({ columns, rows, footnote }: TableBlock): Tabular {
  const grouped = rows.some((row) => row.group);
  const lead = <T>(first: T): T[] => (grouped ? [first] : []);
  return {
    header: columns.length ? [...lead(""), ...columns.map((column) => bracketed(column.label, column.detail))] : [],
    numeric: [...lead(false), ...columns.map((column) => column.numeric)],
    rows: rows.map((row, index) => [
      ...lead(row.group === rows[index - 1]?.group ? "" : row.group),
      ...row.cells.map(cellText),
    ]),
    footnote: footnote.replace("Under each count", "In brackets"),
  };
}

const sourceText = ({ key, value, origin }: Source): string => `${key} = ${value}, ${ORIGINS[origin]}`;

const list = (rows: string[][]): Tabular => ({ header: [], numeric: [], rows, footnote: "" });

function fromBars({ rows, key, fold, footnote = "" }: BarsBlock): Tabular {
  const folded = rows.slice(fold?.from ?? rows.length);
  const shown = rows.slice(0, fold?.from).filter((row) => row.label);
  return {
    ...list([
      ...shown.map((row) => [row.label, bracketed(row.text, row.detail)]),
      ...key.filter((entry) => entry.text).map((entry) => [entry.label, entry.text]),
    ]),
    footnote: folded.length
      ? `${fold?.title}: ${folded.map((row) => bracketed(row.label, row.text)).join(", ")}. ${footnote}`.trim()
      : footnote,
  };
}

export function tabular(block: Block): Tabular {
  switch (block.type) {
    case "table":
      return fromTable(block);
    case "bars":
      return fromBars(block);
    case "chart":
      return {
        ...list([
          ...block.lines.map((line) => [line.name, line.text]),
          ...(block.dots ?? []).map((dot) => [dot.label, dot.text]),
        ]),
        footnote: block.footnote ?? "",
      };
    case "steps":
      return list(block.steps.map((step) => [bracketed(step.text, step.sources.map(sourceText).join("; "))]));
    case "code":
      return list([[block.code]]);
    case "actions":
      return list(block.actions.map((action) => [action.label, action.detail]));
  }
}
