// One visit to a page over a slow line: the time and the bytes that its answer takes.
import type { Browser, BrowserContext, Page } from "playwright-core";

export interface Target {
  address: string;
  /** A pattern that a peer's text matches once it has answered. kvcalc has when its headline shows. */
  answer?: string;
  /** The selector of an input whose edits change the answer. */
  input?: string;
}

const SLOW_LINE = { offline: false, latency: 150, downloadThroughput: 200_000, uploadThroughput: 100_000 };

/** Leaves the time of the first frame that shows the answer in the page's `answered`. */
async function visit(context: BrowserContext, { address, answer }: Target): Promise<Page> {
  const page = await context.newPage();
  const session = await context.newCDPSession(page);
  await session.send("Network.enable");
  await session.send("Network.emulateNetworkConditions", SLOW_LINE);
  const isShown = answer
    ? `new RegExp(${JSON.stringify(answer)}).test(document.body?.innerText)`
    : `document.querySelector(".headline")?.checkVisibility({ visibilityProperty: true })`;
  await page.addInitScript(`globalThis.answered = new Promise((resolve) => {
    const look = () => ${isShown} ? resolve(performance.now()) : requestAnimationFrame(look);
    requestAnimationFrame(look);
  })`);
  await page.goto(address, { waitUntil: "commit" });
  return page;
}

export async function timeToAnswer(context: BrowserContext, target: Target): Promise<number> {
  const page = await visit(context, target);
  return page.evaluate<number>("answered").finally(() => page.close());
}

/** As sent, of the files that had come by then. */
export async function bytesToAnswer(browser: Browser, target: Target): Promise<number> {
  const context = await browser.newContext();
  const page = await visit(context, target);
  const bytes = await page.evaluate<number>(`answered.then(() =>
    performance.getEntriesByType("resource").reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0))`);
  // An answer in the HTML may show before the HTML has a size.
  await page.waitForLoadState();
  const html = await page.evaluate<number>(`performance.getEntriesByType("navigation")[0].encodedBodySize`);
  await context.close();
  return bytes + html;
}
