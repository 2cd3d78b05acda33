// Random sequences of edits, pastes, remedies, reloads and Backs. After each step the screen must equal its own link
// opened afresh, and nothing may be said to fit that exceeds its devices. SEED and ROUNDS explore further.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { catalog, fit, inspect, readLink } from "../../dist/lib/node.js";
import { SMALL_CONFIG } from "../node/fixtures.js";
import { newPage, openSite, paste, pickModel, settled, site } from "./harness.js";

const SEED = Number(process.env.SEED ?? 1);
const ROUNDS = Number(process.env.ROUNDS ?? 2);

const MODELS = ["Qwen3-8B", "Qwen3-32B", "Llama-3.1-70B", "DeepSeek-V3", "gemma-3-27b-it"];
const CHOICES = { device: ["h100-sxm", "rtx-4090", "h200", ""], engine: ["vllm", "sglang", "llama.cpp", ""] };
const TEXTS = { users: ["1", "8", "200"], tp: ["1", "2", "8"], context: ["8k", "4k, 32k"], memory: ["24GB", ""] };
const PASTES = [
  JSON.stringify(SMALL_CONFIG),
  JSON.stringify({ ...SMALL_CONFIG, num_hidden_layers: 400, hidden_size: 8192 }),
  "vllm serve Qwen/Qwen3-8B --max-model-len 8192 --kv-cache-memory-bytes 10G",
  "llama-server -m Qwen3-8B-Q4_K_M.gguf -c 8192",
  readFileSync("tests/fuzz/seeds/log/vllm", "utf8"),
];
/** Each starts with a fact that must not outlive its owner. */
const STARTS = {
  capacity: "weights=18GB&users=20",
  model: "weights=18GB&model=google/gemma-3-27b-it",
  plan: "device=h100-sxm&engine=vllm&kv-pool=50GB&users=20",
  traffic: "device=h100-sxm&kv-pool=50GB",
};

function randomFrom(seed) {
  let state = seed;
  return (items) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return items[Math.floor((state / 2 ** 32) * items.length)];
  };
}

function movesOn(page, oneOf, home) {
  const any = async (selector) => {
    const target = oneOf(await page.locator(selector).locator("visible=true").all());
    await target?.click();
    return target ? `click one of ${selector}` : "";
  };
  const edit = async (values, method) => {
    const name = oneOf(Object.keys(values));
    const value = oneOf(values[name]);
    const field = page.locator(`[name=${name}]`).locator("visible=true");
    if (!(await field.count())) return "";
    await field.first()[method](value);
    return `set ${name} to "${value}"`;
  };
  const done = async (words, promise) => promise.then(() => words);
  return [
    () => edit(CHOICES, "selectOption"),
    () => edit(TEXTS, "fill"),
    (name = oneOf(MODELS)) => done(`pick ${name}`, pickModel(page, name)),
    (text = oneOf(PASTES)) => done(`paste ${text.slice(0, 40)}`, paste(page, text)),
    () => any(".actions button, .choice, button.bar"),
    async (name = oneOf(MODELS)) => {
      if (!(await any(".links button:text-matches('Compare another|What can I run')"))) return "";
      await settled(page);
      const isAdding = await page.getByRole("combobox", { name: "Add a model" }).count();
      return isAdding ? done(`add ${name}`, pickModel(page, name, "Add a model")) : "clear the model";
    },
    () => any(".count, .sorter, .models [aria-label^=Remove]"),
    (tab = oneOf([home, home, home, ...Object.keys(STARTS)])) =>
      done(`open ${tab}`, page.locator("nav").getByRole("button", { name: tab }).click()),
    () => done("reload", page.reload()),
    async () => ((await page.evaluate(() => navigation.canGoBack)) ? done("go back", page.goBack()) : ""),
  ];
}

/** What a reader would copy down: the fields, and the answer or the error in its place. */
async function screenOf(page) {
  await settled(page);
  // Text that was refused is in no link.
  const discard = page.getByRole("button", { name: "Discard that text" });
  if (await discard.count()) await discard.click();
  return page.evaluate(() => ({
    link: location.hash.split("&").sort(),
    // The buttons for pictures load later.
    answer: (
      document.querySelector(".result .problem p") ?? document.querySelector(".result .report")
    ).textContent.replaceAll("SVGPNG", ""),
    // A long list opens folded, under its names.
    models:
      document.querySelector(".models summary small")?.textContent ??
      [...document.querySelectorAll(".models [role=combobox]")].flatMap(({ value }) => value || []).join(", "),
    fields: Object.fromEntries(
      [...document.querySelectorAll(".first .field > [name]:not([type=file])")].map(({ name, value }) => [name, value]),
    ),
  }));
}

const { devices } = await catalog();

/** The deployment that the sentence is about, where that is the link's own and it is all on the devices. */
async function deploymentOf({ models, settings: { log: _, ...settings } }) {
  const [place = 1, variant = 1] = settings.view ? [] : (settings.cell ?? "1,1").split(",").map(Number);
  const isNamed = settings.device || settings.memory;
  if (!models.length || variant > 1 || settings.engine === "llama.cpp" || (settings["kv-pool"] && !isNamed)) return;
  const question = { models: [models[place - 1]], settings };
  const { data } = await fit(question);
  const memory = devices.find(({ id }) => id === settings.device && !settings.memory)?.memory_bytes;
  return { ...question, count: data.devices, memory: memory ?? data.per_device.memory_bytes, data };
}

/** Judged by the model's own figures, which know nothing of pools and engines. Says whether there was a claim. */
async function checkWithinDevices(page, link) {
  const claim = page.locator(".result > :not(.stale) > .report.fits .headline");
  const deployment = (await claim.count()) && (await deploymentOf(await readLink(link)));
  // Plan may lead with another set-up than the link's.
  if (!deployment || (link.includes("view=plan") && !/&(device|memory)=/.test(link))) return false;
  const { models, settings, count, memory, data } = deployment;
  // A stated size is the user's word about the model that it came with.
  if (settings.weights) assert.match(link, /model=Qwen\/Qwen3-8B|model=google\/gemma-3-27b-it/);
  const [, requests = "0", context = "1"] = /([\d,]+) requests? of ([\d,]+) tokens/.exec(await claim.innerText()) ?? [];
  const own = { weights: settings.weights, "weight-dtype": settings["weight-dtype"], "kv-dtype": settings["kv-dtype"] };
  const { data: whole } = await inspect({ models, settings: { ...own, context: context.replaceAll(",", "") } });
  const caches = Number(requests.replaceAll(",", "")) * whole.cache[0].bytes;
  const pools = settings["kv-pool"] ? data.per_device.kv_pool_bytes * count : 0;
  assert.ok(whole.served_weight_bytes + Math.max(caches, pools) <= memory * count, "it is said to fit, and cannot");
  return true;
}

/** Each round has every move once. */
function* shuffled(moves, oneOf) {
  for (let round = 0; round < ROUNDS; round++) {
    const left = [...moves];
    while (left.length) yield left.splice(left.indexOf(oneOf(left)), 1)[0];
  }
}

let claimsChecked = 0;

for (const [index, [view, start]] of Object.entries(STARTS).entries()) {
  test(`from the ${view} view, every screen equals its link opened afresh`, async (t) => {
    const oneOf = randomFrom(Math.imul(SEED * 4 + index, 2654435761));
    const page = await openSite(t, `#v=1&model=Qwen/Qwen3-8B&${start}${view === "capacity" ? "" : `&view=${view}`}`);
    const fresh = await newPage(t);
    const taken = [];
    await settled(page);
    try {
      for (const move of shuffled(movesOn(page, oneOf, view), oneOf)) {
        const words = await move();
        if (!words) continue;
        taken.push(words);
        const screen = await screenOf(page);
        const link = new URL(page.url()).hash;
        await fresh.goto("about:blank");
        await fresh.goto(site + link);
        assert.deepEqual(await screenOf(fresh), screen);
        claimsChecked += await checkWithinDevices(page, link);
      }
    } catch (error) {
      t.diagnostic(`seed ${SEED}, at ${page.url()}, after: ${taken.join("; ")}`);
      throw error;
    }
  });
}

test("those sequences met answers that fit", () => assert.ok(claimsChecked > 0));
