// The benchmark's tables, as the Markdown of docs/speed.md.
import { readFileSync, writeFileSync } from "node:fs";

const DOC = "docs/speed.md";

export type Cell = string | number | undefined;

/** A table is known by its first heading. */
export interface Table {
  headings: string[];
  rows: Cell[][];
}

const figure = (value: number): string =>
  value.toLocaleString(
    "en",
    value < 100 ? { maximumSignificantDigits: value < 1 ? 2 : 3 } : { maximumFractionDigits: 0 },
  );

const line = (cells: Cell[]): string =>
  `| ${cells.map((cell = "") => (typeof cell === "number" ? figure(cell) : cell)).join(" | ")} |\n`;

export const markdown = ({ headings, rows }: Table): string =>
  `${line(headings)}|${"---|".repeat(headings.length)}\n${rows.map(line).join("")}`;

/** With `against`, the name of the first row, each time is also given as a multiple of that row's. */
export function timesTable(subject: string, times: Map<string, number>, against?: string): Table {
  const [base = 1] = times.values();
  return {
    headings: [subject, "ms", ...(against ? [`× ${against}`] : [])],
    rows: [...times].map(([name, time]) => [name, time, ...(against ? [time / base] : [])]),
  };
}

export function rewriteInDocs(table: Table): void {
  const paragraphs = readFileSync(DOC, "utf8").trimEnd().split("\n\n");
  const place = paragraphs.findIndex((paragraph) => paragraph.startsWith(`| ${table.headings[0]} |`));
  if (place >= 0) writeFileSync(DOC, `${paragraphs.with(place, markdown(table).trimEnd()).join("\n\n")}\n`);
}
