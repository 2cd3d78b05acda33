// The commands that vLLM is asked about: each preset as it is and under seeded settings, and a few drafts.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Config, Settings } from "../../../wasm/src/index.js";
import { library } from "../../library.js";

export interface Question {
  model: string;
  /** Besides the engine and its version. */
  settings: Settings;
  command: string;
}

const CONTEXT = 32_768;
const MOST_DRAWS = 50;
const SHARE_OF_PRESETS = 0.5;
const SHARE_OF_SETTINGS = 0.2;

/** common/fake_card.py has the same cards. */
export const CARDS = ["h200", "b200", "a100-80"];

const SPREAD: Record<string, string[]> = {
  tp: ["2", "4", "8"],
  pp: ["2", "3"],
  dp: ["2"],
  dcp: ["2"],
  "expert-parallel": ["on"],
  "kv-dtype": ["fp8", "fp8", "bf16", "nvfp4", "int8_per_token_head", "int4_per_token_head", "turboquant_k8v4"],
  "weight-dtype": ["fp8"],
  "memory-share": ["0.85"],
  "batch-tokens": ["4096", "32768"],
  "max-requests": ["8", "200"],
  "block-size": ["16", "32", "128"],
  "pool-blocks": ["20000"],
  "extensible-pool": ["off"],
  "cpu-offload": ["2GiB"],
  "prefix-caching": ["on", "off"],
  "chunked-prefill": ["off"],
  "window-pool": ["off"],
  "state-dtype": ["fp32", "bf16", "int8"],
  graphs: ["off"],
  "graph-batch": ["64"],
  overlap: ["off"],
  "text-only": ["on"],
  "no-media": ["image,video", "audio"],
  "encoder-copies": ["on"],
  "draft-method": ["ngram", "mtp"],
  "lora-slots": ["1", "4"],
  "lora-rank": ["8", "64"],
};

/** What a spread would seldom or never draw. */
const CHOSEN: [string, Settings][] = [
  ["Qwen/Qwen3-8B", { "draft-model": "Qwen/Qwen3-0.6B" }],
  ["Qwen/Qwen3-32B", { "draft-model": "Qwen/Qwen3-0.6B", tp: 2 }],
  ["Qwen/Qwen3-8B", { "hf-overrides": '{"num_hidden_layers": 12, "num_key_value_heads": 4}' }],
  ["Qwen/Qwen3-8B", { "kv-dtype": "fp8_per_token_head" }],
  ["Qwen/Qwen3-8B", { "kv-dtype": "turboquant_3bit_nc" }],
  ["Qwen/Qwen3-32B", { "kv-dtype": "turboquant_4bit_nc", pp: 2 }],
  ["Qwen/Qwen3.6-27B", { "kv-dtype": "turboquant_k3v4_nc" }],
  ["Qwen/Qwen3.6-35B-A3B", { "draft-method": "mtp", "draft-tokens": 3, "kv-dtype": "fp8" }],
  ["Qwen/Qwen3-235B-A22B", { tp: 8, dcp: 2 }],
  ["deepseek-ai/DeepSeek-V3", { tp: 8, dcp: 8, "draft-method": "mtp" }],
  ["deepseek-ai/DeepSeek-V3.2", { tp: 8, "kv-dtype": "fp8" }],
  ["deepseek-ai/DeepSeek-V3.2", { tp: 8, "kv-dtype": "fp8", device: "b200" }],
  ["deepseek-ai/DeepSeek-V3.2", { tp: 8, "kv-dtype": "nvfp4", device: "b200" }],
  ["deepseek-ai/DeepSeek-V4-Flash", { tp: 4, "draft-method": "mtp", device: "b200" }],
  ["nvidia/NVIDIA-Nemotron-3-Nano-30B-A3B-BF16", { "state-dtype": "int8" }],
];

export const presetConfigs = (): Map<string, Config> =>
  new Map(
    readFileSync(new URL("../../../core/data/presets.txt", import.meta.url), "utf8")
      .trimEnd()
      .split("\n")
      .map((line) => [line.slice(0, line.indexOf(" ")), JSON.parse(line.slice(line.indexOf(" ")))]),
  );

/** The same for the same words, so that a new preset changes no other's question. */
const chance = (...words: unknown[]): number =>
  createHash("sha256").update(words.join(" ")).digest().readUInt32BE() / 2 ** 32;

export function draw(model: string, round: number, spread = SPREAD): Settings {
  const pick = (name: string, values: string[]) =>
    values[Math.floor(chance(model, round, name, "value") * values.length)];
  const drawn = Object.entries(spread).filter(([name]) => chance(model, round, name) < SHARE_OF_SETTINGS);
  return Object.fromEntries([["device", CARDS] as const, ...drawn].map(([name, values]) => [name, pick(name, values)]));
}

/** Undefined where kvcalc refuses, or writes a command that needs more than the preset. */
export async function questionFor(model: string, settings: Settings, version: string): Promise<Question | undefined> {
  try {
    const { data } = await library.fit({
      models: [model],
      settings: { ...settings, engine: "vllm", "engine-version": version },
    });
    const needsMore = data.assumptions.some((sentence) => /draft|multi-token/.test(sentence));
    return data.command && !needsMore ? { model, settings, command: data.command.replaceAll(" \\\n ", "") } : undefined;
  } catch (error) {
    if (error instanceof library.Refusal) return undefined;
    throw error;
  }
}

/** Each class decides for itself what it divides, so one preset of each model type is asked about on several devices. */
export async function splitQuestions(version: string, ask: typeof questionFor): Promise<Question[]> {
  const byType = new Map<unknown, Question>();
  for (const [model, { model_type: type }] of presetConfigs()) {
    for (const tp of ["4", "2"]) {
      const question = byType.get(type) ?? (await ask(model, { device: "h200", context: "2048", tp }, version));
      if (question) byType.set(type, question);
    }
  }
  return [...byType.values()];
}

export async function questions(version: string): Promise<Question[]> {
  const all: (Question | undefined)[] = [];
  for (const model of presetConfigs().keys()) {
    const longest = await library.fit({ models: [model] }).then(
      ({ data }) => data.model_context || CONTEXT,
      () => CONTEXT,
    );
    const usual = {
      device: chance(model, "card") < 0.5 ? "h200" : "b200",
      context: String(Math.min(longest, CONTEXT)),
    };
    const plain = await questionFor(model, usual, version);
    let drawn: Question | undefined;
    const isDrawn = plain && chance(model, "drawn") < SHARE_OF_PRESETS;
    for (let round = 0; isDrawn && !drawn && round < MOST_DRAWS; round++) {
      drawn = await questionFor(model, { ...usual, ...draw(model, round) }, version);
    }
    all.push(plain, drawn);
  }
  const drafts = [...presetConfigs()].flatMap(([id, config]): [string, Settings][] =>
    config.kvcalc_draft_for ? [[String(config.kvcalc_draft_for), { "draft-model": id, context: "8192" }]] : [],
  );
  for (const [model, settings] of [...CHOSEN, ...drafts]) {
    all.push(await questionFor(model, { device: "h200", context: String(CONTEXT), ...settings }, version));
  }
  return [...all.filter((question) => question !== undefined), ...(await splitQuestions(version, questionFor))];
}
