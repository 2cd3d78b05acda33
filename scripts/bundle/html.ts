// The HTML around the page, the embed and the guide.
import { createHash } from "node:crypto";

const ICON =
  "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 20 20'%3E%3Cpath d='M0 2h20v4H0z' fill='%237484a3'/%3E" +
  "%3Cpath d='M0 8h6v4H0zM7 8h6v4H7zM14 8h6v4h-6zM0 14h6v4H0z' fill='%231a9a8b'/%3E%3C/svg%3E";
const HUB = "https://huggingface.co https://*.huggingface.co https://*.hf.co";

/** Runs before first paint: a link must never show the example's numbers. */
const HIDE_EXAMPLE = 'if(location.hash.length>1)document.documentElement.className="linked"';

const hashOf = (source: string): string => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

const policy = (rules: string): string =>
  `<meta http-equiv="Content-Security-Policy" content="default-src 'none';base-uri 'none';form-action 'none';img-src data: blob:;${rules}">`;

const document = (title: string, head: string, body: string): string =>
  `<!doctype html><html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">` +
  `<meta name="referrer" content="no-referrer"><title>${title}</title><link rel="icon" href="${ICON}">${head}</head>${body}</html>`;

/** The files that a page needs before it can answer. */
export interface Entry {
  script: string;
  imports: string[];
  full: string;
  styles: string;
}

const scriptTags = ({ script, imports }: Entry): string =>
  `${imports.map((path) => `<link rel="modulepreload" href="${path}">`).join("")}<script type="module" src="${script}"></script>`;

const preloadScript = ({ full }: Entry): string =>
  `document.head.append(Object.assign(document.createElement("link"),{rel:"preload",as:"fetch",crossOrigin:"",href:"${full}"}))`;

interface Calculator {
  firstScreen: string;
  css: string;
  earlyScript: string;
  scripts: string;
  sources: { script: string; worker: string; connect: string };
  styles?: string;
}

function calculator({ firstScreen, css, earlyScript, scripts, sources, styles = "" }: Calculator): string {
  const rules =
    `style-src 'self' ${hashOf(css)};script-src ${sources.script} 'wasm-unsafe-eval' ${hashOf(earlyScript)};` +
    `worker-src ${sources.worker};connect-src ${sources.connect}`;
  return document(
    "kvcalc: KV-cache and GPU capacity calculator",
    `<meta name="description" content="What a token costs, and how many LLM requests fit on your GPUs.">` +
      `${policy(rules)}<script>${earlyScript}</script><style>${css}</style>${scripts}`,
    `<body><noscript><p class="problem">kvcalc needs JavaScript. Below is a fixed example, not what your link describes.</p></noscript>` +
      `<p class="notice">Loading the calculator. If this stays, check the connection and reload.</p>` +
      `<div id="app" data-styles="${styles}">${firstScreen}</div></body>`,
  );
}

export const indexHtml = (entry: Entry, firstScreen: string, css: string): string =>
  calculator({
    firstScreen,
    css,
    earlyScript: `${HIDE_EXAMPLE};${preloadScript(entry)}`,
    scripts: scriptTags(entry),
    sources: { script: "'self'", worker: "'self'", connect: `'self' ${HUB}` },
    styles: entry.styles,
  });

export const offlineHtml = (script: string, firstScreen: string, css: string): string =>
  calculator({
    firstScreen,
    css,
    earlyScript: HIDE_EXAMPLE,
    scripts: `<script type="module">${script}</script>`,
    sources: { script: hashOf(script), worker: "blob:", connect: HUB },
  });

/** Nothing in it is inline, so that it runs under any host's policy. */
export const embedHtml = (entry: Entry): string =>
  document(
    "kvcalc",
    `${policy("style-src 'self';script-src 'self' 'wasm-unsafe-eval';connect-src 'self'")}<link rel="stylesheet" href="${entry.styles}">${scriptTags(entry)}`,
    `<body class="embedded"><header><h1 class="unseen">kvcalc</h1></header><main id="app"><p class="waiting">This calculator has not started. It needs JavaScript, and in a sandboxed ` +
      `frame, allow-scripts and allow-same-origin.</p></main></body>`,
  );

export const guideHtml = (article: string, styles: string): string =>
  document(
    "What the KV cache costs",
    `<link rel="stylesheet" href="${styles}"><script src="kv-calc.js" async></script>`,
    `<body>${article}</body>`,
  );
