// What the site fetches, stores and writes at build time.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { catalog, writeLink } from "../../dist/lib/node.js";
import { SMALL_CONFIG } from "../node/fixtures.js";
import { newPage, openSite, serve, shows, site } from "./harness.js";

const QWEN = "#v=1&model=Qwen/Qwen3-8B";
const PAGE = "models/Qwen/Qwen3-8B.html";

async function modulesFetched(t, path) {
  const page = await newPage(t, { serviceWorkers: "block" });
  const modules = [];
  page.on("request", (request) => modules.push(...(/(?<=\/)\w+(?=-\w+\.wasm$)/.exec(request.url()) ?? [])));
  await page.goto(site + path);
  await page.locator(".headline:visible").waitFor();
  return modules.sort();
}

for (const [path, modules] of [
  [`${QWEN}&device=h100-sxm&kv-dtype=fp8`, ["capacity"]],
  [`embed.html${QWEN}`, ["capacity"]],
  [await writeLink({ models: [{ config: SMALL_CONFIG }] }), ["capacity", "reader"]],
  [`${QWEN}&view=model`, ["model"]],
  [`${QWEN}&view=plan&users=50`, ["plan"]],
  [`${QWEN}&view=traffic`, ["engines"]],
  [`${QWEN}&engine=vllm`, ["engines"]],
  [`${QWEN}&engine=vllm&view=plan`, ["full"]],
]) {
  test(`${path.slice(0, 60)} fetches ${modules.join(" and ")} alone, and once`, async (t) => {
    assert.deepEqual(await modulesFetched(t, path), modules);
  });
}

test("a link that names only a preset shows its answer before any module has come, and no other link does", async (t) => {
  const page = await newPage(t, { serviceWorkers: "block" });
  await page.route("**/*.wasm", () => {});
  await page.goto(`${site}#v=1&model=Qwen/Qwen3-32B`, { waitUntil: "domcontentloaded" });
  assert.match(await page.locator(".headline:visible").innerText(), /Qwen3-32B/);

  await page.goto("about:blank");
  await page.goto(`${site}#v=1&model=Qwen/Qwen3-32B&tp=2`, { waitUntil: "domcontentloaded" });
  assert.equal(await page.locator(".headline:visible").count(), 0);
});

test("a plan is made off the page's thread", async (t) => {
  const page = await newPage(t);
  await page.addInitScript(() => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (job) {
      window.sent = JSON.parse(job.inputs[0]).ask;
      postMessage.call(this, job);
    };
  });
  await page.goto(`${site}${QWEN}&view=plan&users=50`);
  await page.locator(".headline:visible").waitFor();
  assert.equal(await page.evaluate(() => window.sent), "plan");
});

test("a second visit answers in every view with the server gone", async (t) => {
  const { origin, server } = await serve("dist/site");
  const first = await newPage(t);
  await first.goto(`${origin}/${PAGE}`);
  await first.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  server.close().closeAllConnections();
  for (const view of ["capacity", "model", "plan", "traffic"]) {
    const page = await first.context().newPage();
    await page.goto(`${origin}/#v=1&model=Qwen/Qwen3-32B&engine=vllm&device=h200-sxm&view=${view}`);
    await page.locator(".headline:visible").waitFor();
    assert.match(await page.locator(".result").innerText(), /Qwen3-32B/, view);
  }
});

test("each preset has a page with its answer, and is in the index and the sitemap", async () => {
  const [index, sitemap] = ["models/index.html", "sitemap.xml"].map((path) =>
    readFileSync(`dist/site/${path}`, "utf8"),
  );
  for (const id of (await catalog()).presets) {
    const html = readFileSync(`dist/site/models/${id}.html`, "utf8");
    assert.ok(html.includes(`<title>${id}: `) && html.includes('class="headline'), id);
    assert.match(html, /<meta name="description" content="[^"]*\d[^"]*">/, id);
    assert.ok(index.includes(`href="${id}.html"`) && sitemap.includes(`/models/${id}.html<`), id);
  }
});

test("a preset's page answers without scripts", async (t) => {
  const page = await newPage(t, { javaScriptEnabled: false });
  await page.goto(site + PAGE);
  await shows(page, "At most 12 requests");
});

test("a preset's page comes alive as the calculator", async (t) => {
  const page = await openSite(t, "models/Qwen/Qwen3-32B.html");
  assert.match(await page.locator(".headline").innerText(), /Qwen3-32B/);
  await page.locator("[name=context]").fill("1000");
  await shows(page, /requests of 1,000 tokens.*Qwen3-32B/);
  await page.waitForURL((url) => url.href.startsWith(`${site}#`) && url.hash.includes("Qwen3-32B&context=1000"));
  await page.getByRole("button", { name: "Plan" }).click();
  await page.waitForURL(/view=plan/);
  await page.locator("#app[aria-busy=false] .headline").waitFor();
});

test("the site links its index of models and the offline file", async (t) => {
  const page = await openSite(t, PAGE);
  const links = await page.locator("footer a").evaluateAll((all) => all.map((link) => link.href));
  for (const path of ["models/", "kvcalc.html"]) {
    assert.ok(links.includes(site + path) && existsSync(`dist/site/${path}`), path);
  }
});
