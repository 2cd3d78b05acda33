// The HTML around the page, the embed and the articles.
import { createHash } from "node:crypto";
import { ASSETS } from "./assets.js";

const ICON =
  "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 20 20'%3E%3Cpath d='M0 2h20v4H0z' fill='%237484a3'/%3E" +
  "%3Cpath d='M0 8h6v4H0zM7 8h6v4H7zM14 8h6v4h-6zM0 14h6v4H0z' fill='%231a9a8b'/%3E%3C/svg%3E";
const HUB = "https://huggingface.co https://*.huggingface.co https://*.hf.co";

/** Runs before first paint: a link must never show the example's numbers. */
const HIDE_EXAMPLE = 'if(location.hash.length>1)document.documentElement.className="linked"';

/** What search engines and previews show of a page. */
export interface About {
  title: string;
  description: string;
  /** Where the site's address is known. */
  address?: string;
}

/** A page's scripts and styles, by their paths from the site's root. */
export interface Entry {
  script: string;
  imports: string[];
  styles: string;
}

/** An answer drawn at build time. */
export interface Screen {
  about: About;
  html: string;
  /** The fragment that it answers. */
  link: string;
  /** The way from its folder to the site's. */
  root: string;
}

export const escaped = (text: string): string => text.replace(/[&<>"]/g, (letter) => `&#${letter.charCodeAt(0)};`);

const hashOf = (source: string): string => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

const policy = (rules: string): string =>
  `<meta http-equiv="Content-Security-Policy" content="default-src 'none';base-uri 'none';form-action 'none';img-src data: blob:;${rules}">`;

const aboutTags = ({ title, description, address }: About): string =>
  `<title>${escaped(title)}</title><meta name="description" content="${escaped(description)}">` +
  `<meta property="og:title" content="${escaped(title)}"><meta property="og:description" content="${escaped(description)}">` +
  `<meta property="og:type" content="website"><meta name="twitter:card" content="summary">` +
  (address
    ? `<link rel="canonical" href="${escaped(address)}"><meta property="og:url" content="${escaped(address)}">`
    : "");

const document = (head: string, body: string): string =>
  `<!doctype html><html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">` +
  `<meta name="referrer" content="no-referrer"><link rel="icon" href="${ICON}">${head}</head>${body}</html>`;

const scriptTags = ({ script, imports }: Entry, root = ""): string =>
  `${imports.map((path) => `<link rel="modulepreload" href="${root}${path}">`).join("")}<script type="module" src="${root}${script}"></script>`;

const calculatorPolicy = (css: string, scripts: string, workers: string, hosts: string): string =>
  policy(
    `style-src 'self' ${hashOf(css)};script-src ${scripts} 'wasm-unsafe-eval';worker-src ${workers};connect-src ${hosts}`,
  );

const calculatorBody = (html: string, attributes = ""): string =>
  `<body><noscript><p class="problem">kvcalc needs JavaScript. Below is a fixed example, not what your link describes.</p></noscript>` +
  `<p class="notice">Loading the calculator. If this stays, check the connection and reload.</p>` +
  `<div id="app"${attributes}>${html}</div></body>`;

/** What the site's pages share, beside their scripts. */
export interface Shell {
  css: string;
  /** The text of wasm/src/site/preload.ts. */
  preload: string;
  /** Its path from the site's root, if the build has one. */
  serviceWorker?: string;
}

export function calculatorHtml(entry: Entry, { css, preload, serviceWorker }: Shell, screen: Screen): string {
  const { about, root } = screen;
  const html = screen.html.replace(/ href="(?!\w+:|#)/g, `$&${root}`);
  const link = escaped(screen.link);
  return document(
    aboutTags(about) +
      calculatorPolicy(css, `'self' ${hashOf(preload)}`, "'self'", `'self' ${HUB}`) +
      `<script data-folder="${root}${ASSETS}" data-link="${link}">${preload}</script>` +
      `<style>${css}</style>${scriptTags(entry, root)}`,
    calculatorBody(
      html,
      ` data-styles="${root}${entry.styles}"` +
        (root ? ` data-root="${root}" data-link="${link}"` : "") +
        (serviceWorker ? ` data-service-worker="${root}${serviceWorker}"` : ""),
    ),
  );
}

export const offlineHtml = (script: string, css: string, { about, html }: Screen): string =>
  document(
    `<title>${escaped(about.title)}</title>` +
      calculatorPolicy(css, `${hashOf(script)} ${hashOf(HIDE_EXAMPLE)}`, "blob:", HUB) +
      `<script>${HIDE_EXAMPLE}</script><style>${css}</style><script type="module">${script}</script>`,
    calculatorBody(html),
  );

/** Nothing in it is inline, so that it runs under any host's policy. */
export const embedHtml = (entry: Entry, preload: string): string =>
  document(
    `<title>kvcalc</title>${policy("style-src 'self';script-src 'self' 'wasm-unsafe-eval';connect-src 'self'")}` +
      `<script data-folder="${ASSETS}" src="${ASSETS}/${preload}"></script><link rel="stylesheet" href="${entry.styles}">${scriptTags(entry)}`,
    `<body class="embedded"><header><h1 class="unseen">kvcalc</h1></header><main id="app"><p class="waiting">This calculator has not started. It needs JavaScript, and in a sandboxed ` +
      `frame, allow-scripts and allow-same-origin.</p></main></body>`,
  );

export const articleHtml = (about: About, article: string, styles: string, scripts = ""): string =>
  document(`${aboutTags(about)}<link rel="stylesheet" href="${styles}">${scripts}`, `<body>${article}</body>`);
