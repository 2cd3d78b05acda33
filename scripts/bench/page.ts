// The page's bytes and times, beside any peers' pages.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import type { Server } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser } from "playwright-core";
import { launchChromium } from "../browsers.js";
import { library } from "../library.js";
import { originOf, serveFolder } from "../static-server.js";
import { wordsOf } from "./command.js";
import { CONFIG } from "./model-files.js";
import { type Table, timesTable } from "./table.js";
import { interleaved, median } from "./timing.js";
import { bytesToAnswer, type Target, timeToAnswer } from "./visit.js";

const LOAD_ROUNDS = 5;
const EDITS = 60;
const QWEN = "#v=1&model=Qwen/Qwen3-8B&device=h100-sxm";

/** From an input event to the layout of whatever it changed. */
async function timeEdits(browser: Browser, { address, input }: Target): Promise<number> {
  const page = await browser.newPage();
  await page.goto(address);
  await page.locator(`${input}:enabled`).first().waitFor({ state: "attached" });
  await page.locator(`${input}:enabled`).first().dispatchEvent("focusin");
  await page.waitForTimeout(500);
  const times = await page.evaluate<number[]>(`(async () => {
    const field = document.querySelector(${JSON.stringify(input)});
    const times = [];
    for (let edit = 0; edit < ${EDITS}; edit++) {
      await new Promise((resolve) => setTimeout(resolve, 30));
      const changed = new Promise((resolve) => new MutationObserver(resolve).observe(document.querySelector(".result") ?? document.body, { subtree: true, childList: true, characterData: true }));
      const start = performance.now();
      Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(field, String(field.type === "range" ? Number(field.min) + edit % 2 : 5000 + 397 * edit));
      field.dispatchEvent(new Event("input", { bubbles: true }));
      await changed;
      document.body.offsetHeight;
      times.push(performance.now() - start);
    }
    return times;
  })()`);
  await page.close();
  return median(times);
}

async function ourPages(): Promise<Record<string, string>> {
  return {
    "The first answer, which is in the HTML": "",
    "A preset's own page, likewise": "models/deepseek-ai/DeepSeek-V3.html",
    "A link that names a preset and nothing else": "#v=1&model=Qwen/Qwen3.5-27B",
    "A Capacity link with settings": `${QWEN}&kv-dtype=fp8`,
    "A Capacity link, a hybrid with a vision tower": "#v=1&model=Qwen/Qwen3.5-397B-A17B&device=h200-sxm&tp=8",
    "A Capacity link, a pasted config": await library.writeLink({ models: [{ config: CONFIG }] }),
    "An embed": `embed.html${QWEN}`,
    "A Model link": `${QWEN}&view=model`,
    "A Plan link": `${QWEN}&view=plan&users=200&context=32k`,
    "A Traffic link": `${QWEN}&view=traffic`,
    "A Capacity link that names an engine": `${QWEN}&engine=vllm`,
    "A Plan link that names one, and needs the whole core": `${QWEN}&view=plan&engine=vllm`,
  };
}

async function benchLoads(browser: Browser, targets: Map<string, Target>, linked: Target): Promise<Table> {
  // This first visit also has the server compress each file.
  const bytes = new Map<string, number>();
  for (const [name, target] of targets) bytes.set(name, (await bytesToAnswer(browser, target)) / 1000);

  const returning = await browser.newContext();
  const first = await returning.newPage();
  await first.goto(linked.address);
  await first.evaluate("navigator.serviceWorker.ready.then(() => {})");
  await first.close();

  const cold = (target: Target) => async (): Promise<number> => {
    const context = await browser.newContext();
    return timeToAnswer(context, target).finally(() => context.close());
  };
  const measures = {
    ...Object.fromEntries([...targets].map(([name, target]) => [name, cold(target)])),
    "A Capacity link, on a second visit": () => timeToAnswer(returning, linked),
  };
  const { headings, rows } = timesTable("Page", await interleaved(measures, LOAD_ROUNDS), "an empty page");
  await returning.close();
  return { headings: [...headings, "kB"], rows: rows.map((row) => [...row, bytes.get(String(row[0])) ?? 0]) };
}

/** Each peer is its name, its built folder, the pattern of its answer, and perhaps the selector of an input. */
export async function benchPage(peers: string[]): Promise<Table[]> {
  const servers: Server[] = [];
  async function served(folder: string): Promise<string> {
    const server = await serveFolder(folder, { brotli: true });
    servers.push(server);
    return `${originOf(server)}/`;
  }
  const empty = mkdtempSync(join(tmpdir(), "kvcalc-"));
  writeFileSync(join(empty, "index.html"), "<!doctype html><p>empty");
  const site = await served("dist/site");
  const ours = (path: string, input = "[name=context]"): Target => ({ address: site + path, input });
  const theirs: [string, Target][] = [];
  for (const [name = "", folder = "", answer, input] of peers.map(wordsOf)) {
    theirs.push([name, { address: await served(folder), answer, input }]);
  }

  const browser = await launchChromium();
  const pages = new Map([
    ["An empty page", { address: await served(empty), answer: "empty" }],
    ...theirs,
    ...Object.entries(await ourPages()).map(([name, path]): [string, Target] => [name, ours(path)]),
  ]);
  const loads = await benchLoads(browser, pages, ours(QWEN));

  const edited: [string, Target][] = [
    ["Capacity", ours("#v=1&model=Qwen/Qwen3-8B")],
    ["Capacity on an H100 under vLLM, with speeds", ours(`${QWEN}&engine=vllm`)],
    ["Model", ours(`${QWEN}&view=model`)],
    ["Plan under vLLM, in the worker", ours(`${QWEN}&view=plan&engine=vllm&users=200`)],
    ["Traffic, in the worker", ours(`${QWEN}&view=traffic&prompt=2000&output=300`, "[name=prompt]")],
    ...theirs.filter(([, { input }]) => input),
  ];
  const edits = await interleaved(
    Object.fromEntries(edited.map(([name, target]) => [name, () => timeEdits(browser, target)])),
    1,
  );

  await browser.close();
  for (const server of servers) server.close().closeAllConnections();
  rmSync(empty, { recursive: true });
  return [loads, timesTable("Edit", edits)];
}
