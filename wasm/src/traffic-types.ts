/** The mean time between two of a request's tokens, and its range. */
interface NextToken {
  next_token_seconds: number;
  next_token_low_seconds: number;
  next_token_high_seconds: number;
}

/** Counts are over the whole deployment and pool sizes are per device. Null is "cannot be known". */
export interface WorkloadData {
  model: string;
  source: "trace" | "summary" | "preset" | "mix";
  verdict: "fits" | "tight" | "short" | "unknown";
  /** For a link: as the `replayed` setting, it makes the trace's summary give these same figures. */
  replayed: string | null;
  /** The totals of a typed mix are those of a million requests. */
  requests: number;
  input_tokens: number;
  output_tokens: number;
  longest: number;
  mean_resident_tokens: number;
  requests_per_second: number | null;
  full_length: number;
  kv_pool_bytes: number | null;
  /** Requests at once, with a queue that never empties. */
  held:
    | ({
        full_length: number;
        typical: number;
        worst: number;
        /** Turned away: longer than the context allows, or than the KV cache holds. */
        too_long_share: number;
        preemptions_per_request: number;
        /** Served: the most that it can. */
        requests_per_second: number | null;
      } & Partial<NextToken>)
    | null;
  /** An estimate, at the arrival rate. */
  at_rate:
    | ({
        keeps_up: boolean;
        /** Requests running, on average. */
        typical: number;
        peak: number;
        first_token_median_seconds: number;
        /** The range of that median. */
        first_token_low_seconds: number;
        first_token_high_seconds: number;
        first_token_p99_seconds: number;
        preemptions_per_request: number;
        /** Null when no amount would keep up. */
        kv_pool_bytes_needed: number | null;
      } & NextToken)
    | null;
  waste: { reserving_full_length: number; reserving_final_length: number; paging: number };
  prefix_cache: { cache_tokens: number; hit_rate: number; fifo_hit_rate: number; optimal_hit_rate: number }[];
  tiers: { name: string; bytes: number; tokens: number; hit_rate: number; reload_seconds: number | null }[];
  recompute_seconds: number | null;
  /** One request alone. The times are physical bounds, but for the two that are expected. */
  latency: {
    context: number;
    kv_bytes: number;
    room: number;
    transfer_seconds: number;
    first_token_seconds: number | null;
    output_token_seconds: number | null;
    expected_first_token_seconds: number | null;
    expected_next_token_seconds: number | null;
  }[];
  cost: {
    name: "rate" | "full";
    per_request: number;
    per_million_tokens: number;
    per_million_output_tokens: number | null;
  }[];
  /** `name` is the lever as a variant of the grid. It is `available` if this engine and device have it. */
  levers: { name: string; gain: number; engines: string; available: boolean }[];
}
