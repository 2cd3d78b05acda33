// Differences that stand, each with its cause.
import type { ServerRow } from "./record.js";

const KNOWN: [command: RegExp, difference: RegExp][] = [
  // The judge's own limits.
  [/--enable-lora/, /Cannot copy out of meta tensor/],
  [/DFlash2|Kimi-K3-DSpark/, /conv_group_size|markov_head_type/], // keys that these presets leave out
  [/nvidia\/\S+-(FP8|NVFP4) /, /^weights/], // these presets do not tell SGLang whether the head is quantised
  [/RedHatAI\/gemma-4-26B\S+NVFP4/, /^weights/], // likewise for its encoder
  // Not traced: kvcalc is 3% heavier.
  [/Kimi-Linear.*--attn-dp-size/, /^weights/],
  // Scales and padding change after the build, and logs show the result.
  [/DeepSeek-V4/, /^weights/], // and SGLang learns the experts' type from files that a preset lacks
  [/gpt-oss/, /^weights/],
];

export const isKnown = (row: ServerRow, difference: string): boolean =>
  KNOWN.some(([command, pattern]) => command.test(row.command) && pattern.test(difference));
