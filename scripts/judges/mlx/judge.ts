// mlx-lm on its CPU back end: the types that it loads, its flags, and what it holds for one preset of each type.
import { readFileSync } from "node:fs";
import type { Judge } from "../judge.js";
import { allocated, fitOf, spread, wordsOf } from "../llamacpp/asking.js";
import { askPython, install } from "../python.js";

interface Measured {
  contexts: number[];
  cache: number[];
  /** For the first of FORMATS. */
  weights: number[];
  /** A 4-bit cache at the last context; null where mlx-lm fails. */
  quantised: number | null;
}

interface Answers {
  types: string[];
  flags: string[];
  models: (Measured | { failed: string })[];
  accepted: boolean[];
}

type Row =
  | ({ preset: string } & Measured)
  | { preset: string; loads: boolean }
  | { flag: string }
  | { command: string; accepted: boolean };

const FORMATS = { bf16: 16, mlx4: 4, mlx8: 8, mlx6: 6, mlx5: 5, mlx3: 3 };
const IN_EVERY_FORMAT = 3; // presets; the others are asked for the first two
const CONTEXTS = [257, 9000];
const TOLERANCE = 0.005;
const COMMANDS = 24;
const SMALL_MODEL = "Qwen/Qwen3-8B";
const CHOICES = {
  "weight-dtype": Object.keys(FORMATS),
  "kv-dtype": ["mlx8", "mlx4"],
  "max-requests": ["4"],
  "max-prompts": ["1"],
  "batch-tokens": ["512"],
  "draft-model": ["Qwen/Qwen3-0.6B"],
  memory: ["12GB"],
};
// Their presets leave out keys that mlx-lm reads another way than transformers does.
const UNASKED = /^(gemma4|qwen3_vl_moe)/;

/** The first preset of each model_type that is no draft head or quantised copy. */
function presetsByType(): { id: string; config: { model_type: string } }[] {
  const lines = readFileSync(new URL("../../../core/data/presets.txt", import.meta.url), "utf8")
    .trimEnd()
    .split("\n")
    .filter((line) => !/kvcalc_(draft_for|quantised_from)/.test(line));
  const all = lines.map((line) => ({
    id: line.split(" ", 1).join(),
    config: JSON.parse(line.slice(line.indexOf(" "))),
  }));
  return all
    .filter(({ config }, at) => all.findIndex((other) => other.config.model_type === config.model_type) === at)
    .map(({ id, config: { quantization_config: _, ...config } }) => ({ id, config }));
}

async function writtenCommands(): Promise<string[][]> {
  const commands = new Set<string>();
  for (const drawn of spread(CHOICES, COMMANDS)) {
    commands.add(wordsOf((await fitOf(SMALL_MODEL, { ...drawn, engine: "mlx" }))?.command ?? "").join(" "));
  }
  return [...commands].map((command) => command.split(" "));
}

async function sizeDifferences({ preset, contexts, cache, weights, quantised }: { preset: string } & Measured) {
  const differences: string[] = [];
  const compare = (what: string, theirs: number | null | undefined, ours: number | null, within = 0): void => {
    if (theirs === ours || Math.abs((ours ?? 0) / (theirs ?? 0) - 1) <= within) return;
    differences.push(`${preset}, ${what}: mlx-lm holds ${theirs} bytes, and kvcalc says ${ours}`);
  };
  const cacheAt = async (context: number | undefined, type = ""): Promise<number | null> => {
    const answer = await fitOf(preset, { engine: "mlx", context: `${context}`, "kv-dtype": type });
    return answer && allocated(answer);
  };
  for (const [at, context] of contexts.entries()) compare(`${context} tokens`, cache[at], await cacheAt(context));
  // Where --kv-bits changes nothing, kvcalc may refuse it.
  const small = await cacheAt(contexts.at(-1), "mlx4");
  if (small !== null || quantised !== cache.at(-1)) compare("a 4-bit cache", quantised, small);
  // The judge builds gpt-oss without its MXFP4 experts, which every published conversion keeps.
  for (const [at, format] of preset.includes("gpt-oss")
    ? []
    : Object.keys(FORMATS).slice(0, weights.length).entries()) {
    const answer = await fitOf(preset, { engine: "mlx", "weight-dtype": format, context: "1k" });
    if (answer?.confidence !== "assumed")
      compare(format, weights[at], answer?.per_device.weight_bytes ?? null, TOLERANCE);
  }
  return differences;
}

async function differencesOf(row: Row): Promise<string[]> {
  if ("cache" in row) return sizeDifferences(row);
  if ("command" in row) return row.accepted ? [] : [`Its parser refuses ${row.command}`];
  if ("flag" in row) {
    const answer = await fitOf(SMALL_MODEL, { command: `mlx_lm.server ${row.flag} 4` });
    return answer?.assumptions.join().includes("(unknown") ? [`${row.flag} is in none of kvcalc's lists`] : [];
  }
  const answer = await fitOf(row.preset, { engine: "mlx", context: "1k" });
  const agrees = row.loads ? answer !== null : answer?.confidence !== "exact";
  return agrees ? [] : [`mlx-lm ${row.loads ? "loads" : "does not load"} ${row.preset}`];
}

export const judge: Judge<Row> = {
  async ask(version) {
    const environment = install("mlx-lm", version, { more: ["mlx[cpu]"] });
    const presets = presetsByType();
    const commands = await writtenCommands();
    const { types, flags, models, accepted } = askPython<Answers>(environment, new URL("ask.py", import.meta.url), {
      programs: ["mlx_lm.server", "mlx_lm.generate", "mlx_lm.chat"],
      models: presets.map((preset, at) => ({
        ...preset,
        contexts: CONTEXTS,
        bits: Object.values(FORMATS).slice(0, at < IN_EVERY_FORMAT ? undefined : 2),
        cache_bits: 4,
      })),
      commands,
    });
    const modelRows = presets.map(({ id: preset, config }, at): Row => {
      const model = models[at];
      const isMeasured = model && "cache" in model && !UNASKED.test(config.model_type);
      return isMeasured ? { preset, ...model } : { preset, loads: types.includes(config.model_type) };
    });
    return {
      version: environment.version,
      rows: [
        ...modelRows,
        ...flags.map((flag) => ({ flag })),
        ...commands.map((words, at) => ({ command: words.join(" "), accepted: accepted[at] ?? false })),
      ],
    };
  },

  async differences({ rows }) {
    const differences: string[] = [];
    for (const row of rows) differences.push(...(await differencesOf(row)));
    const asked = new Set(rows.flatMap((row) => ("command" in row ? row.command.split(" ") : [])));
    const unasked = (await writtenCommands()).flat().filter((word) => word.startsWith("--") && !asked.has(word));
    return [...differences, ...unasked.map((flag) => `Its parser was never given ${flag}`)];
  },
};
