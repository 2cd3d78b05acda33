import assert from "node:assert/strict";
import { test } from "node:test";
import { newPage, openDrawer, openSite, shows, site, violations } from "./harness.js";

const SCENARIO = "#v=1&model=Qwen/Qwen3-32B&model=google/gemma-3-27b-it&device=h100-sxm&users=4";
const SCREENS = [
  { colorScheme: "light", viewport: { width: 1280, height: 900 } },
  { colorScheme: "dark", viewport: { width: 360, height: 740 } },
];
const overflow = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);

for (const screen of SCREENS) {
  const where = `${screen.colorScheme}, ${screen.viewport.width} px`;
  for (const view of ["capacity", "model", "plan", "traffic"]) {
    test(`the ${view} view, all unfolded, has no axe violations and fits (${where})`, async (t) => {
      const page = await openSite(t, `${SCENARIO}&view=${view}`, screen);
      await page.locator(".report").waitFor();
      await openDrawer(page);
      for (const summary of await page.locator("summary").all()) await summary.click();
      assert.deepEqual(await violations(page), []);
      assert.ok((await overflow(page)) <= 0);
    });
  }

  test(`an error, the Embed dialog, an embed and the guide have no axe violations (${where})`, async (t) => {
    const page = await openSite(t, SCENARIO, screen);
    await page.locator("[name=users]").fill("many");
    await shows(page, "stale");
    assert.deepEqual(await violations(page), []);
    await page.locator("[name=users]").fill("");
    await page.getByRole("button", { name: "Embed" }).click();
    await page.getByRole("button", { name: "Copy the snippet" }).waitFor();
    assert.deepEqual(await violations(page), []);

    for (const path of [`embed.html${SCENARIO}&controls=model,users`, "guide.html"]) {
      const other = await newPage(t, screen);
      await other.goto(site + path, { waitUntil: "networkidle" });
      assert.deepEqual(await violations(other), [], path);
      assert.ok((await overflow(other)) <= 0, path);
    }
  });
}

test("in print the answer stands alone, dark on light", async (t) => {
  const page = await openSite(t, `${SCENARIO}&theme=dark`);
  await page.emulateMedia({ media: "print" });
  assert.ok(await page.locator(".table-grid").isVisible());
  assert.equal(await page.locator("[name=users]").isVisible(), false);
  assert.equal(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme), "light");
});

test("the widest tables have no axe violations, and need no scrolling on a phone", async (t) => {
  for (const settings of ["device=rtx-3050-8&context=64k", "model=Qwen/Qwen3-32B&users=20&prices=h100-sxm:2.50"]) {
    const page = await openSite(t, `#v=1&view=plan&${settings}`, SCREENS[1]);
    const box = page.locator(".scroller:has(.wraps)");
    assert.equal(await box.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth), 0);
    assert.deepEqual(await violations(page), []);
  }
});
