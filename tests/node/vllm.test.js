// What a real vLLM server loads. tests/node/judges.test.js compares its paging and weights with vLLM's own code.
import assert from "node:assert/strict";
import { test } from "node:test";
import { compareLog, fit } from "kvcalc";

const GIB = 2 ** 30;
const QWEN = "Qwen/Qwen3-8B";

const served = async (flags, settings = {}, model = QWEN) =>
  (
    await fit({
      models: [model],
      settings: { device: "h100-sxm", command: `vllm serve ${model} ${flags}`, ...settings },
    })
  ).data;
const written = (settings) => served("", { command: undefined, engine: "vllm", ...settings });
const drafted = (config) => served(`--max-model-len 8192 --speculative-config '${JSON.stringify(config)}'`);
const added = async (flags, model) =>
  (await served(flags, {}, model)).per_device.weight_bytes - (await served("", {}, model)).per_device.weight_bytes;

test("an extensible pool lets Qwen3-32B start on one H100, as a profiled one does not", async () => {
  const start = (settings) => served("", settings, "Qwen/Qwen3-32B");
  assert.equal((await start({})).concurrent_requests, 1);
  assert.equal((await start({ "engine-version": "0.33" })).concurrent_requests, 0);
  assert.equal((await start({ "extensible-pool": "off" })).concurrent_requests, 0);
});

test("an extensible pool is read from its last line", async () => {
  const log = `INFO non-default args: {'model': '${QWEN}', 'max_model_len': 8192}
INFO Initializing a V1 LLM engine (v0.36.0) with config: model='${QWEN}'
INFO Model loading took 15.27 GiB memory and 4.1 seconds
INFO Available KV cache memory: 61.50 GiB
INFO Extended KV cache to 6656 blocks (58.50 GiB).
INFO GPU KV cache size: 425,984 tokens, Maximum concurrency for 8,192 tokens per request: 52.00x`;
  const { data } = await compareLog({ models: [], settings: { device: "h100-sxm" } }, log);
  assert.equal(data.lines.find(({ figure }) => figure === "Tokens").from_measured_pool, 425_984);
});

test("a draft with a config adds its own layers, and one without is assumed", async () => {
  const known = await drafted({ model: "Qwen/Qwen3-0.6B", num_speculative_tokens: 3 });
  assert.equal(known.confidence, "exact");
  assert.equal(known.per_device.kv_bytes_per_request, (36 + 28) * 4096 * 8192);
  for (const method of ["eagle", "eagle3", "dflash", "draft_model"]) {
    const typical = await drafted({ method, model: "/drafts/d", num_speculative_tokens: 3 });
    assert.equal(typical.confidence, "assumed");
    const { command } = await written({ "draft-method": method, "draft-model": "/drafts/d" });
    assert.ok(command.includes(`"method": "${method}", "model": "/drafts/d"`), command);
  }
});

test("LoRA slots hold both sides of each of seven matrices in each layer", async () => {
  const sides = 2 * (4096 + 4096) + 2 * (4096 + 1024) + 3 * (4096 + 12_288);
  const wanted = 36 * sides * 64 * 4 * 2;
  assert.ok(Math.abs((await added("--enable-lora --max-loras 4 --max-lora-rank 64")) - wanted) < 100);
  assert.equal(await added("--max-loras 4"), 0);
});

test("offloaded weights and unused encoders leave the device", async () => {
  assert.equal(await added("--cpu-offload-gb 4"), -4 * GIB);
  const model = "Qwen/Qwen3-VL-8B-Instruct";
  const whole = await added("--language-model-only", model);
  assert.ok(whole < -1e9);
  assert.equal(await added("--limit-mm-per-prompt.image 0 --limit-mm-per-prompt.video 0", model), whole);
  assert.equal(await added("--limit-mm-per-prompt.image 0", model), 0);
});

test("stated blocks are the pool, unless the device lacks room for them", async () => {
  const blocks = (count) => served(`--max-model-len 8192 --num-gpu-blocks-override ${count}`);
  assert.equal((await blocks(1281)).concurrent_requests, 10);
  assert.equal((await blocks(100_000)).concurrent_requests, 0);
});

test("what has no rule, or only a neighbour's, makes the answer assumed", async () => {
  const flags = [
    "--enable-eplb",
    "--kv-cache-dtype octave_k3v4",
    "--attention_config.use_fp4_indexer_cache true",
    `-cc '{"max_decode_cudagraph_capture_tokens": 64}'`,
    "--max-num-sequences-typo 3",
  ];
  for (const each of flags) assert.equal((await served(each)).confidence, "assumed", each);
  assert.equal((await served("--port 80 -cc.cache_dir /c --disable-log-stats")).confidence, "exact");
});

test("a flag gives what its setting does, and so does the command written for that", async () => {
  const pairs = [
    [`--hf-overrides '{"num_hidden_layers": 12}'`, { "hf-overrides": '{"num_hidden_layers": 12}' }],
    [
      "--enable-lora --max-lora-rank 32 --cpu-offload-gb 1.5",
      { "lora-slots": 1, "lora-rank": 32, "cpu-offload": "1.5GiB" },
    ],
    ["--num-gpu-blocks-override 2000 --block-size 32", { "pool-blocks": 2000, "block-size": 32 }],
    [
      "--no-enable-extensible-kv-cache -O 0 --device-memory-utilization 0.8",
      { "extensible-pool": "off", graphs: "off", "memory-share": 0.8 },
    ],
    [
      `--kv-cache-dtype turboquant_k8v4 -cc '{"cudagraph_capture_sizes": [1, 2, 64]}'`,
      { "kv-dtype": "turboquant_k8v4", "graph-batch": 64 },
    ],
    ["--speculative-config.model Qwen/Qwen3-0.6B", { "draft-model": "Qwen/Qwen3-0.6B" }],
    [`-sc '{"method": "eagle3", "model": "/it is/here"}'`, { "draft-method": "eagle3", "draft-model": "/it is/here" }],
  ];
  const plain = await served("");
  for (const [flags, settings] of pairs) {
    const { per_device, command } = await written(settings);
    assert.notDeepEqual(per_device, plain.per_device, flags);
    assert.deepEqual((await served(flags)).per_device, per_device, flags);
    assert.deepEqual((await served("", { command })).per_device, per_device, command);
  }
});

test("what vLLM refuses is refused, with the way out", async () => {
  await assert.rejects(served("", {}, "ai21labs/Jamba-v0.1"), /dropped this model in 0\.35/);
  await assert.rejects(served("-tp 8", { device: "a100-80" }, "deepseek-ai/DeepSeek-V3.2"), /no kernel/);
  await assert.rejects(served("--disable-hybrid-kv-cache-manager", {}, "Qwen/Qwen3.6-27B"), /Leave window-pool on/);
});

test("a setting that holds the pool back is the first remedy", async () => {
  const remedy = async (flags, model) =>
    Object.keys((await served(`--max-model-len 32768 ${flags}`, { users: 10 }, model)).remedies[0].settings).sort();
  assert.deepEqual(await remedy("--max-num-seqs 4"), ["max-requests"]);
  assert.deepEqual(await remedy("--gpu-memory-utilization 0.4"), ["memory-share"]);
  assert.deepEqual(await remedy("--max-num-seqs 4 --num-gpu-blocks-override 600"), ["max-requests", "pool-blocks"]);
});

test("experts that fill their tiles are not padded", async () => {
  // SGLang logged 194.38 GiB a device for this checkpoint (Arist12/sglang-amd-cookbook).
  const { per_device } = await served("-tp 8 --max-model-len 8192", { device: "mi355x" }, "moonshotai/Kimi-K3");
  assert.ok(Math.abs(per_device.weight_bytes / GIB / 194.38 - 1) < 0.04);
});

test("no end of a pool's range is negative", async () => {
  const { per_device } = await served("", { device: "rtx-4090" }, "Qwen/Qwen3-32B");
  assert.deepEqual([per_device.kv_pool_low_bytes, per_device.kv_pool_high_bytes], [0, 0]);
});
