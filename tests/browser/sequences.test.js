// Random sequences of edits, pastes, remedies, reloads and Backs. After each step the screen must equal its own link
// opened afresh, and nothing may be said to fit that exceeds its devices. SEED and STEPS explore further.
import assert from "node:assert/strict";
import { test } from "node:test";
import { catalog, fit, inspect, readLink } from "../../dist/lib/node.js";
import { SMALL_CONFIG } from "../node/fixtures.js";
import { newPage, openSite, paste, pickModel, settled, site } from "./harness.js";

const SEED = Number(process.env.SEED ?? 1);
const STEPS = Number(process.env.STEPS ?? 16);

const MODELS = ["Qwen3-8B", "Qwen3-32B", "Llama-3.1-70B", "DeepSeek-V3", "gemma-3-27b-it"];
const CHOICES = { device: ["h100-sxm", "rtx-4090", "h200", ""], engine: ["vllm", "sglang", "llama.cpp", ""] };
const TEXTS = { users: ["1", "8", "200"], tp: ["1", "2", "8"], context: ["8k", "4k, 32k"], memory: ["24GB", ""] };
const PASTES = [
  JSON.stringify(SMALL_CONFIG),
  JSON.stringify({ ...SMALL_CONFIG, num_hidden_layers: 400, hidden_size: 8192 }),
  "vllm serve Qwen/Qwen3-8B --max-model-len 8192 --kv-cache-memory-bytes 10G",
  "llama-server -m Qwen3-8B-Q4_K_M.gguf -c 8192",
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
    () => any(".count, .sorter, .models [aria-label^=Remove]"),
    (tab = oneOf([home, home, "capacity", "plan"])) =>
      done(`open ${tab}`, page.locator("nav").getByRole("button", { name: tab }).click()),
    () => done("reload", page.reload()),
    async () => ((await page.evaluate(() => navigation.canGoBack)) ? done("go back", page.goBack()) : ""),
  ];
}

/** What a reader would copy down: the fields, and the answer or the error in its place. */
async function screenOf(page) {
  await settled(page);
  return page.evaluate(() => ({
    link: location.hash,
    answer: (document.querySelector(".result .problem p") ?? document.querySelector(".result .report")).textContent,
    models: [...document.querySelectorAll(".models [role=combobox]")].map(({ value }) => value).filter(Boolean),
    fields: Object.fromEntries(
      [...document.querySelectorAll(".first .field > [name]:not([type=file])")].map(({ name, value }) => [name, value]),
    ),
  }));
}

const { devices } = await catalog();

/** Judged by the model's own figures, which know nothing of pools and engines. */
async function assertWithinDevices(page, link) {
  const { models, settings } = await readLink(link);
  const saysItFits = await page.locator(".result > :not(.stale) > .report.fits").count();
  if (!saysItFits || !models.length || !(settings.device || settings.memory) || settings.devices) return;
  const [place = 1, variant = 1] = settings.view ? [] : (settings.cell ?? "1,1").split(",").map(Number);
  if (variant > 1) return;
  const model = models[place - 1];
  const { data: deployment } = await fit({ models: [model], settings });
  const own = { weights: settings.weights, "weight-dtype": settings["weight-dtype"] };
  const { data: whole } = await inspect({ models: [model], settings: own });
  // Only llama.cpp may keep weights in RAM, and a stated size is the user's word about the model that it came with.
  if (settings.engine === "llama.cpp") return;
  if (settings.weights) assert.match(link, /model=Qwen\/Qwen3-8B|model=google\/gemma-3-27b-it/);
  const memory = settings.memory
    ? deployment.per_device.memory_bytes
    : devices.find(({ id }) => id === settings.device).memory_bytes;
  const pool = settings["kv-pool"] ? deployment.per_device.kv_pool_bytes : 0;
  assert.ok(whole.served_weight_bytes / deployment.devices + pool <= memory, "it is said to fit, and cannot");
}

for (const [index, [view, start]] of Object.entries(STARTS).entries()) {
  test(`from the ${view} view, every screen equals its link opened afresh`, async (t) => {
    const oneOf = randomFrom(Math.imul(SEED * 4 + index, 2654435761));
    const page = await openSite(t, `#v=1&model=Qwen/Qwen3-8B&${start}${view === "capacity" ? "" : `&view=${view}`}`);
    const fresh = await newPage(t);
    const moves = movesOn(page, oneOf, view);
    const taken = [];
    await screenOf(page);
    while (taken.length < STEPS) {
      const move = await oneOf(moves)();
      if (!move) continue;
      taken.push(move);
      try {
        const screen = await screenOf(page);
        await fresh.goto("about:blank");
        await fresh.goto(site + screen.link);
        assert.deepEqual(await screenOf(fresh), screen);
        await assertWithinDevices(page, screen.link);
      } catch (error) {
        t.diagnostic(`seed ${SEED}, at ${page.url()}, after: ${taken.join("; ")}`);
        throw error;
      }
    }
  });
}
