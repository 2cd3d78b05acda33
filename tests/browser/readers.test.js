// What an embed's readers may do, and links and embeds written by the manual of release 0.1.0.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { csvOf, newPage, openSite, pickModel, settled, shows, site } from "./harness.js";

const QWEN = "#v=1&model=Qwen/Qwen3-8B";
const headline = (page) => page.locator(".headline").innerText();
const blocksOf = (page) =>
  page.locator(".block").evaluateAll((blocks) => blocks.map(({ classList }) => classList[1].slice("block-".length)));

async function openEmbed(page, fragment) {
  await page.goto("about:blank");
  await page.goto(`${site}embed.html${fragment}`);
  await page.locator(".report").waitFor();
  return page;
}

test("with no controls, no click changes the deployment", async (t) => {
  const page = await openEmbed(await newPage(t), `${QWEN}&view=plan&users=40&device=h100-sxm`);
  const before = await headline(page);
  assert.ok((await page.locator(".actions button").count()) > 0);
  assert.equal(await page.locator(".report :is(.actions button, .choice, button.bar):enabled").count(), 0);
  assert.match(before, /do not fit/);
});

test("readers change what the author opened, and can reset it", async (t) => {
  const page = await openEmbed(await newPage(t), `${QWEN}&users=20&weights=18GB&controls=model,kv-dtype&theme=dark`);
  const before = await headline(page);
  await page.locator(".actions button:enabled").first().click();
  await shows(page.locator(".headline"), "fp8");
  await pickModel(page, "DeepSeek-V3");
  await shows(page.getByRole("status"), "Weights (18GB)");
  await page.waitForFunction(() => document.querySelector(".credit a").href.includes("DeepSeek"));
  assert.doesNotMatch(await page.locator(".credit a").getAttribute("href"), /controls|theme|weights/);
  await page.getByRole("button", { name: "Reset" }).click();
  await shows(page.locator(".headline"), "Qwen3-8B");
  assert.equal(await headline(page), before);
});

test("every part that the old manual names is still shown by its name", async (t) => {
  const page = await newPage(t);
  for (const [settings, parts] of [
    ["users=20", "memory,grid,remedies,working"],
    ["view=model", "layers,chart,facts"],
    ["view=model&model=google/gemma-3-27b-it", "layers,chart,facts"],
    ["view=plan&engine=vllm&device=h100-sxm", "setups,budget,launch"],
  ]) {
    await openEmbed(page, `${QWEN}&${settings}&show=${parts}`);
    assert.deepEqual((await blocksOf(page)).sort(), parts.split(",").sort(), settings);
  }
});

test("every recorded link opens in the page, and the link that the page then holds answers the same", async (t) => {
  const page = await newPage(t);
  const open = async (fragment) => {
    await page.goto("about:blank");
    await page.goto(site + fragment);
    await settled(page);
    assert.equal(await page.getByRole("alert").count(), 0, fragment);
    return page.locator(".report").textContent();
  };
  for (const line of readFileSync("tests/data/links.jsonl", "utf8").trim().split("\n")) {
    const { link } = JSON.parse(line);
    const answer = await open(link.slice(link.indexOf("#")));
    assert.equal(await open(new URL(page.url()).hash), answer, link);
  }
});

test("an old link's weights hold for each of its models, and its cell is a row and a column", async (t) => {
  const page = await openSite(t, `${QWEN}&model=Qwen/Qwen3-32B&weights=18GB&variants=shipped,kv-dtype:fp8&cell=3,3`);
  // 80 − 18 − 4 GB, over 4.83 and 8.59 GB a request
  assert.match(await headline(page), /At most 6 requests of 32,768 tokens[\s\S]*Qwen3-32B/);
  assert.match(await csvOf(page), /Qwen3-8B,As shipped,147456,32768,[\d.]+,12,/);
});
