// Where things stand: each setting has a field, and its answer stays in sight.
import assert from "node:assert/strict";
import { test } from "node:test";
import { catalog } from "../../dist/lib/node.js";
import { newPage, openDrawer, openSite, settled, shows, site } from "./harness.js";

const QWEN = "#v=1&model=Qwen/Qwen3-8B";
const PHONE = { viewport: { width: 360, height: 740 } };

const isInSight = (locator) =>
  locator.evaluate((element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return top >= 0 && top < bottom && bottom <= innerHeight;
  });

/** These are set by a paste, a click or a control of their own. */
const WITHOUT_A_FIELD =
  "command source server log variables units cell view theme controls show sort rank-by variants devices prices workload replayed";

for (const view of ["capacity", "model", "plan", "traffic"]) {
  test(`each setting that acts in the ${view} view has one field there`, async (t) => {
    const page = await openSite(t, `${QWEN}&view=${view}&engine=vllm&device=h100-sxm&prompt=1k&turns=2&price=2`);
    await settled(page);
    for (const summary of await page.locator(".side summary").all()) await summary.click();
    await settled(page);
    const fields = await page.locator(".side .field > [name]").evaluateAll((all) => all.map(({ name }) => name));
    const wrong = (await catalog()).settings
      .filter(({ views, engines }) => views.includes(view) && (!engines.length || engines.includes("vllm")))
      .map(({ name }) => [name, fields.filter((field) => field === name).length])
      .filter(([name, count]) => count !== 1 && !WITHOUT_A_FIELD.split(" ").includes(name));
    assert.deepEqual(wrong, []);
  });

  test(`on a phone the ${view} view's sentence is on the first screen`, async (t) => {
    const page = await openSite(t, `${QWEN}&view=${view}`, PHONE);
    assert.ok(await isInSight(page.locator(".headline")));
  });
}

test("a setting far down the list is changed in sight of its answer", async (t) => {
  for (const [screen, answer] of [
    [PHONE, ".glance"],
    [{}, ".headline"],
  ]) {
    const page = await openSite(t, QWEN, screen);
    await openDrawer(page);
    for (const title of ["KV cache", "Parallelism"]) await page.locator(".side summary", { hasText: title }).click();
    await page.locator("[name=replicas]").fill("2");
    await shows(page.locator(answer), "At most 24 requests");
    assert.ok(await isInSight(page.locator(answer)));
  }
});

test("a preset's page comes alive, and an edit leaves its address", async (t) => {
  const page = await newPage(t);
  // A development build writes pages for the first few alone.
  const [id] = (await catalog()).presets;
  const address = `${site}models/${id}.html`;
  await page.goto(address);
  await settled(page);
  assert.equal(page.url(), address);
  const sentence = await page.locator(".headline").textContent();
  await page.getByRole("button", { name: "Model", exact: true }).click();
  await shows(page, "Layers, first to last");
  await page.waitForURL(`${site}#v=1&begin&model=${id}&view=model&end`);
  await page.goBack();
  await shows(page, sentence);
  assert.equal(await page.getByRole("link", { name: "All models" }).getAttribute("href"), `${site}models/`);
});
