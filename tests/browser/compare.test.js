// The Model view with many models, as a writer uses it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { csvOf, downloaded, newPage, openSite, settled, shows, site } from "./harness.js";

const MODELS = [
  "Qwen/Qwen3-8B",
  "Qwen/Qwen3-32B",
  "Qwen/Qwen3-Next-80B-A3B-Instruct",
  "meta-llama/Llama-2-7b-hf",
  "meta-llama/Llama-4-Scout-17B-16E-Instruct",
  "google/gemma-3-27b-it",
  "deepseek-ai/DeepSeek-V3",
  "openai/gpt-oss-120b",
  "nvidia/NVIDIA-Nemotron-3-Nano-30B-A3B-BF16",
  "mistralai/Mistral-7B-v0.1",
];
const LINK = `#v=1&view=model${MODELS.map((id) => `&model=${id}`).join("")}`;

test("the order, title and dashed lines go into the link, the CSV, an embed and a picture", async (t) => {
  const page = await openSite(t, LINK);
  const dashed = (scope) => scope.locator("polyline[stroke-dasharray]").count();
  assert.equal(await dashed(page), 0);
  await page.getByRole("button", { name: "Weights" }).click();
  await page.getByText("Title and charts").click();
  await page.locator("[name=title]").fill("Caches <b>shrink</b>");
  await page.locator("[name=formula]").selectOption("on");
  await settled(page);
  const rows = await page.locator(".table-facts tbody th").allInnerTexts();
  assert.deepEqual([rows.length, rows[0], rows.at(-1)], [MODELS.length, "Llama-2-7b-hf", "DeepSeek-V3"]);
  assert.match(await csvOf(page), /^model,.*\r?\nmeta-llama\/Llama-2-7b-hf,/);

  const svg = String(await downloaded(page, page.getByRole("button", { name: /^SVG of KV cache for one/ })));
  const words = svg.replace(/<[^>]*>/g, "\n");
  // 2 × 32 layers × 32 heads × 128 × 2 B × 32,768
  assert.match(words, /Caches &lt;b&gt;shrink[\s\S]*Llama-2-7b-hf\s+17\.2 GB[\s\S]*Made with kvcalc: [^#\n]*\n/);

  const embed = await newPage(t);
  await embed.goto(`${site}embed.html${new URL(page.url()).hash}&show=chart,facts`);
  await shows(embed, "Caches <b>shrink</b>");
  assert.deepEqual(await embed.locator(".table-facts tbody th").allInnerTexts(), rows);
  assert.ok((await dashed(embed)) > 0);
});

for (const width of [1280, 360]) {
  test(`every model has a label in each chart, and none is cut off or covered (${width} px)`, async (t) => {
    const page = await openSite(t, LINK, { viewport: { width, height: 800 } });
    // A window alone caches nothing for a further token, so the first Mistral has no dot.
    for (const [selector, count] of [
      [".block-chart .series text", MODELS.length],
      [".block-timeline circle + text", MODELS.length - 1],
    ]) {
      const boxes = await page.locator(selector).evaluateAll((labels) =>
        labels.map((label) => {
          const { left, right, top, bottom } = label.getBoundingClientRect();
          const edge = label.closest(".plot").getBoundingClientRect().right;
          return { text: label.textContent, left, right, middle: (top + bottom) / 2, isCut: right > edge + 1 };
        }),
      );
      const meet = (one, other) =>
        one !== other && one.left < other.right && other.left < one.right && Math.abs(one.middle - other.middle) < 11;
      assert.equal(boxes.length, count);
      assert.deepEqual(
        boxes.filter((box) => box.isCut || boxes.some((other) => meet(box, other))),
        [],
      );
    }
  });
}
