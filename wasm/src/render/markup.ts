// A report as static Markdown or HTML, with its assumptions and its permalink.
import { type Block, type CodeBlock, NOTE_LABELS, type Report } from "../report.js";
import { tabular } from "./tabular.js";

const LINK_TEXT = "Open this in kvcalc";

const entity = (sign: string): string => (sign === "&" ? "&amp;" : `&#${sign.charCodeAt(0)};`);

export const escapeHtml = (text: string): string => text.replace(/[&<>"']/g, entity);

/** Also breaks what would be linked or mentioned unasked: a bare address, a name after an @. */
const escapeMarkdown = (text: string): string =>
  text
    .replace(/\s+/g, " ")
    .replace(/[\\`*_[\]|~#$]|:(?=\/\/)|(?<=www)\.|^[-+=]|(?<=^\d+)[.)](?= )/gi, "\\$&")
    .replace(/[&<>@{]/g, entity);

/** One-click changes mean nothing on paper. */
const staticBlocks = (report: Report): Block[] =>
  report.blocks.filter((block) => block.type !== "actions" && tabular(block).rows.length > 0);

export const noteLines = (report: Report): string[] => report.notes.map((note) => NOTE_LABELS[note.kind] + note.text);

/** The fence is longer than any run of backticks in the code. */
function fenced({ code, language }: CodeBlock): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language ?? ""}\n${code}\n${fence}`;
}

function markdownBlock(block: Block): string {
  if (block.type === "code") return fenced(block);
  const { header, numeric, rows, footnote } = tabular(block);
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  const body = header.length
    ? [
        line(header.map(escapeMarkdown)),
        line(header.map((_, column) => (numeric[column] ? "--:" : "---"))),
        ...rows.map((row) => line(row.map(escapeMarkdown))),
      ]
    : rows.map((row) => `- ${row.map(escapeMarkdown).join(": ")}`);
  return body.join("\n") + (footnote ? `\n\n${escapeMarkdown(footnote)}` : "");
}

export function toMarkdown(report: Report, link: string): string {
  const paragraphs = [
    `**${escapeMarkdown(report.headline)}** ${escapeMarkdown(report.caption)}`,
    ...staticBlocks(report).flatMap((block) => [`*${escapeMarkdown(block.title)}*`, markdownBlock(block)]),
    ...noteLines(report).map(escapeMarkdown),
    `[${LINK_TEXT}](<${link.replace(/[<>\s\\]/g, encodeURIComponent)}>)`,
  ];
  return `${paragraphs.join("\n\n")}\n`;
}

function htmlBlock(block: Block): string {
  if (block.type === "code") return `<pre>${escapeHtml(block.code)}</pre>`;
  const { header, numeric, rows, footnote } = tabular(block);
  const row = (cells: string[], tag: string): string =>
    `<tr>${cells.map((cell, column) => `<${tag}${numeric[column] ? ' align="right"' : ""}>${escapeHtml(cell)}</${tag}>`).join("")}</tr>`;
  return [
    `<table><caption>${escapeHtml(block.title)}</caption>`,
    ...(header.length
      ? [
          row(
            header.map((label) => label || "Group"),
            "th",
          ),
        ]
      : []),
    ...rows.map((cells) => row(cells, "td")),
    "</table>",
    ...(footnote ? [`<p><small>${escapeHtml(footnote)}</small></p>`] : []),
  ].join("\n");
}

export function toHtml(report: Report, link: string): string {
  return [
    `<p><strong>${escapeHtml(report.headline)}</strong> ${escapeHtml(report.caption)}</p>`,
    ...staticBlocks(report).map(htmlBlock),
    ...noteLines(report).map((line) => `<p><small>${escapeHtml(line)}</small></p>`),
    `<p><a href="${escapeHtml(link)}">${LINK_TEXT}</a></p>`,
  ].join("\n");
}
