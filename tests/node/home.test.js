// llama.cpp, Ollama and mlx-lm on the machines that people own.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fit, Refusal } from "../../dist/lib/node.js";

const GiB = 2 ** 30;
const ask = async (model, settings) => (await fit({ models: model ? [model] : [], settings })).data;
const askOrNull = (model, settings) =>
  ask(model, settings).catch((error) => (error instanceof Refusal ? null : Promise.reject(error)));

const MODELS = [
  "Qwen/Qwen3-8B",
  "Qwen/Qwen3-32B",
  "Qwen/Qwen3-30B-A3B",
  "Qwen/Qwen3.6-35B-A3B",
  "Qwen/Qwen3-32B-AWQ",
  "openai/gpt-oss-120b",
  "google/gemma-3-27b-it",
  "meta-llama/Llama-3.3-70B-Instruct",
  "zai-org/GLM-4.5-Air",
];
const CARDS = ["rtx-4090", "rtx-3060", "rtx-4070-laptop", "rtx-3090+rtx-3060", "2x rtx-3090", "m4-pro-24", "m3-max-64"];
const ENGINES = {
  "llama.cpp": { device: CARDS, "weight-dtype": ["q4_k_m", "q8_0", "iq2_xxs", ""], "kv-dtype": ["", "", "q8_0"] },
  ollama: { device: CARDS, "weight-dtype": ["", "q8_0", "q6_k"], "engine-version": ["", "0.24.0"] },
  mlx: {
    device: ["m4-pro-24", "m3-max-36", "m3-max-64"],
    "weight-dtype": ["mlx4", "mlx8", ""],
    "kv-dtype": ["", "mlx8"],
  },
};
const SHARED = { ram: ["32GiB", "64GiB", "128GiB"], context: ["4k", "9000", "32k"], users: ["1", "1", "3"] };

function* drawn(engine, count) {
  let seed = 7;
  const oneOf = (values) => {
    seed = (seed * 48271) % 2147483647;
    return values[seed % values.length];
  };
  for (let round = 0; round < count; round++) {
    const choices = Object.entries({ ...SHARED, ...ENGINES[engine] }).map(([name, values]) => [name, oneOf(values)]);
    yield [oneOf(MODELS), { engine, ...Object.fromEntries(choices) }];
  }
}

for (const engine of Object.keys(ENGINES)) {
  test(`${engine}: every change on offer fits when applied, and its command reads back to the same memory`, async () => {
    let offered = 0;
    for (const [model, settings] of drawn(engine, 40)) {
      for (const remedy of (await askOrNull(model, settings))?.remedies ?? []) {
        const applied = { ...settings, ...remedy.settings };
        const about = `${model} ${JSON.stringify(applied)}`;
        const answer = await ask(model, applied);
        const { memory_bytes, weight_bytes, runtime_bytes, kv_pool_bytes, state_bytes } = answer.per_device;
        assert.equal(answer.verdict, "fits", about);
        assert.ok(weight_bytes + runtime_bytes + kv_pool_bytes + state_bytes <= memory_bytes, about);

        const { device, memory, ram, context, users, replicas, "engine-version": version } = applied;
        const machine = { device, memory, ram, context, users, replicas, "engine-version": version };
        const again = await ask(model, { ...machine, command: answer.command });
        assert.deepEqual(again.per_device, answer.per_device, `${about}\n${answer.command}`);
        offered++;
      }
    }
    assert.ok(offered >= 20);
  });
}

test("experts go to system memory before a card is bought, if it has room", async () => {
  const machine = { engine: "llama.cpp", device: "rtx-4090", context: "32k" };
  const moves = async (ram) =>
    (await ask("openai/gpt-oss-120b", { ...machine, ram })).remedies.map(({ settings }) => settings["cpu-moe-layers"]);
  assert.match((await moves("64GiB"))[0], /^2\d$/);
  assert.ok((await moves("32GiB")).every((layers) => !layers));
});

test("a cache that is kept off the device is checked against system memory", async () => {
  // 36 layers × 8 heads × 256 × 2 B × 131,072 tokens are 18 GiB.
  const settings = { engine: "llama.cpp", device: "rtx-3060", "weight-dtype": "q4_k_m", context: "128k" };
  const verdict = async (more) => (await ask("Qwen/Qwen3-8B", { ...settings, ...more })).verdict;
  assert.equal(await verdict({}), "short");
  assert.equal(await verdict({ "kv-offload": "off", ram: "32GiB" }), "fits");
  assert.equal(await verdict({ "kv-offload": "off", ram: "16GiB" }), "short");
});

test("a publisher's own mix is assumed, and gpt-oss keeps its experts in a file named BF16", async () => {
  const named = (model, file) => ask(model, { command: `llama-server -m ${file} -c 8192 -np 1` });
  assert.equal((await named("Qwen/Qwen3-32B", "Qwen3-32B-UD-Q4_K_XL.gguf")).confidence, "assumed");
  // ggml-org/llama.cpp#15125 prints 60.87 GiB.
  assert.ok(Math.abs((await named("openai/gpt-oss-120b", "gpt-oss-120b-BF16.gguf")).weight_bytes / GiB - 60.87) < 0.2);
});

test("gpt-oss is sized as the MXFP4 file that is published for llama.cpp", async () => {
  // llama-bench prints 59.02 GiB for it.
  const { weight_bytes } = await ask("openai/gpt-oss-120b", { engine: "llama.cpp" });
  assert.ok(Math.abs(weight_bytes / GiB - 59.02) < 0.05);
});

test("Ollama's default context follows the devices' memory, and cuts a longer request short", async () => {
  const run = (device, more) => ask(null, { command: "ollama run llama3.1:8b", device, ...more });
  assert.equal((await run("rtx-4080")).context, 4096);
  assert.equal((await run("rtx-4090")).context, 32768);
  assert.equal((await run("2x rtx-3090")).context, 131072);
  const cut = await run("rtx-4080", { context: "16k" });
  assert.equal(cut.verdict, "short");
  assert.equal(cut.remedies[0].settings["num-ctx"], "auto");
});

test("an Ollama tag names a preset and its weights", async () => {
  const weights = async (tag) => (await ask(null, { command: `ollama run ${tag}` })).weight_bytes;
  const as = async (model, type) => (await ask(model, { "weight-dtype": type })).weight_bytes;
  assert.equal(await weights("qwen3:32b"), await as("Qwen/Qwen3-32B", "q4_k_m"));
  assert.equal(await weights("llama3.1:8b-instruct-q8_0"), await as("meta-llama/Llama-3.1-8B-Instruct", "q8_0"));
  assert.equal(await weights("llama3"), await as("meta-llama/Meta-Llama-3-8B-Instruct", "q4_0"));
});

test("a Modelfile is read past its template, whatever its line ends and case", async () => {
  const lines = ["from qwen3:8b", 'TEMPLATE """', "PARAMETER num_ctx 1", '"""', "Parameter\tnum_ctx  16384"];
  assert.equal((await ask(null, { command: `\uFEFF${lines.join("\r\n")}` })).context, 16384);
});

test("no command names another model's file", async () => {
  for (const command of [
    "llama-server -m Qwen3-8B-Q4_K_M.gguf",
    "ollama run qwen3:8b",
    "mlx_lm.server --model mlx-community/Qwen3-8B-4bit",
  ]) {
    assert.doesNotMatch((await ask("microsoft/phi-4", { command })).command, /qwen/i);
  }
});

test("mlx-lm's peak memory is near that of its own benchmarks", async () => {
  // BENCHMARKS.md: a prompt of 2,048 tokens and 128 more.
  for (const [model, type, gigabytes] of [
    ["Qwen/Qwen3-4B-Instruct-2507", "bf16", 9.02],
    ["Qwen/Qwen3-4B-Instruct-2507", "mlx4", 3.35],
    ["Qwen/Qwen3-30B-A3B-Instruct-2507", "mlx6", 25.82],
  ]) {
    const held = (await ask(model, { engine: "mlx", device: "m4-max-64", "weight-dtype": type, context: "2176" }))
      .per_device;
    assert.ok(Math.abs(held.weight_bytes + held.runtime_bytes + held.kv_pool_bytes - gigabytes * 1e9) < 0.15e9, type);
  }
});
