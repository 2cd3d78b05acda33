// What the judges of llama.cpp, Ollama and mlx-lm ask kvcalc.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Confidence, FitData, ModelInput } from "../../../wasm/src/types.js";
import { library } from "../../library.js";

export type Settings = Record<string, string>;

/** Null for a refusal. */
export async function fitOf(model: ModelInput, settings: Settings): Promise<(FitData & Confidence) | null> {
  try {
    return (await library.fit({ models: [model], settings: { memory: "4TB", ...settings } })).data;
  } catch (error) {
    if (error instanceof library.Refusal) return null;
    throw error;
  }
}

/** The caches and the recurrent state that are allocated. */
export const allocated = ({ per_device }: FitData): number =>
  (per_device.kv_pool_bytes ?? 0) + (per_device.state_bytes ?? 0);

/** A GGUF model as kvcalc keeps it, without its weights. */
export const ggufModel = (architecture: string, keys: object): ModelInput => ({
  name: architecture,
  config: { model_type: architecture, kvcalc_gguf: keys },
});

/** Of a written command whose values hold no spaces. */
export const wordsOf = (command: string): string[] =>
  command
    .replace(/^#.*\n/gm, "")
    .split(/[\s\\]+/)
    .map((word) => word.replace(/^'|'$/g, ""));

/** Each setting at one of its values or left out, the same way on every run. */
export function spread(choices: Record<string, string[]>, count: number): Settings[] {
  let seed = 1;
  const below = (limit: number): number => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
  const pick = ([name, values]: [string, string[]]) => [name, values[below(values.length * 2)] ?? ""];
  return Array.from({ length: count }, () =>
    Object.fromEntries(
      Object.entries(choices)
        .map(pick)
        .filter(([, value]) => value),
    ),
  );
}

export async function inScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "kvcalc-judge-"));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
