// The commands that SGLang is asked about: each preset as it is and under seeded settings, and every draft.
import type { Settings } from "../../../wasm/src/index.js";
import { library } from "../../library.js";
import { draw, presetConfigs, type Question, splitQuestions } from "../vllm/questions.js";

export type { Question };

const CONTEXT = 32_768;
const DRAFT_CONTEXT = 8192;
const MOST_DRAWS = 50;

const SPREAD: Record<string, string[]> = {
  tp: ["2", "4", "8"],
  pp: ["2"],
  dp: ["2"],
  "expert-parallel": ["on"],
  "kv-dtype": ["fp8", "fp8", "bf16", "nvfp4", "mxfp8"],
  "weight-dtype": ["fp8"],
  "memory-share": ["0.85"],
  "batch-tokens": ["4096", "32768"],
  "max-requests": ["8", "200"],
  "block-size": ["16", "128"],
  "pool-tokens": ["200000"],
  "prefix-caching": ["off"],
  "window-pool": ["off"],
  "window-ratio": ["0.2"],
  "state-dtype": ["bf16"],
  "state-ratio": ["2"],
  "state-slots": ["100"],
  "state-strategy": ["no_buffer", "extra_buffer"],
  graphs: ["off"],
  "prefill-graphs": ["off"],
  "graph-batch": ["64"],
  overlap: ["off"],
  "text-only": ["on"],
  multimodal: ["on"],
  "draft-method": ["ngram", "mtp"],
  "lora-slots": ["1", "4"],
};

/** What a spread would seldom or never draw. */
const CHOSEN: [string, Settings][] = [
  ["Qwen/Qwen3-8B", { "draft-model": "Qwen/Qwen3-0.6B" }],
  ["Qwen/Qwen3-8B", { "hf-overrides": '{"num_hidden_layers": 12, "num_key_value_heads": 4}' }],
  ["Qwen/Qwen3-8B", { "cpu-offload": "2.5GiB" }],
  ["Qwen/Qwen3-8B", { "lora-slots": 8, "lora-rank": 64, tp: 2 }],
  ["Qwen/Qwen3-8B", { "kv-dtype": "nvfp4", device: "b200" }],
  ["Qwen/Qwen3-8B", { "kv-dtype": "mxfp8", device: "b200" }],
  ["Qwen/Qwen3-8B", { context: "65536" }],
  ["Qwen/Qwen3-VL-8B-Instruct", { "encoder-copies": "on", tp: 2 }],
  ["Qwen/Qwen3.6-35B-A3B", { "draft-method": "mtp", "draft-tokens": 3 }],
  ["Qwen/Qwen3.6-27B", { "draft-method": "mtp", "draft-tokens": 7, "draft-branches": 4 }],
  ["Qwen/Qwen3.6-27B", { "state-strategy": "extra_buffer_lazy" }],
  ["Qwen/Qwen3-235B-A22B", { tp: 8, dcp: 2 }],
  ["openai/gpt-oss-120b", { "prefix-caching": "off", "max-requests": 64 }],
  ["meta-llama/Llama-4-Scout-17B-16E-Instruct", { tp: 4, multimodal: "on" }],
  ["deepseek-ai/DeepSeek-V3", { tp: 8, dcp: 8 }],
  ["deepseek-ai/DeepSeek-V3", { dp: 8, "draft-method": "mtp" }],
  ["deepseek-ai/DeepSeek-V3.2", { tp: 8, "kv-dtype": "fp8" }],
  ["zai-org/GLM-5.2-FP8", { tp: 8, "draft-method": "mtp", device: "b200" }],
  ["deepseek-ai/DeepSeek-V4-Flash", { tp: 4, "draft-method": "mtp", device: "b200" }],
  ["deepseek-ai/DeepSeek-V4-Flash", { tp: 8, "window-ratio": 0.05 }],
  ["moonshotai/Kimi-K3", { tp: 8, "prefix-caching": "off", device: "b200" }],
];

/** Undefined where kvcalc refuses, or writes a command that needs more than the preset. */
export async function questionFor(model: string, settings: Settings, version: string): Promise<Question | undefined> {
  try {
    const { data } = await library.fit({
      models: [model],
      settings: { ...settings, engine: "sglang", "engine-version": version },
    });
    const needsMore = data.assumptions.some((sentence) => /draft|multi-token/.test(sentence));
    const command = data.command?.replaceAll(" \\\n ", "");
    return command && !needsMore && !command.includes("Name a checkpoint") ? { model, settings, command } : undefined;
  } catch (error) {
    if (error instanceof library.Refusal) return undefined;
    throw error;
  }
}

async function questionsOn(model: string, version: string): Promise<(Question | undefined)[]> {
  const longest = await library.fit({ models: [model] }).then(
    ({ data }) => data.model_context || CONTEXT,
    () => CONTEXT,
  );
  const usual = { device: "h200", context: String(Math.min(longest, CONTEXT)) };
  const plain = await questionFor(model, usual, version);
  let drawn: Question | undefined;
  for (let round = 0; plain && !drawn && round < MOST_DRAWS; round++) {
    drawn = await questionFor(model, { ...usual, ...draw(model, round, SPREAD) }, version);
  }
  return [plain, drawn];
}

export async function questions(version: string): Promise<Question[]> {
  const all: (Question | undefined)[] = [];
  const chosen = [...CHOSEN];
  for (const [id, config] of presetConfigs()) {
    if (config.kvcalc_draft_for) {
      chosen.push([String(config.kvcalc_draft_for), { "draft-model": id, context: String(DRAFT_CONTEXT) }]);
    } else {
      all.push(...(await questionsOn(id, version)));
    }
  }
  for (const [model, settings] of chosen) {
    all.push(await questionFor(model, { device: "h200", context: String(CONTEXT), ...settings }, version));
  }
  return [...all.filter((question) => question !== undefined), ...(await splitQuestions(version, questionFor))];
}
