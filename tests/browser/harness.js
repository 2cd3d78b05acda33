import { createRequire } from "node:module";
import { after } from "node:test";
import { launchChromium } from "../../scripts/browsers.ts";
import { originOf, serveFolder } from "../../scripts/static-server.ts";

export const STRICT_POLICY =
  "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; connect-src 'self'; img-src data:";

/** Serves a folder until the tests end, and returns its origin. */
export async function serve(folder, options) {
  const server = await serveFolder(folder, options);
  after(() => server.close().closeAllConnections());
  return { origin: originOf(server), server };
}

/** Under a sub-path, as many hosts would have it. */
export const site = `${(await serve("dist")).origin}/site/`;

const browser = await launchChromium();
after(() => browser.close());

/** A page that fails its test on any uncaught error. */
export async function newPage(context, options = {}) {
  const page = await (await browser.newContext({ viewport: { width: 1280, height: 900 }, ...options })).newPage();
  page.setDefaultTimeout(30_000);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  context.after(async () => {
    await page.context().close();
    if (errors.length) throw errors[0];
  });
  return page;
}

/** Effects wait for a frame. With late frames a second draw overtakes them, as it does on a fast machine. */
export const delayFrames = (page) =>
  page.evaluate(() => {
    const wait = setTimeout;
    const PREACT_FRAME_TIMEOUT = 35;
    window.requestAnimationFrame = (callback) => wait(callback, 500);
    window.setTimeout = (callback, ms, ...rest) => wait(callback, ms === PREACT_FRAME_TIMEOUT ? 500 : ms, ...rest);
  });

export async function openSite(context, fragment = "", options = {}) {
  const page = await newPage(context, options);
  await page.goto(site + fragment);
  await page.locator(".app:not([disabled])").waitFor();
  return page;
}

/** On a phone, the settings past the first few. */
export async function openDrawer(page) {
  const handle = page.getByRole("button", { name: "More settings" });
  if (await handle.isVisible()) await handle.click();
}

/** Waits until the answer and the address are those of the last edit. */
export async function settled(page) {
  await page.evaluate(() => new Promise(requestAnimationFrame));
  await page.locator("#app[aria-busy=false]").waitFor();
}

export const shows = (scope, text) => scope.getByText(text).first().waitFor();

export async function downloaded(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return Buffer.concat(await (await download.createReadStream()).toArray());
}

export const csvOf = async (page) => String(await downloaded(page, page.getByRole("button", { name: "Download CSV" })));

export const paste = (page, text) => page.getByLabel("Paste a config.json").fill(text);

export const asFile = (name, config) => ({
  name,
  mimeType: "application/json",
  buffer: Buffer.from(JSON.stringify(config)),
});

export async function pickModel(page, name, label = /^Model( 1)?$/) {
  await page.getByRole("combobox", { name: label }).fill(name);
  await page.keyboard.press("Enter");
}

const axe = createRequire(import.meta.url)("axe-core").source;

export async function violations(page) {
  await page.evaluate(axe);
  const results = await page.evaluate(() => window.axe.run({ iframes: false }));
  return results.violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`));
}
