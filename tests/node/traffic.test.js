import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { readLink, readTrace, workload, workloadPresets } from "kvcalc";

const models = ["Qwen/Qwen3-8B"];
const TOKEN_BYTES = 147_456;

const data = async (settings, trace) => (await workload({ models, settings, trace })).data;
const near = (got, wanted, share) => assert.ok(Math.abs(got / wanted - 1) <= share, `${got} is not near ${wanted}`);
const command = (args, input) =>
  spawnSync(process.execPath, ["dist/lib/kvcalc.cjs", ...args], { input, encoding: "utf8" });

const TRACE = [
  { timestamp: 0, input_length: 1200, output_length: 10, hash_ids: [0, 1, 2] },
  { timestamp: 1000, input_length: 600, output_length: 30, hash_ids: [3, 4] },
  { timestamp: 2000, input_length: 1200, output_length: 20, hash_ids: [0, 1, 2] },
]
  .map((request) => JSON.stringify(request))
  .join("\n");

test("no published measurement beats its bound", async (t) => {
  const lines = readFileSync("tests/node/latency.tsv", "utf8").trim().split("\n");
  const rows = lines.filter((line) => !line.startsWith("#")).map((line) => line.split("\t"));
  assert.ok(rows.length >= 10);
  for (const [source, model, query, context, measure, figure] of rows) {
    const settings = { ...Object.fromEntries(new URLSearchParams(query)), context };
    const [latency] = (await workload({ models: [model], settings })).data.latency;
    const tokens = measure === "first" ? Number(context) : 1;
    const measured = figure.endsWith("ms") ? Number.parseFloat(figure) / 1000 : tokens / Number.parseFloat(figure);
    const times = measured / (measure === "first" ? latency.first_token_seconds : latency.output_token_seconds);
    const label = `${source}, ${model}, ${query}, ${measure} token at ${context}: ${times.toFixed(2)} times the bound`;
    t.diagnostic(label);
    assert.ok(times >= 1 && times < 5, label);
  }
});

test("the bounds are bytes over bandwidth and operations over peak rate", async () => {
  const { latency } = await data({ bandwidth: "1000GB", tflops: 100, context: "4k,128k" });
  const embedding = 151_936 * 4096;
  const layers = 8_190_735_360 - 2 * embedding;
  for (const { context, output_token_seconds, first_token_seconds, transfer_seconds } of latency) {
    near(output_token_seconds, (2 * (layers + embedding) + context * TOKEN_BYTES) / 1e12, 1e-4);
    near(first_token_seconds, (2 * layers * context + (36 * 32 * 512 * context * (context + 1)) / 2) / 1e14, 1e-4);
    near(transfer_seconds, (context * TOKEN_BYTES) / 50e9, 1e-9);
  }
  assert.equal(latency[1].room, 32);
});

test("GLM-5 on eight B200s serves about what was measured", async () => {
  // AIConfigurator's silicon_sample.csv: 128 users waited 3.23 s for the first token, and 81.6 ms for each next one.
  const measured = 128 / (3.2278 + 1024 * 0.081554);
  const deployment = { engine: "sglang", device: "b200", tp: 8, "weight-dtype": "fp8", "kv-dtype": "fp8" };
  const settings = { ...deployment, prompt: 8192, output: 1024, "max-requests": 128 };
  near((await workload({ models: ["zai-org/GLM-5"], settings })).data.held.requests_per_second, measured, 0.25);
});

test("requests of one length and one step fill the pool exactly", async () => {
  const mix = { prompt: 1023, output: 1, "kv-pool": String(100 * 1024 * TOKEN_BYTES) };
  const { held, levers } = await data(mix);
  assert.deepEqual([held.typical, held.worst, held.full_length], [100, 100, 100]);
  near(levers.find(({ name }) => name === "kv-dtype:fp8").gain, 2, 0.01);
  assert.equal((await data({ ...mix, replicas: 3 })).held.typical, 300);
  assert.equal((await data({ ...mix, window: 256 })).held.typical, 400);
  assert.equal((await data({ ...mix, evict: "h2o:50%" })).held.typical, 200);
  // The shared half is held once.
  assert.equal((await data({ ...mix, "shared-prefix": 512 })).held.typical, 199);
  assert.equal((await data({ ...mix, "shared-prefix": 512, "prefix-caching": false })).held.typical, 100);
  assert.equal((await data({ ...mix, prompt: "128k" })).held.typical, 0);
});

test("a rate holds as many requests as Little's law says, until the devices cannot keep up", async () => {
  // With reads alone taking time, and next to no cache, a step reads 15.14 GB of weights at 1,000 GB a second.
  const mix = { prompt: 1, output: 100, bandwidth: "1000GB", tflops: 1e6, efficiency: 1, window: 1, price: 3.6 };
  const { at_rate, cost } = await data({ ...mix, rate: 100 });
  near(at_rate.typical, 100 * 100 * 0.01514, 0.03);
  near(cost.find(({ name }) => name === "rate").per_request, 0.001 / 100, 1e-9);
  assert.ok(at_rate.keeps_up);

  const overloaded = await data({ device: "h100-sxm", prompt: "8k", output: 100, rate: 100, price: 1 });
  assert.deepEqual([overloaded.at_rate.keeps_up, overloaded.at_rate.kv_pool_bytes_needed], [false, null]);
  assert.deepEqual(
    overloaded.cost.map(({ name }) => name),
    ["full"],
  );
});

test("levers that this engine and device lack are not on offer, and a limit on requests caps the rest", async () => {
  const lever = async (settings, name) => (await data(settings)).levers.find((each) => each.name === name);
  assert.equal((await lever({ device: "h100-sxm", engine: "vllm" }, "kv-dtype:nvfp4")).available, false);
  const limited = { device: "a100-80", engine: "vllm", "max-requests": 64 };
  assert.equal(await lever(limited, "kv-dtype:fp8"), undefined);
  assert.match((await data(limited)).levers[0].name, /^max-requests:/);
});

test("settings that this workload leaves idle are named", async () => {
  const idle = { "cpu-cache": "1TB", "cache-tokens": "1M", "turn-gap": 5, users: 3, price: 2, rate: 1 };
  const { notes } = (await workload({ models, settings: idle })).report;
  for (const name of Object.keys(idle)) {
    assert.ok(
      notes.some(({ text }) => text.startsWith(`${name} has no effect`)),
      name,
    );
  }
});

test("sessions lose their history as the rate rises, unless a CPU cache keeps it", async () => {
  // Prompts of 500, 1,200, 1,900 and 2,600 tokens, of which all but 500 have been seen before.
  const sessions = { device: "h100-sxm", prompt: 500, output: 200, turns: 4 };
  const hitRate = async (settings) => (await data({ ...sessions, ...settings })).tiers.at(-1).hit_rate;
  near(await hitRate({ rate: 0.1 }), 4200 / 6200, 1e-3);
  assert.ok((await hitRate({ rate: 14 })) < 0.35);
  near(await hitRate({ rate: 14, "cpu-cache": "2TB" }), 4200 / 6200, 1e-3);
});

test("a trace gives its totals and hit rates, from the command too", async () => {
  const args = ["workload", ...models, "--trace", "-", "--cache-tokens", "1024,2048,2560", "--json"];
  const answer = JSON.parse(command(args, TRACE).stdout);
  assert.deepEqual(answer, await data({ "cache-tokens": "1024,2048,2560" }, TRACE));
  assert.deepEqual([answer.source, answer.requests, answer.input_tokens, answer.longest], ["trace", 3, 3000, 1220]);
  near(answer.mean_resident_tokens, (10 * 1205.5 + 30 * 615.5 + 20 * 1210.5) / 60, 1e-9);
  assert.deepEqual(
    answer.prefix_cache.map(({ hit_rate }) => hit_rate),
    [0, 1024 / 3000, 1200 / 3000],
  );

  const utf16 = Buffer.from(`\uFEFF${TRACE}`, "utf16le");
  assert.deepEqual(JSON.parse(command(args, utf16).stdout), answer);
  assert.deepEqual(await data({ "cache-tokens": "1024,2048,2560" }, new Blob([utf16.swap16()])), answer);

  const bad = command(args, `${TRACE}\n{"input_length": -1, "output_length": 1}`);
  assert.deepEqual([bad.status, bad.stdout], [2, ""]);
  assert.match(bad.stderr, /Line 4 .*input_length/);
});

test("a link carries the summary, and its answer says so", async () => {
  const link = command(["link", ...models, "--trace", "-"], TRACE).stdout.trim();
  await readTrace("input_tokens,output_tokens\n1,1");
  const { data, report } = await workload(await readLink(link));
  assert.deepEqual([data.source, data.input_tokens], ["summary", 3000]);
  assert.ok(report.notes.some(({ text }) => text.includes("summary of the trace")));
});

test("traces read at the same time stay apart, and reading can be cancelled", async () => {
  async function* slowly(row) {
    yield Buffer.from("input_tokens,output_tokens\n");
    for (let count = 0; count < 3; count++) yield await new Promise((done) => setTimeout(done, 1, Buffer.from(row)));
  }
  const both = await Promise.all([data({}, slowly("5,1\n")), data({}, slowly("7,1\n"))]);
  assert.deepEqual([both[0].input_tokens, both[1].input_tokens], [15, 21]);

  const stop = new AbortController();
  const reading = readTrace(slowly("5,1\n"), { signal: stop.signal, onProgress: () => stop.abort() });
  await assert.rejects(reading, { name: "AbortError" });
  assert.equal((await data({}, new Blob([TRACE]))).requests, 3);
});

test("each public trace is credited, and settings that contradict each other are refused", async () => {
  for (const { id } of await workloadPresets()) {
    const { report, csv } = await workload({ models, settings: { workload: id } });
    assert.ok(report.notes.some(({ text }) => /Source: .* et al\./.test(text)));
    assert.match(csv, /^held,,typical,\d+$/m);
  }
  await assert.rejects(data({ prompt: "2k", output: 1 }, TRACE), { subject: "workload" });
  await assert.rejects(data({ prompt: "100-2k", output: 1, "shared-prefix": 200 }), { subject: "shared-prefix" });
});
