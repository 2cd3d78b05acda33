// An article on another origin, with snippets from the Embed dialog. Both hosts send a strict policy.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "../node/fixtures.js";
import { downloaded, newPage, openSite, STRICT_POLICY, serve, shows } from "./harness.js";

const host = await serve("dist/site", { headers: { "Content-Security-Policy": STRICT_POLICY } });
const folder = scratchFolder();
const blog = await serve(folder, {
  headers: { "Content-Security-Policy": `default-src 'none'; script-src ${host.origin}; frame-src ${host.origin}` },
});
const SANDBOX = "allow-scripts allow-same-origin allow-downloads allow-popups";
const NARROW = { viewport: { width: 336, height: 700 } }; // 320 px between the body's margins
const EXAMPLE = "At most 12 requests";

let articles = 0;
async function openArticle(t, body, options = NARROW) {
  const name = `${articles++}.html`;
  writeFileSync(join(folder, name), `<!doctype html><meta charset="utf-8"><title>An article</title>${body}`);
  const page = await newPage(t, options);
  await page.goto(`${blog.origin.replace("127.0.0.1", "localhost")}/${name}`);
  return page;
}

async function snippetOf(t, form, fragment = "", control = "Memory") {
  const page = await openSite(t, fragment);
  await page.getByRole("button", { name: "Embed" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("button", { name: "Copy the snippet" }).waitFor();
  await dialog.getByRole("checkbox", { name: control, exact: true }).last().check();
  await dialog.getByLabel("Where kvcalc is hosted").fill(host.origin);
  await dialog.getByLabel("Form").selectOption(form);
  return dialog.getByLabel("Snippet", { exact: true }).inputValue();
}

const overflowOf = (frame) =>
  frame
    .locator("html")
    .evaluate((html) => [html.scrollWidth - html.clientWidth, html.scrollHeight - html.clientHeight]);

test("a plain iframe works in a sandbox, fits 320 px, and is a good guest", async (t) => {
  const page = await openArticle(t, (await snippetOf(t, "iframe")).replace("<iframe", `<iframe sandbox="${SANDBOX}"`));
  const frame = page.frameLocator("iframe");
  await shows(frame, EXAMPLE);
  assert.deepEqual(await overflowOf(frame), [0, 0]);
  assert.deepEqual(await page.evaluate(() => [document.activeElement.tagName, scrollY]), ["BODY", 0]);

  const history = await page.evaluate(() => window.history.length);
  await frame.getByLabel("Memory").fill("24GB");
  await shows(frame, "At most 1 request");
  assert.equal(await page.evaluate(() => window.history.length), history);
  assert.deepEqual(await page.context().storageState(), { cookies: [], origins: [] });
  assert.match(
    String(await downloaded(page, frame.getByRole("button", { name: "Download CSV" }))),
    /concurrent_requests_24gb/,
  );

  const [full] = await Promise.all([page.context().waitForEvent("page"), frame.getByRole("link").click()]);
  await shows(full, "one 24 GB device");
});

test("a tighter sandbox shows a plain message", async (t) => {
  const page = await openArticle(
    t,
    `<iframe sandbox="allow-scripts" src="${host.origin}/embed.html#v=1&model=Qwen/Qwen3-8B"></iframe>`,
  );
  await shows(page.frameLocator("iframe"), "allow-same-origin");
});

test("the element shows its table without scripts, and the live view with them", async (t) => {
  const snippet = await snippetOf(t, "element");
  await shows(await openArticle(t, snippet, { javaScriptEnabled: false }), "98 (604 MB)");

  const page = await openArticle(t, snippet, { ...NARROW, colorScheme: "dark" });
  const frame = page.frameLocator("iframe");
  await shows(frame, EXAMPLE);
  await page.getByText("98 (604 MB)").first().waitFor({ state: "hidden" });
  assert.deepEqual(await overflowOf(frame), [0, 0]);
  assert.equal(
    await frame.locator(".embed").evaluate((embed) => getComputedStyle(embed).backgroundColor),
    "rgb(27, 30, 35)",
  );
});

test("an element whose module fails keeps its table", async (t) => {
  const page = await openArticle(t, "");
  await page.context().route("**/*.wasm", (route) => route.abort());
  await page.setContent(await snippetOf(t, "element"));
  await page.frameLocator("iframe").getByRole("alert").waitFor({ state: "attached" });
  await page.evaluate(() => new Promise(requestAnimationFrame));
  assert.ok(await page.getByText("98 (604 MB)").first().isVisible());
});

test("a plain iframe may copy", async (t) => {
  const fragment = "#v=1&model=Qwen/Qwen3-8B&view=plan&engine=vllm&device=h100-sxm";
  const snippet = (await snippetOf(t, "iframe", fragment)).replace(/show=[^&]*/, "show=launch");
  const page = await openArticle(t, snippet, { ...NARROW, permissions: ["clipboard-read", "clipboard-write"] });
  await page.frameLocator("iframe").getByRole("button", { name: "Copy" }).click();
  await shows(page.frameLocator("iframe"), "Copied");
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), /^vllm serve Qwen/);
});

test("ten elements load as they are neared, and download the module once", async (t) => {
  const snippet = await snippetOf(t, "element");
  let downloads = 0;
  host.server.on("request", ({ url }) => {
    if (url.endsWith(".wasm")) downloads++;
  });
  const page = await openArticle(t, snippet.repeat(10));
  await shows(page.frameLocator("iframe").first(), EXAMPLE);
  assert.ok((await page.locator("iframe").count()) < 10);
  for (const element of await page.locator("kv-calc").all()) {
    await element.scrollIntoViewIfNeeded();
    await shows(element.frameLocator("iframe"), EXAMPLE);
  }
  assert.equal(downloads, 1);
});

test("static forms carry the assumptions and the permalink", async (t) => {
  const fragment = "#v=1&model=google/gemma-3-27b-it&view=model";
  assert.match(
    await snippetOf(t, "markdown"),
    /\| As shipped .* \| 98 \(604 MB\) \|[\s\S]*shipped weights[\s\S]*#v=1&begin/,
  );

  const page = await openSite(t, fragment);
  await page.getByRole("button", { name: "Embed" }).click();
  const svg = String(await downloaded(page, page.getByRole("button", { name: /SVG of One request/ })));
  assert.match(svg, /<polyline[\s\S]*href="http[^"]*#v=1&amp;begin&amp;model=google/);
  const png = await downloaded(page, page.getByRole("button", { name: /PNG of One request/ }));
  assert.deepEqual([png.toString("latin1", 1, 4), png.readUInt32BE(16)], ["PNG", 1520]);
});

for (const [view, text] of [
  ["model", "caches 147 kB a token"],
  ["plan", "At most 9 requests"],
  ["traffic", "of this traffic"],
]) {
  test(`the ${view} view embeds in a sandbox too`, async (t) => {
    const snippet = await snippetOf(t, "iframe", `#v=1&model=Qwen/Qwen3-8B&view=${view}`, "Model");
    const frame = (await openArticle(t, snippet.replace("<iframe", `<iframe sandbox="${SANDBOX}"`))).frameLocator(
      "iframe",
    );
    await shows(frame, text);
    assert.deepEqual(await overflowOf(frame), [0, 0]);
  });
}
