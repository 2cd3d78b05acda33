// What must hold for any deployment and traffic, tried on seeded random ones.
import assert from "node:assert/strict";
import { test } from "node:test";
import { readTrace, workload } from "kvcalc";

const CASES = 12;
const DEPLOYMENTS = [
  ["Qwen/Qwen3-8B", { device: "h100-sxm" }],
  ["Qwen/Qwen3-8B", { device: "rtx-4090" }],
  ["Qwen/Qwen3-8B", { device: "a100-80", engine: "vllm" }],
  ["Qwen/Qwen3-8B", { device: "h100-sxm", engine: "trtllm" }],
  ["openai/gpt-oss-120b", { device: "h200", engine: "vllm" }],
  ["meta-llama/Llama-3.1-70B-Instruct", { device: "h100-sxm", tp: 4, engine: "sglang" }],
];

const near = (got, wanted, share) => assert.ok(Math.abs(got / wanted - 1) <= share, `${got} is not near ${wanted}`);

/** Gives `check` a way to draw whole numbers, and to ask a deployment that differs from case to case. */
function property(name, check) {
  test(name, async () => {
    let state = 1;
    const between = (low, high) => {
      state = (state * 48_271) % 2_147_483_647;
      return low + (state % (high - low + 1));
    };
    for (let index = 0; index < CASES; index++) {
      const [model, deployment] = DEPLOYMENTS[index % DEPLOYMENTS.length];
      let asked;
      const ask = (settings) => {
        asked = { ...deployment, ...settings };
        return workload({ models: [model], settings: asked });
      };
      await check(between, ask).catch((cause) => assert.fail(`${model} ${JSON.stringify(asked)}: ${cause.message}`));
    }
  });
}

/** Conversations of 512-token blocks, each of which goes on from an earlier prompt or starts anew. */
function randomTrace(between, requests) {
  const prompts = [];
  let timestamp = 0;
  let fresh = 0;
  return Array.from({ length: requests }, () => {
    const earlier = prompts[between(0, 2 * prompts.length)]?.slice(0, 20) ?? [];
    const hash_ids = [...earlier, ...Array.from({ length: between(1, 6) }, () => fresh++)];
    prompts.push(hash_ids);
    timestamp += between(0, 900);
    return { timestamp, input_length: hash_ids.length * 512, output_length: between(1, 600), hash_ids };
  });
}
const summaryOf = (requests) => readTrace(JSON.stringify(requests));

property("full load is the highest rate and the lowest cost", async (between, ask) => {
  const mix = { prompt: between(100, 3000), output: between(50, 800), turns: between(0, 3) ? 1 : 4, price: 2 };
  const most = (await ask(mix)).data.held.requests_per_second;
  for (const share of [0.5, 0.8, 1.02, 1.5]) {
    const { at_rate, held, cost } = (await ask({ ...mix, rate: most * share })).data;
    assert.deepEqual([at_rate.keeps_up, held.requests_per_second], [share < 1, most]);
    assert.equal(cost.at(-1).per_request, Math.min(...cost.map(({ per_request }) => per_request)));
    // The replay at that rate is the judge: its queue stays short well below full load, and not well above.
    const queues = at_rate.first_token_p99_seconds > mix.output * held.next_token_seconds;
    if (share === 0.5 || share === 1.5) assert.equal(queues, share > 1);
  }
});

property("a rate just short of full load keeps up, or the answer says that memory stops it", async (between, ask) => {
  const mix = { prompt: between(100, 600), output: between(300, 800) };
  const most = (await ask(mix)).data.held.requests_per_second;
  const { data, report } = await ask({ ...mix, rate: most * 0.98 });
  assert.equal(data.at_rate.keeps_up, !JSON.stringify(report).includes("Once its memory is full"));
});

property("the speed for each user and the first token lie inside their ranges", async (between, ask) => {
  const { data, report } = await ask({ prompt: between(100, 3000), output: between(50, 800), rate: 0.5 });
  const { at_rate: at } = data;
  assert.ok(at.next_token_low_seconds < at.next_token_seconds && at.next_token_seconds < at.next_token_high_seconds);
  assert.ok(at.first_token_low_seconds < at.first_token_median_seconds);
  assert.ok(at.first_token_median_seconds < at.first_token_high_seconds);
  assert.match(JSON.stringify(report.blocks.find(({ id }) => id === "rate")), /tokens\/s.* to .*TTFT.* to /);
});

property("moving work to the CPU is never faster or cheaper", async (between) => {
  const model = ["Qwen/Qwen3-8B", "openai/gpt-oss-20b"][between(0, 1)];
  const mix = { prompt: between(100, 3000), output: between(50, 800), context: "4k", rate: 0.01, price: 1 };
  const ask = async (offload) =>
    (await workload({ models: [model], settings: { engine: "llama.cpp", device: "rtx-4090", ...mix, ...offload } }))
      .data;
  const whole = await ask({});
  for (const offload of [
    { "gpu-layers": between(0, 23) },
    { "cpu-moe-layers": between(1, 24) },
    { "kv-offload": false },
  ]) {
    const { held, at_rate, cost } = await ask(offload);
    const tried = `${model} ${JSON.stringify({ ...mix, ...offload })}`;
    assert.ok(held.requests_per_second <= whole.held.requests_per_second, tried);
    assert.ok(at_rate.next_token_seconds >= whole.at_rate.next_token_seconds, tried);
    assert.ok(cost.at(-1).per_request >= whole.cost.at(-1).per_request, tried);
  }
});

property("cost counts only the tokens that are served", async (between, ask) => {
  const [prompt, output, served] = [between(200, 2000), between(50, 500), between(50, 95)];
  const settings = { output, context: "8k", price: 3.6, rate: 0.2 };
  const mixed = (await ask({ ...settings, prompt: `${prompt}:${served}%,64k:${100 - served}%` })).data.cost;
  const alone = (await ask({ ...settings, prompt, rate: (0.2 * served) / 100 })).data.cost;
  near(mixed[0].per_million_tokens, alone[0].per_million_tokens, 1e-3);
  near(mixed[1].per_million_tokens, alone[1].per_million_tokens, 0.03);
  near(mixed[1].per_million_tokens, (mixed[1].per_request / (prompt + output)) * 1e6, 1e-9);
});

property("requests past the context are turned away, and still count in the totals", async (between, ask) => {
  const requests = randomTrace(between, 4000);
  const context = between(2000, 6000);
  const settings = { workload: await summaryOf(requests), "cache-tokens": "100k", "kv-pool": "1GB" };
  const limited = (await ask({ ...settings, context })).data;
  const whole = (await ask(settings)).data;
  const tooLong = requests.filter(({ input_length, output_length }) => input_length + output_length > context);
  near(limited.held.too_long_share, tooLong.length / requests.length, 0.1);
  assert.ok(limited.full_length === context && limited.verdict !== "fits");
  for (const total of ["requests", "input_tokens", "longest", "mean_resident_tokens", "prefix_cache"]) {
    assert.deepEqual(limited[total], whole[total]);
  }
  assert.equal((await ask({ prompt: "1M", output: 10, "kv-pool": "", window: 64, engine: "" })).data.held.typical, 0);
});

property("idle replicas run nothing", async (between, ask) => {
  const mix = { prompt: between(100, 2000), output: between(20, 200), replicas: between(8, 64) };
  const idle = (await ask({ ...mix, rate: 0.01 })).data.at_rate;
  assert.ok(idle.typical === 0 && idle.peak <= 4);
  // Little's law.
  const busy = (await ask({ ...mix, rate: mix.replicas })).data.at_rate;
  const running = mix.replicas * (busy.first_token_median_seconds + mix.output * busy.next_token_seconds);
  assert.ok(Math.abs(busy.typical - running) <= 1 + 0.15 * running && busy.peak >= busy.typical);
});

property("no hit rate is shown where no prefix is reused", async (between, ask) => {
  const sources = [
    { workload: await summaryOf(randomTrace(between, 50)) },
    { prompt: 900, output: 50, "shared-prefix": 500 },
  ];
  const settings = { ...sources[between(0, 1)], "cpu-cache": "1TB", "cache-tokens": between(0, 1) ? "1M" : "" };
  assert.ok((await ask(settings)).data.tiers.at(-1).hit_rate > 0);
  for (const prevention of [{ "prefix-caching": false }, { evict: "h2o:20%", engine: "" }]) {
    const { data, report } = await ask({ ...settings, ...prevention });
    assert.deepEqual([data.tiers, data.prefix_cache], [[], []]);
    assert.doesNotMatch(JSON.stringify(report.blocks), /hit rate|cached\)/i);
    assert.ok(report.notes.some(({ text }) => text.startsWith("cpu-cache has no effect")));
  }
});

property("each lever can be applied, and gives what it says", async (between, ask) => {
  const mix = { prompt: `${between(100, 900)}-${between(1000, 9000)}`, output: between(50, 400) };
  const { data, report } = await ask(mix);
  const rows = report.blocks.find(({ id }) => id === "levers")?.rows ?? [];
  for (const [index, { gain, available }] of data.levers.entries()) {
    if (!available || index > 2) continue;
    const after = (await ask({ ...mix, ...rows[index].apply })).data.held.typical;
    near(after / data.held.typical, gain, 0.06);
  }
});

property("a link to a trace opens on its author's figures, until an edit changes them", async (between, ask) => {
  const settings = {
    workload: await summaryOf(randomTrace(between, 300)),
    rate: between(1, 40) / 10,
    "cpu-cache": "20GB",
    "cache-tokens": "64k,1M",
  };
  const author = await ask(settings);
  await readTrace("input_tokens,output_tokens\n1,1");
  const link = { ...settings, replayed: author.data.replayed };
  const reader = await ask(link);
  const { mean_resident_tokens } = author.data;
  assert.deepEqual({ ...reader.data, source: "trace", mean_resident_tokens }, author.data);
  assert.deepEqual({ ...reader.report, notes: [] }, { ...author.report, notes: [] });
  assert.deepEqual((await ask({ ...link, price: 2 })).data.at_rate, author.data.at_rate);

  for (const edit of [{ rate: 5 }, { "cpu-cache": "1TB" }, { replayed: link.replayed.slice(0, -2) }]) {
    const { data, report } = await ask({ ...link, ...edit });
    assert.equal(data.replayed, null);
    assert.ok(report.notes.some(({ kind, text }) => kind === "warning" && text.includes("summary")));
  }
});
