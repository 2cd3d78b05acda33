import assert from "node:assert/strict";
import { after, test } from "node:test";
import puppeteer from "puppeteer-core";
import { findProgram } from "../../scripts/browsers.ts";
import { originOf, serveFolder } from "../../scripts/static-server.ts";
import { SMALL_CONFIG } from "../node/fixtures.js";

const server = await serveFolder("dist/site");
const browser = await puppeteer.launch({
  browser: "firefox",
  executablePath: findProgram("FIREFOX", ["firefox", "firefox-esr"]),
});
after(async () => {
  await browser.close();
  server.close();
});

async function open(address, text) {
  const page = await browser.newPage();
  await page.goto(address);
  await page.waitForSelector(`::-p-text(${text})`, { visible: true });
  return page;
}

test("in Firefox a pasted config is answered, and its link opens in every view and in an embed", async () => {
  const page = await open(`${originOf(server)}/#v=1&model=Qwen/Qwen3-32B`, "At most 1 request");
  await page.$eval(
    "textarea",
    (box, text) => {
      box.value = text;
      box.dispatchEvent(new InputEvent("input"));
    },
    JSON.stringify(SMALL_CONFIG),
  );
  await page.waitForFunction(() => location.hash.includes("config="));
  const link = await page.evaluate(() => location.href);
  assert.match(await page.$eval(".table-grid", (table) => table.textContent), /24\.6 kB a token/);

  await open(link.replace("/#", "/embed.html#"), "24.6 kB a token");
  await open(`${link}&view=model`, "caches 24.6 kB a token");
  await open(`${link}&view=plan`, "Smallest set-ups");
  await open(`${link}&view=traffic`, "Workload");
});

test("in Firefox the keyboard picks a model and a remedy, and Back undoes each", async () => {
  const page = await open(`${originOf(server)}/#v=1&model=Qwen/Qwen3-8B&users=8`, "At most 12 requests");
  const answers = (text) =>
    page.waitForFunction(
      (text) => document.querySelector("#app[aria-busy=false] .headline")?.textContent.includes(text),
      {},
      text,
    );
  await page.focus("[role=combobox]");
  await page.keyboard.type("qwen3 32b");
  await page.keyboard.press("Enter");
  await answers("do not fit at once: Qwen/Qwen3-32B");
  await page.focus(".actions button");
  await page.keyboard.press("Enter");
  await answers("At most");
  assert.equal(await page.evaluate(() => document.activeElement.className), "headline");
  await page.evaluate(() => history.back());
  await answers("do not fit at once: Qwen/Qwen3-32B");
  await page.evaluate(() => history.back());
  await answers("Qwen/Qwen3-8B");
});
