// Several models in the Model view, and reports as static text.
import assert from "node:assert/strict";
import { test } from "node:test";
import { grid, inspect, toHtml, toMarkdown } from "../../dist/lib/node.js";

// Bytes for 32,768 tokens: layers × (2 × KV heads × head size, or the latent's width) × 2 B × tokens held.
const CACHES = {
  "Qwen/Qwen3-8B": 36 * 2 * 8 * 128 * 2 * 32768,
  "meta-llama/Llama-2-7b-hf": 32 * 2 * 32 * 128 * 2 * 32768,
  "deepseek-ai/DeepSeek-V3": 61 * 576 * 2 * 32768,
  "google/gemma-3-27b-it": 2 * 16 * 128 * 2 * (10 * 32768 + 52 * 1024),
};
const models = Object.keys(CACHES);
const blockOf = async (id, settings) =>
  (await inspect({ models, settings })).report.blocks.find((block) => block.id === id);

test("bars are ranked, and as long as their caches", async () => {
  const ranked = Object.entries(CACHES).sort(([, left], [, right]) => right - left);
  const { rows } = await blockOf("ranking");
  assert.deepEqual(
    rows.map(({ label }) => label),
    ranked.map(([id]) => id.split("/")[1]),
  );
  rows.forEach(({ segments: [{ width }] }, place) => {
    assert.ok(Math.abs(width - (100 * ranked[place][1]) / ranked[0][1]) < 0.02);
  });
});

test("a line passes its model's cache on both logarithmic axes", async () => {
  const { x, y, lines } = await blockOf("chart");
  const at = ({ ticks }, text) => ticks.find((tick) => tick.text === text).at;
  const across = at(x, "16k") + (at(x, "64k") - at(x, "16k")) / 2;
  for (const { name, points, faint = points } of lines) {
    const [, height] = faint
      .split(" ")
      .map((point) => point.split(",").map(Number))
      .find(([place]) => Math.abs(place - across) < 0.02);
    const expected = at(y, "1 GB") + (at(y, "10 GB") - at(y, "1 GB")) * Math.log10(CACHES[name] / 1e9);
    assert.ok(Math.abs(height - expected) < 0.05, name);
  }
  assert.equal(lines.length, models.length);
});

test("a heading sorts by its column, and then the other way", async () => {
  const names = ({ rows }) => rows.map(({ cells }) => cells[0].text);
  const rising = await blockOf("facts", (await blockOf("facts")).columns[2].apply);
  assert.deepEqual(names(rising), ["DeepSeek-V3", "gemma-3-27b-it", "Qwen3-8B", "Llama-2-7b-hf"]);
  assert.deepEqual(names(await blockOf("facts", rising.columns[2].apply)), names(rising).reverse());
});

test("dots stand in the order of release", async () => {
  const { dots } = await blockOf("timeline");
  assert.deepEqual(
    dots.toSorted((left, right) => left.x - right.x).map(({ label }) => label),
    ["Llama-2-7b-hf", "DeepSeek-V3", "gemma-3-27b-it", "Qwen3-8B"],
  );
});

test("a title keeps the sentence and what it rests on", async () => {
  const { report } = await inspect({ models, settings: { title: "Four caches", "kv-dtype": "fp8" } });
  assert.equal(report.headline, "Four caches");
  assert.match(report.caption, /1\.15 GB to 8\.59 GB.*fp8/);
});

test("a count that may not fit is marked as rough in Markdown and HTML", async () => {
  const { report } = await grid({ models: [models[0]] });
  Object.assign(report.blocks.find(({ id }) => id === "grid").rows[0].cells[3], { text: "11", mark: "tight" });
  for (const write of [toMarkdown, toHtml]) assert.match(write(report, "https://example.org/"), /≈11 /);
});

test("the dashed line is the guide's formula, with every layer at full length", async () => {
  const { report } = await inspect({ models: ["google/gemma-3-27b-it"] });
  // 2 × 62 layers × 16 heads × 128 × 2 B × 131,072
  assert.equal(
    report.blocks.find(({ id }) => id === "chart").lines.find(({ dashed }) => dashed).text,
    "66.6 GB at 128k",
  );
});
