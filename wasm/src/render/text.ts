// A report for the terminal.
import { type Block, type Changes, NOTE_LABELS, ORIGINS, type Report } from "../report.js";
import { tabular } from "./tabular.js";

/** Names come from strangers' files: no control character or direction override in one may reach the terminal. */
export const printable = (text: string): string =>
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being removed
  text.replace(/[\u0000-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g, "\ufffd");

function aligned(rows: string[][], numeric: boolean[]): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    row.forEach((cell, column) => {
      widths[column] = Math.max(widths[column] ?? 0, cell.length);
    });
  }
  const pad = (cell: string, column: number): string =>
    cell[numeric[column] ? "padStart" : "padEnd"](widths[column] ?? 0);
  return rows.map((row) => row.map(pad).join("   ").trimEnd());
}

/** An empty value clears a flag, and so is printed too. */
const shellWord = (text: string): string =>
  /^[\w.,:/+%=-]+$/.test(text) ? text : text ? `'${text.replaceAll("'", "'\\''")}'` : '""';

const asFlags = (changes: Changes): string =>
  Object.entries(changes)
    .map(([name, value]) => (name === "model" ? value : `--${name} ${shellWord(value)}`))
    .join(" ");

function blockLines(block: Block): string[] {
  if (block.type === "code") return block.code.split("\n");
  if (block.type === "actions") {
    return aligned(
      block.actions.map((action) => [action.label, action.detail, asFlags(action.apply)]),
      [],
    );
  }
  if (block.type === "steps") {
    return block.steps.flatMap(({ text, sources }) => [
      text,
      ...sources.map(({ key, value, origin }) => `    ${key} = ${value} (${ORIGINS[origin]})`),
    ]);
  }
  const { header, numeric, rows, footnote } = tabular(block);
  return [...aligned(header.length ? [header, ...rows] : rows, numeric), ...(footnote ? [footnote] : [])];
}

export function toText(report: Report): string {
  const lines = [report.headline, report.caption];
  for (const block of report.blocks) {
    const body = blockLines(block);
    if (body.length) lines.push("", block.title, ...body.map((line) => `  ${line}`));
  }
  if (report.notes.length) lines.push("", ...report.notes.map((note) => NOTE_LABELS[note.kind] + note.text));
  return `${lines.map(printable).join("\n")}\n`;
}
