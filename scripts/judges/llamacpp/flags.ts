// llama-server's parser: its flags against kvcalc's lists, and the commands that kvcalc writes.
import { library } from "../../library.js";
import { fitOf, type Settings, spread, wordsOf } from "./asking.js";
import type { Installed } from "./install.js";

export interface FlagRow {
  names: string;
  variable: string;
  values: number;
}

/** How many written commands had the flag, and the first of them that the parser refused or read another way. */
export interface WrittenRow {
  written: string;
  commands: number;
  misread?: string;
}

const SMALL_MODEL = "Qwen/Qwen3-0.6B";
const USERS = 3;
const CONTEXT = 4096;
const CHOICES = {
  "kv-dtype": ["bf16", "fp32", "q8_0", "q5_1", "q5_0", "q4_1", "q4_0", "iq4_nl"],
  "v-dtype": ["fp16"],
  "weight-dtype": ["q4_k_m", "iq2_xxs", "bf16"],
  "kv-unified": ["on"],
  ubatch: ["128", "4096"],
  "flash-attn": ["off", "on"],
  "swa-full": ["on"],
  "gpu-layers": ["0", "10"],
  "cpu-moe-layers": ["3", "999"],
  "cpu-ffn-layers": ["3"],
  "moe-cache": ["1GiB"],
  "kv-offload": ["off"],
  device: ["rtx-3090+rtx-3060", "m4-max-64"],
  mmproj: ["on", "off"],
  "mmproj-offload": ["off"],
  "draft-method": ["mtp", "eagle3", "dflash", "dspark", "draft_model", "ngram"],
};

async function* writtenCommands(step: number): AsyncGenerator<string[]> {
  const { presets } = await library.catalog();
  for (const [index, drawn] of spread(CHOICES, presets.length).entries()) {
    if (index % step > 0) continue;
    const settings = { ...drawn, engine: "llama.cpp", memory: "", users: `${USERS}`, context: `${CONTEXT}` };
    const command = (await fitOf(presets[index] ?? "", settings))?.command;
    if (command) yield wordsOf(command).slice(1);
  }
}

const flagsIn = (words: string[]): string[] => words.filter((word) => word.startsWith("--"));

export const askFlags = (engine: Installed): FlagRow[] => engine.ask("flags") ?? [];

export async function askWritten(engine: Installed): Promise<WrittenRow[]> {
  const rows = new Map<string, WrittenRow>();
  for await (const words of writtenCommands(1)) {
    const parsed = engine.ask<{ context: number; slots: number }>("parse", ...words);
    for (const written of flagsIn(words)) {
      const row = rows.get(written) ?? { written, commands: 0 };
      row.commands++;
      if (parsed?.context !== CONTEXT * USERS || parsed.slots !== USERS) row.misread ??= words.join(" ");
      rows.set(written, row);
    }
  }
  return [...rows.values()];
}

async function outcomeOf(settings: Settings): Promise<string> {
  const answer = await fitOf(SMALL_MODEL, settings);
  if (!answer) return "refused";
  return answer.assumptions.join().includes("(unknown")
    ? "unknown"
    : JSON.stringify([answer.confidence, answer.per_device]);
}

/** A flag is known by each of its names, and its variable does what it does. */
export async function flagDifferences({ names, variable, values }: FlagRow): Promise<string[]> {
  const outcomes: string[] = [];
  const [first = "", ...others] = names.split(" ");
  for (const name of [first, ...others]) {
    outcomes.push(await outcomeOf({ command: `llama-server --jinja ${name}${" 2".repeat(values)}` }));
  }
  const differences = outcomes.includes("unknown") ? [`${names} is in none of kvcalc's lists`] : [];
  if (
    variable &&
    (await outcomeOf({ command: `${variable}=${values ? 2 : 1} llama-server --jinja` })) !== outcomes[0]
  ) {
    differences.push(`${variable} is not read as ${first} is`);
  }
  return differences;
}

const SAMPLE_STEP = 4;

export async function writtenDifferences(rows: WrittenRow[]): Promise<string[]> {
  const differences = rows.flatMap(({ misread }) => (misread ? [`llama-server misreads ${misread}`] : []));
  for await (const words of writtenCommands(SAMPLE_STEP)) {
    const unasked = flagsIn(words).filter((flag) => !rows.some(({ written }) => written === flag));
    differences.push(...unasked.map((flag) => `llama-server was never given ${flag}`));
  }
  return [...new Set(differences)];
}
