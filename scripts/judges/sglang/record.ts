// The rows of tests/data/judged/sglang.jsonl.
import type { Question } from "./questions.js";

/** What the first rank is given for its cache and state, whatever its weights. */
export const POOL_BYTES = 64 * 2 ** 30;

export interface FlagRow {
  /** Its spellings. */
  flag: string[];
  switch: boolean;
}

/** SGLang's answers, as far as it got. */
export interface Answers {
  memory_share?: number;
  batch_tokens?: number;
  block_size?: number;
  attention?: string;
  weight_bytes?: number;
  cache_type?: string;
  tokens?: number;
  window_tokens?: number;
  state_slots?: number;
  running?: number;
  stopped?: "parse" | "checkpoint" | "configure" | "build" | "divide";
  cause?: string;
}

/** `configs` is a digest of the configs that it was asked with. */
export type ServerRow = Question & Answers & { configs: string };

export type Row = FlagRow | { cache_types: string[] } | ServerRow;

export const isServer = (row: Row): row is ServerRow => "command" in row;
