// What the site makes a visitor download, as brotli.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { brotliCompressSync } from "node:zlib";

/** In kB. Each was set a tenth above the size that it had then. */
const MODULE_BUDGETS = { capacity: 134, model: 115, plan: 150, engines: 267, reader: 109, full: 546 };
const PAGE_BUDGET = 9.4;
const SCRIPT_BUDGET = 29.2;
const CATALOG_BUDGET = 12.2;
const PRESET_BUDGET = 2.5;

const assets = readdirSync("dist/site/assets", { recursive: true }).map((path) => `assets/${path}`);
const kilobytes = (path) => brotliCompressSync(readFileSync(`dist/site/${path}`)).length / 1000;
const sum = (sizes) => sizes.reduce((total, size) => total + size);

function within(name, budget, measure) {
  test(`${name} is within ${budget} kB`, (t) => {
    const size = measure();
    t.diagnostic(`${size} kB`);
    assert.ok(size > 0 && size <= budget, `${size} kB`);
  });
}

for (const path of assets.filter((path) => path.endsWith(".wasm"))) {
  const [, name] = /\/(\w+)-/.exec(path);
  within(`the ${name} module`, MODULE_BUDGETS[name], () => kilobytes(path));
}

within("the HTML with its first answer", PAGE_BUDGET, () =>
  Math.max(kilobytes("index.html"), kilobytes("models/deepseek-ai/DeepSeek-V3.html")),
);

within("the first screen's script", SCRIPT_BUDGET, () =>
  sum(
    readFileSync("dist/site/index.html", "utf8")
      .match(/assets\/[\w-]+\.js/g)
      .map(kilobytes),
  ),
);

within("the catalog", CATALOG_BUDGET, () => kilobytes(assets.find((path) => path.includes("catalog-"))));

within("each file of presets", PRESET_BUDGET, () =>
  Math.max(...assets.filter((path) => /presets-.*json$/.test(path)).map(kilobytes)),
);
