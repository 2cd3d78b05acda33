// What a plan offers is true once applied, and nothing smaller would do.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fit, models, plan } from "../../dist/lib/node.js";

const LLAMA_70B = "meta-llama/Llama-3.1-70B-Instruct";
const MODELS = [
  LLAMA_70B,
  "Qwen/Qwen3-8B",
  "Qwen/Qwen3-235B-A22B",
  "deepseek-ai/DeepSeek-V3",
  "openai/gpt-oss-120b",
  "google/gemma-3-27b-it",
  "Qwen/Qwen3-Next-80B-A3B-Instruct",
];
const ROUNDS = Number(process.env.PLAN_ROUNDS ?? 12);

function draws(seed) {
  let state = seed;
  return (choices) => {
    state = (state * 48271) % 2147483647;
    return choices[state % choices.length];
  };
}

const dataOf = async (answer, model, settings) => (await answer({ models: [model], settings })).data;

test("every set-up on offer fits and meets its targets when applied", async () => {
  const one = draws(11);
  let applied = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const model = one(MODELS);
    const settings = {
      context: one(["4k", "16k", "32k"]),
      engine: one(["none", "vllm", "sglang", "trtllm", "llama.cpp"]),
      devices: one(["h100-sxm,b200", "l40s,h200", "rtx-4090,a100-80"]),
      ...one([{ users: 3 }, { users: 70 }, { users: 900 }, { rate: 4, prompt: "1k-3k", output: 300 }]),
      ...one([{}, { "tokens-per-second": 25 }, { ttft: "2s" }, { "max-requests": 16 }]),
    };
    const { setups } = await dataOf(plan, model, settings);
    for (const setup of setups) {
      const { current } = await dataOf(plan, model, {
        ...settings,
        ...setup.settings,
        devices: "l4",
        pipelines: "off",
      });
      const about = JSON.stringify([model, settings, setup.settings]);
      assert.equal(current.verdict, "fits", about);
      assert.equal(current.devices, setup.devices, about);
      assert.notEqual(current.meets_targets, false, about);
      applied++;
    }
  }
  assert.ok(applied > 30);
});

test("no layout of fewer devices than the fewest fits", async () => {
  const one = draws(5);
  for (let round = 0; round < ROUNDS / 2; round++) {
    const model = one([LLAMA_70B, "Qwen/Qwen3-32B", "google/gemma-3-27b-it"]);
    const settings = { context: "32k", users: one([5, 20, 50]), device: "h100-sxm", engine: one(["none", "vllm"]) };
    const fewest = (await dataOf(fit, model, settings)).min_valid_devices;
    for (const tp of [1, 2, 4, 8]) {
      for (let pp = 1; tp * pp < fewest; pp++) {
        const replicas = Math.floor((fewest - 1) / (tp * pp));
        const { verdict } = await dataOf(fit, model, { ...settings, tp, pp, replicas });
        assert.notEqual(verdict, "fits", JSON.stringify([model, settings, tp, pp, replicas]));
      }
    }
  }
});

test("the fewest counts pipelines, and the plan still leads without one", async () => {
  // The last of nine stages holds 8 layers and the head; others hold 9 layers: 15.4 GB, and 1.21 GB of each request.
  // The first adds 2.1 GB of embeddings, which leaves (85.0 − 4 − 17.5) / 1.21 = 52 requests. Eight stages hold 46.
  const { current, setups } = await dataOf(plan, LLAMA_70B, {
    users: 50,
    context: "32k",
    device: "h100-sxm",
    devices: "h100-sxm",
  });
  assert.equal(current.min_valid_devices, 9);
  assert.deepEqual(
    setups.slice(0, 2).map(({ devices, pp }) => [devices, pp]),
    [
      [12, 1],
      [9, 9],
    ],
  );
  assert.ok(setups[1].tokens_per_second < setups[0].tokens_per_second);
});

test("a speed target binds, and prices give the cost of a month and of a million tokens", async () => {
  const load = { users: 64, prompt: 1000, output: 250, context: "8k", prices: "h100-sxm:$2.50", engine: "vllm" };
  const [loose] = (await dataOf(plan, LLAMA_70B, load)).setups;
  const { setups, frontier } = await dataOf(plan, LLAMA_70B, { ...load, "tokens-per-second": 45 });
  const [fast] = setups;
  assert.equal(loose.binds, "memory");
  assert.equal(fast.binds, "speed");
  assert.ok(fast.devices > loose.devices && fast.tokens_per_second >= 45);
  assert.equal(fast.hourly_price, fast.devices * 2.5);
  assert.equal(fast.monthly_price, fast.devices * 2.5 * 730);
  const tokensAnHour = (64 * 250 * 3600) / (fast.first_token_seconds + 249 / fast.tokens_per_second);
  assert.ok(Math.abs((fast.price_per_million_output_tokens * tokensAnHour) / 1e6 / fast.hourly_price - 1) < 0.02);
  for (const [index, dearer] of frontier.slice(1).entries()) {
    assert.ok(dearer.hourly_price >= frontier[index].hourly_price);
    assert.ok(dearer.tokens_per_second > frontier[index].tokens_per_second);
  }
});

test("a typical length sizes memory, with room for one request of the longest", async () => {
  // 80 − 4 − 16.38 GB, less 32,768 × 147,456 B, holds 181 requests of 2,048 tokens.
  const { concurrent_requests } = await dataOf(fit, "Qwen/Qwen3-8B", { context: "32k", typical: "2k" });
  assert.equal(concurrent_requests, 182);
});

test("an engine's own limit is lifted before any device is added", async () => {
  const settings = {
    command: "vllm serve Qwen/Qwen3-8B --max-num-seqs 16 --max-model-len 2048",
    device: "h100-sxm",
    users: 100,
  };
  const { remedies, min_valid_devices } = await dataOf(fit, "Qwen/Qwen3-8B", settings);
  assert.deepEqual(Object.keys(remedies[0].settings), ["max-requests"]);
  assert.equal(min_valid_devices, 1);
});

test("a rate is served with room to spare, and under no limit that was set to save memory", async () => {
  const settings = { workload: "azure-conversation", engine: "vllm", device: "h100-sxm" };
  const { setups } = await dataOf(plan, "Qwen/Qwen3-32B", settings);
  assert.ok(setups[0].devices <= 2);
  for (const setup of setups) {
    assert.equal(setup.settings["max-requests"], undefined);
    assert.ok(setup.first_token_seconds < 10, JSON.stringify(setup));
  }
});

test("lengths past the context are named", async () => {
  for (const answer of [fit, plan]) {
    const { warnings } = await dataOf(answer, "Qwen/Qwen3-8B", { prompt: 10_000, output: 100, context: 8192 });
    assert.match(warnings.join(), /up to 10,100 tokens.* sized for 8,192/);
  }
});

test("targets that nothing reaches are the headline", async () => {
  const { report } = await plan({ models: [LLAMA_70B], settings: { context: "8k", "tokens-per-second": 5000 } });
  assert.match(report.headline, /^No set-up .* 5,?000 tokens\/s/);
});

test("the owner of one card is offered system memory before a purchase, even with no engine named", async () => {
  for (const model of ["openai/gpt-oss-120b", LLAMA_70B]) {
    const machine = { device: "rtx-4090", context: "32k" };
    const [first] = (await dataOf(fit, model, machine)).remedies;
    assert.match(first.label, /system memory.* under llama\.cpp/);
    assert.equal((await dataOf(fit, model, { ...machine, ...first.settings })).verdict, "fits");
  }
});

test("a remedy's settings are the whole change", async () => {
  const settings = { context: "32k", users: 50, device: "h100-sxm", tp: 2 };
  const { remedies } = await dataOf(fit, LLAMA_70B, settings);
  const { settings: changes } = remedies.find(({ label }) => label.includes("PP 9"));
  assert.equal((await dataOf(fit, LLAMA_70B, { ...settings, ...changes })).devices, 9);
});

test("a measured speed holds for its own set-up alone", async () => {
  const own = { device: "h100-sxm", users: 8, context: "2k", devices: "h100-sxm,h200" };
  const measured = { ...own, "measured-speed": "users=8 prompt=1536 output=512 tpot=14" };
  const speeds = async (settings) => (await dataOf(plan, "Qwen/Qwen3-8B", settings)).setups;
  const on = (setups, id) => setups.find(({ device }) => device === id);
  const [plain, calibrated] = [await speeds(own), await speeds(measured)];
  assert.notEqual(on(calibrated, "h100-sxm").tokens_per_second, on(plain, "h100-sxm").tokens_per_second);
  assert.equal(on(calibrated, "h200").tokens_per_second, on(plain, "h200").tokens_per_second);
  assert.equal(on(calibrated, "h200").settings["measured-speed"], "");
});

const MACHINES = [
  { device: "rtx-4090", ram: "64GiB", context: "32k" },
  { device: "rtx-3090+rtx-3060", ram: "32GiB", users: 2 },
  { device: "m4-max-64", engine: "mlx" },
  { device: "h100-sxm", tp: 2, engine: "vllm", users: 20 },
];

test("every model that is listed as running fits as listed, up to its longest context", async () => {
  for (const machine of MACHINES) {
    const { rows } = (await models({ settings: machine })).data;
    assert.ok(rows.length > 20);
    for (const row of rows.filter((_, index) => ROUNDS > 12 || index % 4 === 0)) {
      const settings = { ...machine, ...row.settings };
      const about = JSON.stringify([row.model, settings]);
      const applied = await dataOf(fit, row.model, settings);
      assert.equal(applied.verdict, "fits", about);
      assert.ok(Math.abs(applied.speed.user_tokens_per_second / row.tokens_per_second - 1) < 0.01, about);
      assert.equal((await dataOf(fit, row.model, { ...settings, context: row.max_context })).verdict, "fits", about);
    }
  }
});

test("the list takes the best precision, offloads only into stated RAM, sorts and filters", async () => {
  const list = async (more) => (await models({ settings: { device: "rtx-4090", ...more } })).data.rows;
  const row = (rows, name) => rows.find(({ model }) => model === name);
  const [bare, withRam] = [await list({}), await list({ ram: "64GiB" })];
  // 16.4 GB at 16 bits fits 24 GB; Qwen3-32B takes 26.9 GB as Q6_K; gpt-oss-120b takes 63 GB in any type.
  assert.equal(row(bare, "Qwen/Qwen3-8B").weight_dtype, "bf16");
  assert.match(row(bare, "Qwen/Qwen3-32B").weight_dtype, /^q[45]_k/);
  assert.equal(row(bare, "openai/gpt-oss-120b"), undefined);
  assert.match(row(withRam, "openai/gpt-oss-120b").placement, /experts of \d+ layers in RAM/);
  assert.equal(row(withRam, "deepseek-ai/DeepSeek-V3"), undefined);

  const descends = (rows, key) =>
    rows.every((item, index) => !index || (rows[index - 1][key] ?? "") >= (item[key] ?? ""));
  assert.ok(descends(withRam, "parameters"));
  assert.ok(descends(await list({ "rank-by": "date" }), "released"));
  const quick = await list({ ram: "64GiB", "rank-by": "speed", "tokens-per-second": 40 });
  assert.ok(descends(quick, "tokens_per_second") && quick.at(-1).tokens_per_second >= 40);
  assert.ok(quick.length < withRam.length);
});

test("a shared system prompt is held once, where prefixes are reused", async () => {
  const load = { device: "h100-sxm", "kv-pool": `${100_000 * 147_456}B`, context: 5000, prompt: 4800, output: 200 };
  const held = async (settings, model = "Qwen/Qwen3-8B") =>
    (await fit({ models: [model], settings: { typical: "auto", ...load, ...settings } })).data.concurrent_requests;
  const shared = { "shared-prefix": 4000 };
  assert.equal(await held({}), 100_000 / 5000);
  assert.equal(await held(shared), (100_000 - 4000) / 1000);
  for (const off of [{ "prefix-caching": "off" }, { typical: "off" }])
    assert.equal(await held({ ...shared, ...off }), 20);
  // Of vLLM's 1,562 blocks of 64 tokens, one is never used, 62 are shared, and each request has 17 of its own.
  assert.equal(await held({ ...shared, engine: "vllm" }), Math.floor((1562 - 1 - 62) / 17));
  const hybrid = "Qwen/Qwen3.5-9B";
  assert.equal(await held(shared, hybrid), await held({}, hybrid));
});

test("prices may be written with an equals sign, and a bare one is told the form", async () => {
  const priced = (prices) => plan({ models: ["Qwen/Qwen3-8B"], settings: { prices } });
  assert.deepEqual((await priced("h100-sxm=2.5,l40s=0.8")).csv, (await priced("h100-sxm:2.5,l40s:0.8")).csv);
  await assert.rejects(priced("2.50"), /as in h100-sxm:2.50/);
});

test("with a rate or a target, every change on offer meets it once applied", async () => {
  for (const load of [
    { users: 500, context: "32k", "tokens-per-second": 30 },
    { users: 8, context: "128k", "tokens-per-second": 5, device: "rtx-4090" },
    { users: 64, context: "32k", rate: 5, prompt: "8k", output: 300 },
  ]) {
    const question = { models: ["Qwen/Qwen3-32B"], settings: { engine: "vllm", device: "h100-sxm", ...load } };
    const { actions } = (await plan(question)).report.blocks.find(({ id }) => id === "remedies");
    assert.ok(actions.length > 0);
    for (const { label, apply } of actions) {
      const { data } = await plan({ ...question, settings: { ...question.settings, ...apply } });
      assert.equal(data.current.meets_targets, true, label);
    }
  }
});

test("a set-up on another device is sized by the engine's defaults there", async () => {
  // SGLang keeps this model's n-gram tables in system memory on NVIDIA's cards, and on the device on AMD's.
  const settings = { engine: "sglang", device: "b200", devices: "mi300x,h200", users: 8, context: "8k" };
  const models = ["Qwen/Qwen3.8-Flash-Next"];
  const { setups } = (await plan({ models, settings })).data;
  assert.ok(setups.some(({ device }) => device === "mi300x"));
  for (const setup of setups) {
    const { data } = await fit({ models, settings: { ...settings, ...setup.settings } });
    assert.equal(data.concurrent_requests, setup.concurrent_requests);
  }
});
