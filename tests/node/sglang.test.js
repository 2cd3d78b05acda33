// What the judge of tests/node/judges.test.js cannot ask: older releases, AMD devices, drafts' weights and logs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fit } from "kvcalc";
import { tsImport } from "tsx/esm/api";

const { quantile, scoreLogs } = await tsImport("../../scripts/accuracy/engine-logs.ts", import.meta.url);

const GIB = 2 ** 30;
const QWEN = "Qwen/Qwen3-8B";

const ask = async (model, settings) => (await fit({ models: [model], settings: { device: "h200", ...settings } })).data;
const served = (flags, settings = {}, model = QWEN) => ask(model, { command: `sglang serve ${flags}`, ...settings });
const pool = (answer) => answer.per_device.kv_pool_bytes;
const oneLine = (answer) => answer.command.replace(/ \\\n\s+/g, " ");
const assertNear = (value, wanted, share) =>
  assert.ok(Math.abs(value / wanted - 1) <= share, `${value}, not ${wanted}`);

test("SGLang's and TensorRT-LLM's logs are predicted within their ranges", async () => {
  const all = await scoreLogs();
  // The figures of docs/accuracy.md.
  for (const [engine, use, median, worst, outside] of [
    ["sglang", "fitted", 0.015, 0.12, 0],
    ["sglang", "held-out", 0.015, 0.54, 1],
    ["trtllm", "fitted", 0.05, 0.16, 0],
    ["trtllm", "held-out", 0.03, 0.03, 0],
  ]) {
    const logs = all.filter((log) => log.engine === engine && log.use === use);
    const errors = logs.map((log) => log.tokens ?? log.pool);
    assert.ok(quantile(errors, 0.5) <= median && quantile(errors, 1) <= worst, `${engine}: ${errors}`);
    assert.ok(logs.filter((log) => log.inRange === false).length <= outside, engine);
  }
  for (const { fromPool = 0, name } of all.filter((log) => log.engine !== "vllm"))
    assert.ok(Math.abs(fromPool) <= 0.005, name);
});

test("each release is written its own flags, which read back to the same answer", async () => {
  const settings = { engine: "sglang", dp: 2, graphs: "off", "graph-batch": 32, context: "8k" };
  for (const [version, flags] of [
    ["0.5.12", ["--dp-size 2 --enable-dp-attention", "--disable-cuda-graph", "--cuda-graph-max-bs 32"]],
    ["0.5.22", ["--attn-dp-size 2", "--cuda-graph-max-bs-decode 32"]],
    ["1.0.1", ["--disable-decode-cuda-graph --disable-prefill-cuda-graph"]],
  ]) {
    const written = await ask("Qwen/Qwen3-30B-A3B", { ...settings, "engine-version": version });
    for (const flag of flags) assert.ok(oneLine(written).includes(flag), written.command);
    const read = await ask("Qwen/Qwen3-30B-A3B", { command: written.command, "engine-version": version });
    assert.deepEqual(read.per_device, written.per_device);
  }
});

test("a flag that was removed dates the command, unless a version is named", async () => {
  assert.equal((await served("--disable-cuda-graph")).engine_version, "0.5.23");
  assert.equal((await served("--cuda-graph-max-bs 8 --disable-cuda-graph")).engine_version, "0.5.19");
  assert.equal((await served("--disable-cuda-graph", { "engine-version": "0.5.9" })).engine_version, "0.5.9");
});

test("a draft keeps its method, and comes out of the pool from 0.5.14", async () => {
  for (const method of ["EAGLE", "EAGLE3", "DFLASH", "DSPARK", "STANDALONE"]) {
    const flags = `--speculative-algorithm ${method} --speculative-draft-model-path /d`;
    const drafted = await served(flags);
    assert.equal(drafted.confidence, "assumed");
    assert.ok(oneLine(drafted).includes(flags), drafted.command);
    assert.deepEqual((await ask(QWEN, { command: drafted.command })).per_device, drafted.per_device);
  }
  const share = "--mem-fraction-static 0.8";
  const draft = `${share} --speculative-algo STANDALONE --speculative-draft-model-path Qwen/Qwen3-0.6B`;
  const old = { "engine-version": "0.5.13" };
  assert.equal((await served(draft, old)).kv_tokens, (await served(share, old)).kv_tokens);
  assertNear(pool(await served(share)) - pool(await served(draft)), 0.6e9 * 2, 0.03);
});

test("AMD's aiter kernels take 15% of the share past 8,192 tokens", async () => {
  const on = async (flags, share = 0.8) =>
    pool(await served(`--mem-fraction-static ${share} ${flags}`, { device: "mi300x" }));
  assertNear(await on("--context-length 8193"), await on("--context-length 8192", 0.68), 1e-6);
  assert.equal(await on("--attention-backend triton"), await on("--context-length 8192"));
});

test("before 0.5.18, every layer of GLM-5.2 has room for an indexer", async () => {
  const settings = (version) => ({ device: "mi355x", "kv-pool": "10GiB", "engine-version": version });
  const tokens = async (version) =>
    (await served("--tp 8 --kv-cache-dtype fp8_e4m3", settings(version), "zai-org/GLM-5.2")).kv_tokens;
  assertNear(await tokens("0.5.17"), (10 * GIB) / (78 * 576 + 78 * 132), 0.001);
  assertNear(await tokens("0.5.18"), (10 * GIB) / (78 * 576 + 21 * 132), 0.001);
});

test("offloading frees whole GiB, and adapters of no stated rank are assumed", async () => {
  const offloaded = await served("", { "cpu-offload": "2.5GiB" });
  assert.ok(offloaded.command.includes("--cpu-offload-gb 3"));
  assert.equal(pool(offloaded) - pool(await served("")), 3 * GIB);
  assert.equal((await served("--lora-paths a=/a b=/b")).confidence, "assumed");
});

test("pools divided for the requests wanted are offered", async () => {
  for (const [model, users, setting] of [
    ["Qwen/Qwen3.6-27B", 70, "state-slots"],
    ["openai/gpt-oss-120b", 42, "window-ratio"],
  ]) {
    const context = setting === "state-slots" ? "2k" : "32k";
    const { remedies } = await ask(model, { engine: "sglang", users, context });
    assert.ok(
      remedies.some(({ settings }) => setting in settings),
      JSON.stringify(remedies),
    );
  }
});

test("TensorRT-LLM is written --set only from 1.4, and reads it back", async () => {
  const settings = {
    engine: "trtllm",
    "block-size": 64,
    pp: 2,
    "pp-layers": "20,16",
    "draft-model": "Qwen/Qwen3-0.6B",
  };
  const written = await ask(QWEN, settings);
  assert.ok(written.command.includes("speculative_config.decoding_type=DraftTarget"), written.command);
  assert.deepEqual((await ask(QWEN, { command: written.command })).per_device, written.per_device);
  const older = await ask(QWEN, { ...settings, "engine-version": "1.3" });
  assert.ok(!older.command.includes("--set") && older.command.includes("tokens_per_block to 64"), older.command);
});

test("a ModelOpt FP8 checkpoint needs a card of capability 8.9, and Qwen's own FP8 does not", async () => {
  const on = (model, device) => ask(model, { engine: "sglang", device });
  await assert.rejects(on("nvidia/Qwen3-8B-FP8", "a100-80"), /only on cards with FP8/);
  assert.ok(pool(await on("nvidia/Qwen3-8B-FP8", "l40s")) > 0);
  assert.ok(pool(await on("Qwen/Qwen3-8B-FP8", "a100-80")) > 0);
});
