import assert from "node:assert/strict";
import { resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { writeLink } from "../../dist/lib/node.js";
import { HOSTILE_NAME, SMALL_CONFIG } from "../node/fixtures.js";
import { asFile, csvOf, downloaded, newPage, openSite, paste, STRICT_POLICY, serve, shows, site } from "./harness.js";

const EXAMPLE = "At most 12 requests of 32,768 tokens";
const QWEN = "#v=1&model=Qwen/Qwen3-8B";

test("the first answer is in the HTML, but never under a link", async (t) => {
  const page = await newPage(t);
  await page.route("**/*.js", (route) => route.abort());
  await page.goto(site);
  await shows(page, EXAMPLE);
  await page.goto("about:blank");
  await page.goto(`${site}#v=1&model=Qwen/Qwen3-32B`);
  assert.equal(await page.getByText(EXAMPLE).isVisible(), false);
});

test("a pasted config gives a grid, a CSV and a link that restores it all", async (t) => {
  const page = await openSite(t);
  await paste(page, JSON.stringify(SMALL_CONFIG));
  await page.getByLabel("Memory", { exact: true }).fill("24GB");
  await page.getByLabel("Add a variant").selectOption("window:4k");
  await page.getByRole("button", { name: "Remove No GQA" }).click();
  await page.waitForURL(/variants=shipped,kv-dtype:int8,window:4k/);
  const csv = await csvOf(page);
  // 430,490,624 parameters: (24e9 − 860,981,248 − 1.2e9) / (24,576 × 32,768) = 27.2
  assert.match(csv, /As shipped,24576,32768,0\.805306,27,/);

  const reopened = await openSite(t, new URL(page.url()).hash);
  assert.equal(await csvOf(reopened), csv);
  assert.deepEqual(JSON.parse(await reopened.getByLabel("Paste a config.json").inputValue()), SMALL_CONFIG);
});

test("uploaded and dropped files become models", async (t) => {
  const page = await openSite(t);
  await page
    .locator(".models input[type=file]")
    .setInputFiles([asFile("one.json", SMALL_CONFIG), asFile("two.json", { ...SMALL_CONFIG, num_key_value_heads: 1 })]);
  await shows(page, "6.14 kB a token");
  const dataTransfer = await page.evaluateHandle(
    (text) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], "three.json"));
      return transfer;
    },
    JSON.stringify({ ...SMALL_CONFIG, num_key_value_heads: 2 }),
  );
  await page.dispatchEvent("main", "drop", { dataTransfer });
  await shows(page.locator(".group"), "three");
  assert.deepEqual(await page.locator(".group").allInnerTexts(), ["one", "two", "three"]);
});

test("bad input is kept, explained and marks the result as stale", async (t) => {
  const page = await openSite(t);
  const bad = JSON.stringify({ ...SMALL_CONFIG, num_hidden_layers: -3 });
  await paste(page, bad);
  await shows(page.getByRole("alert"), "num_hidden_layers");
  await shows(page, "stale");
  assert.equal(await page.getByLabel("Paste a config.json").inputValue(), bad);
  assert.ok(await page.getByRole("button", { name: "Download CSV" }).isDisabled());
  await paste(page, JSON.stringify(SMALL_CONFIG));
  await shows(page, "24.6 kB a token");
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("the keyboard alone picks a preset and a cell", async (t) => {
  const page = await openSite(t);
  const tabTo = async (target) => {
    for (
      let presses = 0;
      presses < 60 && !(await target.evaluate((element) => element === document.activeElement));
      presses++
    ) {
      await page.keyboard.press("Tab");
    }
  };
  await tabTo(page.getByRole("combobox", { name: "Model" }));
  await page.keyboard.type("qwen3-32b");
  await page.keyboard.press("Enter");
  await shows(page, "Qwen/Qwen3-32B on one");
  await tabTo(page.locator(".count").first());
  await page.keyboard.press("Enter");
  await shows(page, "At most 9 requests of 4,096 tokens");
  await shows(page, "× 4,096 tokens = 1,073,741,824 B");
});

test("a preset typed whole, in any case, comes before longer ones", async (t) => {
  const page = await openSite(t, QWEN);
  await page.getByRole("combobox", { name: "Model" }).fill("deepseek v3");
  await page.keyboard.press("Enter");
  await shows(page, "deepseek-ai/DeepSeek-V3 on one");
});

test("a shape can be typed, and its layers corrected", async (t) => {
  const page = await openSite(t, `${QWEN}&view=model`);
  await page.getByRole("button", { name: "Type a shape" }).click();
  await page.getByLabel("Layers", { exact: true }).fill("10");
  await shows(page, "caches 41 kB a token");
  await page.getByText("Correct the layers").click();
  await page.locator(".rest").getByLabel("KV heads").fill("1");
  await shows(page, "caches 5.12 kB a token");
});

test("a change that is offered makes it fit", async (t) => {
  const page = await openSite(
    t,
    "#v=1&model=meta-llama/Llama-3.1-70B-Instruct&view=plan&users=50&context=32k&device=h100-sxm&tp=8&engine=vllm",
  );
  await shows(page, "do not fit");
  await page.getByRole("button", { name: /Use an fp8 cache/ }).click();
  await shows(page, /--kv-cache-dtype fp8/);
  await page.locator(".report.fits").waitFor();
});

test("a launch command fills in the scenario", async (t) => {
  const page = await openSite(t, `${QWEN}&view=plan&device=h200`);
  await paste(page, "vllm serve Qwen/Qwen3-32B -tp 2 --max-model-len 8192");
  await shows(page, /8,192 tokens fit at once: Qwen\/Qwen3-32B on 2 × NVIDIA H200.*vLLM/);
});

for (const [fragment, message] of [
  ["#v=1&begin&model=Qwen/Qwen3-8B&context=3", "cut off"],
  ["#v=9&model=Qwen/Qwen3-8B", "newer"],
]) {
  test(`${fragment} says so, and shows no numbers`, async (t) => {
    const page = await openSite(t, fragment);
    await shows(page.getByRole("alert"), message);
    assert.equal(await page.locator(".report").count(), 0);
    assert.equal(new URL(page.url()).hash, fragment);
  });
}

test("a link to a Hub model contacts nobody until the look-up is chosen", async (t) => {
  const page = await newPage(t);
  const asked = [];
  await page.route(/huggingface\.co/, (route) => {
    asked.push(route.request().url());
    const headers = { "Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "*" };
    const found = route.request().url().endsWith("/config.json");
    route.fulfill(
      found
        ? { json: SMALL_CONFIG, headers }
        : { status: 404, headers: { ...headers, "X-Error-Code": "EntryNotFound" } },
    );
  });
  await page.goto(`${site}#v=1&model=some/model`);
  const offer = page.getByRole("button", { name: "Look it up on Hugging Face" });
  await offer.waitFor();
  assert.deepEqual(asked, []);
  await offer.click();
  await shows(page, "24.6 kB a token");
  await page.waitForURL(/config=/);
});

test("a stranger's model name stays text", async (t) => {
  const page = await openSite(t, await writeLink({ models: [{ name: HOSTILE_NAME, config: SMALL_CONFIG }] }));
  await shows(page, "<img src=x");
  await page.getByRole("button", { name: "Embed" }).click();
  const svg = String(await downloaded(page, page.getByRole("button", { name: "SVG of Memory" })));
  const parsed = await page.evaluate(
    (text) => new DOMParser().parseFromString(text, "image/svg+xml").querySelectorAll("img,parsererror").length,
    svg,
  );
  assert.equal(parsed, 0);
  assert.doesNotMatch(await page.getByLabel("Snippet", { exact: true }).inputValue(), /<img/);
  assert.equal(await page.evaluate(() => window.hacked), undefined);
});

test("a module that fails to load, and a browser without WebAssembly, get a message", async (t) => {
  const page = await newPage(t);
  await page.route("**/*.wasm", (route) => route.abort());
  await page.goto(site + QWEN);
  await shows(page.getByRole("alert"), "could not be loaded");

  const bare = await newPage(t);
  await bare.addInitScript(() => delete window.WebAssembly);
  await bare.goto(site);
  await shows(bare.getByRole("alert"), "needs WebAssembly");
});

test("the page works under a host's strict policy", async (t) => {
  const { origin } = await serve("dist/site", { headers: { "Content-Security-Policy": STRICT_POLICY } });
  const page = await newPage(t);
  await page.goto(`${origin}/#v=1&model=Qwen/Qwen3-32B`);
  await shows(page, "At most 1 request of 32,768 tokens");
  await page.waitForFunction(() => getComputedStyle(document.querySelector("main")).display === "grid");
});

test("the single file works from disk, with no network", async (t) => {
  const page = await newPage(t, { offline: true });
  await page.goto(pathToFileURL(resolve("dist/site/kvcalc.html")).href);
  await paste(page, JSON.stringify(SMALL_CONFIG));
  await shows(page, "24.6 kB a token");
  await page.getByRole("button", { name: "Plan", exact: true }).click();
  await shows(page, "Smallest set-ups");
});
