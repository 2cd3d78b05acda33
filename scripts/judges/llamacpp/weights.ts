// llama-quantize's dry run of every type, and the compute buffer, on files with the shapes of presets.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fitOf, inScratchFolder } from "./asking.js";
import { type Shape, writeGguf } from "./gguf.js";
import type { Installed } from "./install.js";

export interface WeightRow {
  preset: string;
  /** By type. */
  mebibytes: Record<string, number | null>;
  /** The CPU's compute buffer in bytes, for each of FLAGS. */
  compute: (number | null)[];
}

const TOLERANCE = 0.001;
const COMPUTE_RANGE = { least: 0.8, most: 1.3 };
const FLAGS = ["-c 8192 -np 1 -fa on", "-c 32768 -np 4 -ub 2048 -fa on", "-c 16384 -np 1 -fa off"];
const ALIASES = /^(Q[345]_K|COPY|B?F16|F32)$/;

type Sides = [layers: number, hidden: number, heads: number, kvHeads: number, headSize: number, mlp: number];
function shape(architecture: Shape["architecture"], sides: Sides, vocabulary: number, more = {}): Shape {
  const [layers, hidden, heads, kvHeads, headSize, mlp] = sides;
  return { architecture, layers, hidden, heads, kvHeads, headSize, mlp, vocabulary, context: 32768, ...more };
}

const SHAPES: Record<string, Shape> = {
  "meta-llama/Llama-2-7b-hf": shape("llama", [32, 4096, 32, 32, 128, 11008], 32000),
  "meta-llama/Llama-3.1-8B-Instruct": shape("llama", [32, 4096, 32, 8, 128, 14336], 128256),
  "meta-llama/Llama-3.3-70B-Instruct": shape("llama", [80, 8192, 64, 8, 128, 28672], 128256),
  "mistralai/Mixtral-8x7B-v0.1": shape("llama", [32, 4096, 32, 8, 128, 14336], 32000, { experts: [8, 2] }),
  "Qwen/Qwen3-4B": shape("qwen3", [36, 2560, 32, 8, 128, 9728], 151936, { tied: true }),
  "Qwen/Qwen3-32B": shape("qwen3", [64, 5120, 64, 8, 128, 25600], 151936),
  "Qwen/Qwen3-30B-A3B": shape("qwen3moe", [48, 2048, 32, 4, 128, 768], 151936, { experts: [128, 8] }),
  "google/gemma-3-1b-it": shape("gemma3", [26, 1152, 4, 1, 256, 6912], 262144, { tied: true, window: 512 }),
};

/** The types that llama-quantize lists, each with its number. */
function typesOf(source: string): [string, string][] {
  const header = readFileSync(join(source, "include/llama.h"), "utf8");
  const listed = readFileSync(join(source, "tools/quantize/quantize.cpp"), "utf8").matchAll(
    /\{ "(\w+)", *(LLAMA_FTYPE\w+)/g,
  );
  return [...listed]
    .filter(([, name = ""]) => !ALIASES.test(name))
    .map(([, name = "", constant]) => [
      name.toLowerCase(),
      new RegExp(`${constant} += (\\d+)`).exec(header)?.[1] ?? "",
    ]);
}

export const askWeights = (engine: Installed): Promise<WeightRow[]> =>
  inScratchFolder(async (folder) =>
    Object.entries(SHAPES).map(([preset, its]) => {
      const path = join(folder, "model.gguf");
      writeGguf(path, its);
      // The IQ types are published with an importance matrix.
      const sizes = typesOf(engine.source).map(([type, number]) => [
        type,
        engine.ask<number>("quantize", path, number, /^iq|q2_k_s/.test(type) ? "1" : "0"),
      ]);
      const loads = FLAGS.map((flags) => engine.ask<{ compute: number }>("load", "-m", path, ...flags.split(" ")));
      return { preset, mebibytes: Object.fromEntries(sizes), compute: loads.map((load) => load?.compute ?? null) };
    }),
  );

export async function weightDifferences({ preset, mebibytes, compute }: WeightRow): Promise<string[]> {
  const differences: string[] = [];
  for (const [type, size] of Object.entries(mebibytes)) {
    const ours = ((await fitOf(preset, { "weight-dtype": type, context: "1k" }))?.weight_bytes ?? 0) / 2 ** 20;
    if (size === null || Math.abs(ours / size - 1) <= TOLERANCE) continue;
    differences.push(`${preset} as ${type}: llama-quantize makes ${size} MiB, and kvcalc says ${ours.toFixed(2)}`);
  }
  for (const [index, flags] of FLAGS.entries()) {
    // On a Mac the runtime is the compute buffer alone.
    const answer = await fitOf(preset, { command: `llama-server ${flags}`, device: "m3-ultra-512", memory: "" });
    const ratio = (compute[index] ?? 0) / (answer?.per_device.runtime_bytes ?? 0);
    if (ratio >= COMPUTE_RANGE.least && ratio <= COMPUTE_RANGE.most) continue;
    differences.push(`${preset} ${flags}: llama.cpp's compute buffer is ${ratio.toFixed(2)} times kvcalc's`);
  }
  return differences;
}
