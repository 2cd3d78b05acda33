// Questions, and the data of their answers. Sizes are in bytes; null is "cannot be known".
import type { Changes, Report, Verdict } from "./report.js";
import type { Settings } from "./settings.generated.js";

export type Config = Record<string, unknown>;

/** A model that was read: from a config, a checkpoint's header or the Hub. */
export interface ReadModel {
  name: string;
  config: Config;
}

/** A preset's id, or a config.json as text or parsed. `settings` are facts about that model alone, such as `weights`. */
export type ModelInput =
  | string
  | { name?: string; preset: string; settings?: Settings }
  | { name?: string; config: string | Config; settings?: Settings };

export interface Question {
  models: ModelInput[];
  settings?: Settings;
}

export interface Confidence {
  confidence: "exact" | "assumed";
  assumptions: string[];
  warnings: string[];
}

export interface Answer<Data = object> {
  data: Data & Confidence;
  report: Report;
  csv: string;
}

export interface LogData {
  /** The id or path that the log names. */
  model: string | null;
  /** The model that it is compared with. A failure needs none. */
  sized_model: string | null;
  verdict: "fits" | "short" | "unknown";
  /** Why the engine stopped, and what would start it, the smallest change first. */
  failure: {
    cause: string;
    message: string;
    remedies: {
      label: string;
      settings: Record<string, string>;
      basis: "logged" | "predicted" | "usual";
      diff: string | null;
    }[];
  } | null;
  /** Apply these to answer for the log's own deployment and pool; an empty one is to be cleared. */
  settings: Record<string, string>;
  context: number | null;
  concurrent_requests: number | null;
  lines: {
    figure: string;
    unit: "bytes" | "count" | "ratio";
    actual: number;
    predicted: number | null;
    from_measured_pool: number | null;
  }[];
}

export interface GridData {
  rows: {
    model: string;
    variant: string;
    kv_bytes_per_token: number;
    context: number;
    kv_bytes_per_request: number;
    concurrent_requests: number | null;
    confidence: Confidence["confidence"];
    note: string;
  }[];
  variants: string[];
  left_out: string[];
}

export interface CachePart {
  holds: "kv" | "latent" | "indexer" | "state" | "convolution";
  heads: number;
  key_width: number;
  value_width?: number;
  window?: number;
  chunked?: boolean;
  stride?: number;
  bits?: number;
}

/** A row of the table that a config's `kvcalc_layers` replaces. */
export interface LayerRow {
  layers: number;
  name: string;
  query_heads: number;
  parts: CachePart[];
}

export interface InspectData {
  model: string;
  model_type: string;
  parameters: number | null;
  text_parameters: number | null;
  active_parameters: number | null;
  weight_bytes: number | null;
  weight_format: string;
  served_weight_bytes: number | null;
  model_context: number | null;
  fixed_bytes: number;
  bytes_per_token: number;
  layers: LayerRow[];
  cache: { context: number; kv_elements: number; indexer_elements: number; state_elements: number; bytes: number }[];
  /** Each model's, when there are several. */
  models?: InspectData[];
}

/** Means, with the users always in flight. */
export interface SpeedData {
  basis: "fitted" | "calibrated" | "efficiency";
  measured_run_rejected: boolean;
  prompt_tokens: number;
  output_tokens: number;
  in_flight: number;
  running: number;
  next_token_seconds: number;
  next_token_low_seconds: number;
  next_token_high_seconds: number;
  first_token_seconds: number;
  first_token_low_seconds: number;
  first_token_high_seconds: number;
  user_tokens_per_second: number;
  output_tokens_per_second: number;
  requests_per_second: number;
  wider_because: string[];
}

export interface FitData {
  model: string;
  engine: string | null;
  engine_version: string | null;
  context: number;
  users: number;
  devices: number;
  verdict: Verdict;
  weight_bytes: number | null;
  kv_bytes: number;
  overhead_bytes: number;
  total_bytes: number | null;
  shortfall_bytes: number | null;
  min_devices: number | null;
  min_valid_devices: number | null;
  concurrent_requests: number | null;
  max_context: number | null;
  model_context: number | null;
  kv_tokens: number | null;
  max_concurrency: number | null;
  per_device: {
    memory_bytes: number;
    weight_bytes: number | null;
    runtime_bytes: number;
    kv_pool_bytes: number | null;
    kv_pool_low_bytes: number | null;
    kv_pool_high_bytes: number | null;
    state_bytes: number | null;
    kv_bytes_per_request: number;
  };
  speed: SpeedData | null;
  remedies: { label: string; settings: Changes; concurrent_requests: number; tokens_per_second: number | null }[];
  command: string | null;
  /** The same text, with what kind it is, its difference from your own, and what is left to do by hand. */
  launch: { form: "own" | "command" | "compose" | "kubernetes"; text: string; diff: string; notes: string[] } | null;
}

export interface Setup {
  device: string;
  devices: number;
  tp: number;
  pp: number;
  dp: number;
  replicas: number;
  kv_dtype: string;
  weight_dtype: string;
  concurrent_requests: number;
  hourly_price: number | null;
  monthly_price: number | null;
  price_per_million_output_tokens: number | null;
  /** For each user. */
  tokens_per_second: number | null;
  tokens_per_second_low: number | null;
  tokens_per_second_high: number | null;
  first_token_seconds: number | null;
  first_token_low_seconds: number | null;
  first_token_high_seconds: number | null;
  /** Null where neither a rate nor a target was given. */
  meets_targets: boolean | null;
  /** What keeps it from being smaller. */
  binds: "memory" | "speed";
  settings: Changes;
}

export interface PlanData {
  setups: Setup[];
  /** For each device, the set-ups that are faster than all of its cheaper ones. */
  frontier: Setup[];
  current: FitData & { meets_targets: boolean | null };
}

export interface ModelsData {
  engine: string | null;
  context: number;
  users: number;
  rows: {
    model: string;
    released: string | null;
    parameters: number;
    active_parameters: number;
    weight_dtype: string;
    weight_bytes: number;
    kv_dtype: string;
    placement: string;
    system_memory_bytes: number;
    tokens_per_second: number | null;
    tokens_per_second_low: number | null;
    tokens_per_second_high: number | null;
    max_context: number;
    confidence: Confidence["confidence"];
    note: string;
    /** Add these to the question's own for that model's plan. */
    settings: Changes;
  }[];
}

export interface SettingInfo {
  name: string;
  label: string;
  group: string;
  unit: "count" | "tokens" | "list" | "size" | "share" | "number" | "switch" | "choice" | "text";
  /** Both are 0 where the unit has no range. */
  least: number;
  most: number;
  fallback: string;
  help: string;
  choices: string[];
  engines: string[];
  /** The answers that it acts in. */
  views: ("capacity" | "model" | "fit" | "plan" | "traffic" | "models")[];
  /** What it is a fact about, and so what it lapses with. */
  owner: "scenario" | "model" | "run" | "embed";
}

export interface Catalog {
  settings: SettingInfo[];
  engines: { id: string; name: string }[];
  devices: { id: string; name: string; vendor: string; memory_bytes: number }[];
  presets: string[];
}
