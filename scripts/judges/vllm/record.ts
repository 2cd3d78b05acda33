// The rows of tests/data/judged/vllm.jsonl.
import type { Question } from "./questions.js";

/** What every rank is given for its cache, whatever its weights. */
export const POOL_BYTES = 96 * 2 ** 30;

export interface FlagRow {
  /** Its spellings. */
  flag: string[];
  switch: boolean;
}

export interface CacheTypeRow {
  cache_type: string;
}

/** vLLM's answers, as far as it got. */
export interface Answers {
  memory_share?: number;
  batch_tokens?: number;
  max_requests?: number;
  takes_lora?: boolean;
  takes_stages?: boolean;
  /** On the first rank of each pipeline stage. */
  weight_bytes?: number[];
  block_bytes?: number;
  request_blocks?: number;
  tokens?: number;
  /** For people, when the last three differ. */
  groups?: string[];
  stopped?: "parse" | "checkpoint" | "configure" | "build" | "plan";
  cause?: string;
}

/** `configs` is a digest of the configs that it was asked with. */
export type ServerRow = Question & Answers & { configs: string };

export type Row = FlagRow | CacheTypeRow | ServerRow;

export const isServer = (row: Row): row is ServerRow => "command" in row;
