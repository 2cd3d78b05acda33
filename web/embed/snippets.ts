// What a writer pastes into an article.
import { escapeHtml, toHtml, toMarkdown } from "../../wasm/src/render/markup.js";
import type { Report } from "../../wasm/src/report.js";

export interface Embedding {
  /** The folder that the site is served from, with its closing slash. */
  site: string;
  fragment: string;
  /** The same, less the embed's own settings. */
  pageFragment: string;
  report: Report;
  /** In pixels, for an iframe that no script sizes. */
  height: number;
}

const frameSource = ({ site, fragment }: Embedding): string => escapeHtml(`${site}embed.html${fragment}`);

export const elementMarkup = (embedding: Embedding): string =>
  `<kv-calc src="${frameSource(embedding)}" label="${escapeHtml(embedding.report.headline)}">\n` +
  `${toHtml(embedding.report, embedding.site + embedding.pageFragment)}\n</kv-calc>`;

export const SNIPPETS: Record<string, { label: string; write(embedding: Embedding): string }> = {
  element: {
    label: "Live, sizes itself (needs a script)",
    write: (embedding) =>
      `<script src="${escapeHtml(embedding.site)}kv-calc.js" async></script>\n${elementMarkup(embedding)}`,
  },
  iframe: {
    label: "Live, a plain iframe",
    write: (embedding) =>
      `<iframe src="${frameSource(embedding)}" title="${escapeHtml(embedding.report.headline)}" width="100%" ` +
      `height="${embedding.height}" frameborder="0" loading="lazy" allow="clipboard-write" referrerpolicy="no-referrer"></iframe>`,
  },
  markdown: {
    label: "Static Markdown",
    write: ({ report, site, pageFragment }) => toMarkdown(report, site + pageFragment),
  },
  html: { label: "Static HTML", write: ({ report, site, pageFragment }) => toHtml(report, site + pageFragment) },
};
