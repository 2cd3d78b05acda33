// Failed starts, wrapped logs and metrics. The messages are those of the engines' sources, with figures made up.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { compareLog, fit } from "../../dist/lib/node.js";

const LOG = readFileSync(new URL("../fuzz/seeds/log/vllm", import.meta.url), "utf8");
const read = (log, settings = {}, models = []) => compareLog({ models, settings }, log);

const STARTED =
  "INFO non-default args: {'model': 'Qwen/Qwen3-8B', 'max_model_len': 8192, 'gpu_memory_utilization': 0.95}\n";
const LOADED = `${STARTED}INFO Model loading took 15.27 GiB memory\n`;
const OOM =
  "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU 0 has a total capacity of 23.52 GiB of which 57.69 MiB is free.";
const TOO_LONG =
  "ValueError: To serve at least one request with the model's max seq len (40960), (5.62 GiB KV cache is needed, which is larger than the available KV cache memory (2.40 GiB). Based on the available memory, the estimated maximum model length is 17472.";
const LLAMA = "llama_context: constructing llama_context\nllama_context: n_ctx = 32768\n";

const FAILURES = [
  ["length_past_pool", TOO_LONG, { context: "17408" }],
  [
    "length_past_pool",
    "ValueError: The model's max seq len (32768) is larger than the maximum number of tokens that can be stored in KV cache (16832).",
    { context: "16640" },
  ],
  [
    "length_past_model",
    "User-specified max_model_len (65536) is greater than the derived max_model_len (max_position_embeddings=40960 or model_max_length=None",
    { context: "40960" },
  ],
  [
    "memory_in_use",
    "ValueError: Free memory on device cuda:0 (60.5/79.19 GiB) on startup is less than desired GPU memory utilization (0.9, 71.27 GiB).",
    { "memory-share": "0.76" },
  ],
  ["no_pool", "ValueError: No available memory for the cache blocks.", { "memory-share": "0.95" }],
  [
    "state_blocks",
    "ValueError: max_num_seqs (1024) exceeds available Mamba cache blocks (823).",
    { "max-requests": "823" },
  ],
  ["loading", `${STARTED.replace("8B", "14B")}  File "x.py", line 1, in load_model\n${OOM}`],
  ["profiling", `${LOADED}${OOM}`, { "batch-tokens": "2048" }],
  ["graphs", `${LOADED}GPU KV cache size: 30,000 tokens\nCapturing CUDA graphs\n${OOM}`, { "memory-share": "0.90" }],
  [
    "sampler",
    `${LOADED}${OOM}\nRuntimeError: CUDA out of memory occurred when warming up sampler with 256 dummy requests.`,
    { "max-requests": "128" },
  ],
  ["serving", `${LOADED}INFO: Application startup complete.\n${OOM}`, { "memory-share": "0.90" }],
  ["not_memory", `${STARTED}OSError: no such file\nRuntimeError: Engine core initialization failed.`],
  ["system_memory", "Last State: Terminated\n  Reason: OOMKilled"],
  ["out_of_memory", OOM],
  [
    "no_pool",
    "ValueError: Loaded weights leave no GPU memory for the KV cache under --mem-fraction-static=0.6. Raise --mem-fraction-static above 0.732",
    { "memory-share": "0.78" },
  ],
  [
    "state_slots",
    "RuntimeError: Hybrid (mamba/linear-attention) state cache is too small to serve any requests. max_mamba_cache_size=2, mamba_ratio=5,",
    { "state-slots": "5" },
  ],
  ["memory_in_use", "RuntimeError: The memory capacity is unbalanced. Some GPUs may be occupied by other processes."],
  ["graphs", `Exception: Capture cuda graph failed: ${OOM.slice(24)}`, { "memory-share": "0.85" }],
  [
    "cache",
    "RuntimeError: Executor creation failed due to insufficient GPU memory.\n\nThe following component could not be created: KV cache",
    { "memory-share": "0.85" },
  ],
  [
    "cache",
    `${LLAMA}llama_init_from_model: failed to initialize the context: failed to allocate buffer for kv cache`,
    { "ctx-size": "16384", context: "" },
  ],
  ["profiling", `${LLAMA}llama_init_from_model: failed to allocate compute pp buffers`, { ubatch: "256" }],
  ["loading", "llama_model_load: error loading model: unable to allocate CUDA0 buffer"],
];

for (const [cause, log, first] of FAILURES) {
  test(`${cause}: ${log.split("\n").at(-1).slice(0, 60)}`, async () => {
    const { data, report } = await read(log);
    assert.deepEqual([data.failure.cause, data.verdict, report.verdict], [cause, "short", "short"]);
    if (first) assert.deepEqual(data.failure.remedies[0].settings, first);
  });
}

test("a start that recovered, or was followed by a good one, has not failed", async () => {
  assert.equal((await read(`${LOADED}${OOM}\n${LOG}`)).data.failure, null);
  assert.equal((await read(`${LOG}${OOM}\nINFO: Application startup complete.`)).data.failure, null);
  assert.equal((await read(`${LOG}${STARTED}${OOM}`)).data.verdict, "short");
});

test("a failure is mended in the user's own line", async () => {
  const command = "vllm serve /models/Qwen3-8B --max-model-len 40960 --port 9000";
  const { failure, sized_model } = (await read(TOO_LONG, { command })).data;
  assert.equal(sized_model, "Qwen/Qwen3-8B");
  assert.match(failure.remedies[0].diff, /^\+vllm serve \/models\/Qwen3-8B --max-model-len 17408 --port 9000$/m);
});

test("another model's error gives this one no pool", async () => {
  const { data } = await read(TOO_LONG, {}, ["Qwen/Qwen3-32B"]);
  assert.match(data.warnings.join(), /not that of Qwen\/Qwen3-32B/);
  assert.equal(data.settings["kv-pool"], undefined);
});

test("a line and a log's tail add up", async () => {
  const command = "vllm serve Qwen/Qwen3-32B -tp 2 --trust-remote-code";
  const tail = "Available KV cache memory: 32.00 GiB\nMaximum concurrency for 8,192 tokens per request: 32.00x";
  const { settings, concurrent_requests } = (await read(tail, { command })).data;
  // Each of two devices holds 128 KiB a token, so a request takes 1 GiB. vLLM keeps one block for itself.
  assert.ok(concurrent_requests === 31 || concurrent_requests === 32);
  assert.deepEqual([settings.tp, settings.context, settings.source], ["2", "8192", command]);
  assert.equal(
    (await fit({ models: [], settings: { command, log: tail } })).data.concurrent_requests,
    concurrent_requests,
  );
});

const lines = LOG.trimEnd().split("\n");
const cut = (width) => lines.flatMap((line) => line.match(new RegExp(`.{1,${width}}`, "g")));
const WRAPPINGS = {
  "Docker's records": lines.map((line) => JSON.stringify({ log: `\x1b[36m${line}\n`, stream: "stdout" })),
  "Kubernetes' records": lines.flatMap((line) =>
    [`P ${line.slice(0, 50)}`, `F ${line.slice(50)}`].map((part) => `2026-01-02T03:04:05.6Z stdout ${part}`),
  ),
  "a long run": [
    ...lines,
    ...Array.from(
      { length: 20_000 },
      (_, count) => `INFO Engine 000: Running: ${count} reqs, GPU KV cache usage: 0.8%`,
    ),
  ],
  "compose's names": lines.map((line) => `llm-1  | ${line}`),
  "80 columns": cut(80),
  "80 columns, copied": cut(80).map((line) => line.trimEnd()),
  "77 columns": cut(77),
  "wrapped words": lines.flatMap((line) => line.match(/\S.{0,79}(?= |$)/g)),
};
for (const [name, wrapped] of Object.entries(WRAPPINGS)) {
  test(`a log in ${name} reads as the plain one`, async () => {
    assert.deepEqual((await read(wrapped.join("\n"))).data, (await read(LOG)).data);
  });
}

test("metrics give the pool, the pre-emptions and a mix with the true mean", async () => {
  const sample = (name, value, label = "") => `vllm:${name}{engine="0",${label}model_name="Qwen/Qwen3-8B"} ${value}`;
  const histogram = (name, buckets, sum) => [
    ...buckets.map(([bound, count]) => sample(`${name}_bucket`, count, `le="${bound}",`)),
    sample(`${name}_count`, 100),
    sample(`${name}_sum`, sum),
  ];
  const page = [
    "# TYPE vllm:num_preemptions_total counter",
    sample("num_preemptions_total", "7.0"),
    'vllm:cache_config_info{block_size="16",cache_dtype="auto",num_gpu_blocks="4096"} 1.0',
    ...histogram(
      "request_prompt_tokens",
      [
        ["100.0", 0],
        ["200.0", 50],
        ["1000.0", 100],
        ["+Inf", 100],
      ],
      37_550,
    ),
    ...histogram(
      "request_generation_tokens",
      [
        ["200.0", 0],
        ["500.0", 100],
        ["+Inf", 100],
      ],
      30_000,
    ),
  ];
  const { settings, lines } = (await read(page.join("\n"))).data;
  assert.deepEqual([settings.prompt, settings.output], ["101-200:50.00%, 201-1000:50.00%", "201-399:100.00%"]);
  // 65,536 tokens of 144 KiB.
  assert.ok(Math.abs(Number.parseInt(settings["kv-pool"], 10) - 9216) <= 3);
  assert.equal(lines.find(({ figure }) => figure === "Pre-emptions").actual, 7);
});

test("a failed start of llama.cpp names its cards, and is offered an offload for them", async () => {
  const failed = (...cards) =>
    compareLog(
      { models: [] },
      `${cards.map((card, at) => `llama_model_load_from_file_impl: using device CUDA${at} (${card}\n`).join("")}
llama_model_loader: loaded meta data with 36 key-value pairs and 724 tensors from Llama-3.3-70B-Instruct-Q4_K_M.gguf (version GGUF V3 (latest))
llama_model_load: error loading model: unable to allocate CUDA0 buffer`,
    );
  const big = "NVIDIA GeForce RTX 3090) (0000:01:00.0) - 23332 MiB free";
  const { data, report } = await failed(big);
  assert.equal(data.settings.device, "rtx-3090");
  assert.match(JSON.stringify(report.blocks), /gpu-layers/);
  assert.equal(
    (await failed(big, "NVIDIA GeForce RTX 3060) - 11800 MiB free")).data.settings.device,
    "rtx-3090+rtx-3060",
  );
  assert.ok(!(await failed("NVIDIA GeForce RTX 3090) - 6000 MiB free")).data.settings.device);
});
