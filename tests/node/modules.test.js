// The site's small modules are cut from the same core, and must never answer otherwise than the whole.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openModule } from "../../scripts/wasm-module.ts";
import { SMALL_CONFIG } from "./fixtures.js";

const full = await openModule("full");
const { presets } = full({ ask: "catalog" }).result;
const written = (model) => ({ written: full({ ask: "write_model", model }).result });

const SETTINGS = [
  {},
  { memory: "4000.5GB", "weight-dtype": "int4", "kv-dtype": "fp8" },
  { device: "h100-sxm", tp: 8, users: 40, context: "16k" },
  { device: "rtx-4090", "weight-dtype": "q4_k_m", context: "8k" },
];

/** One preset in `stride` is asked, since plans and replays are slower. */
for (const [name, ask, stride, engines = [undefined]] of [
  ["capacity", "grid", 1],
  ["model", "inspect", 1],
  ["plan", "plan", 7],
  ["engines", "workload", 23, [undefined, "vllm", undefined]],
  ["engines", "grid", 2, ["vllm", "sglang", "trtllm", "llama.cpp", "ollama"]],
]) {
  test(`the ${name} module answers ${ask} as the full one does`, async () => {
    const small = await openModule(name);
    let answered = 0;
    const sample = presets.filter((_, place) => place % stride === 0);
    for (const [place, id] of sample.entries()) {
      const settings = { ...SETTINGS[place % SETTINGS.length], engine: engines[place % engines.length] };
      const whole = full({ ask, models: [id], settings });
      const { result, error } = small({ ask, models: [written(id)], settings });
      // A card at home that is too small is offered an engine's offloading, which these modules leave to the full one.
      if (error?.subject === "engine" && name !== "engines" && settings.device === "rtx-4090") continue;
      assert.deepEqual(result, whole.result, `${id} with ${JSON.stringify(settings)}`);
      if (result) answered++;
    }
    assert.ok(answered > sample.length / 3);
  });
}

test("the reader writes a config down as the full module does", async () => {
  const model = { name: "mine", config: SMALL_CONFIG };
  const { result } = (await openModule("reader"))({ ask: "write_model", model });
  assert.ok(result);
  assert.deepEqual(result, written(model).written);
});

test("a small module refuses what it lacks, so that the full one is asked", async () => {
  const capacity = await openModule("capacity");
  const models = [written("Qwen/Qwen3-8B")];
  for (const settings of [
    { engine: "vllm" },
    { command: "vllm serve" },
    { "hf-overrides": '{"num_hidden_layers": 2}' },
    { "draft-model": "Qwen/Qwen3-0.6B" },
  ]) {
    assert.ok(capacity({ ask: "grid", models, settings }).error, JSON.stringify(settings));
  }
});
