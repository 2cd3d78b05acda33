// Where kvcalc disagrees with what SGLang answered.
import type { Settings } from "../../../wasm/src/index.js";
import { library } from "../../library.js";
import type { Recorded } from "../judge.js";
import { isKnown } from "./known.js";
import { questionFor } from "./questions.js";
import { type FlagRow, POOL_BYTES, type Row, type ServerRow } from "./record.js";

const MODEL = "Qwen/Qwen3-8B";
/** SGLang rounds its share to three places, from a total that only nvidia-smi knows. */
const SHARE_STEP = 0.0025;
/** It works in floating-point GiB. */
const TOKENS_SHARE = 1e-5;
/** The meta device shows neither what a kernel repacks nor the rotary scaling that a preset leaves out. */
const WEIGHTS_SHARE = 0.02;
const WEIGHTS_BYTES = 300e6;
/** For Ascend devices alone. */
const FOREIGN_CACHE_TYPES = ["int8"];

const fit = async (model: string, settings: Settings) => (await library.fit({ models: [model], settings })).data;

/** All that kvcalc says of a command's flags: its warnings, or why it refuses. */
const remarksOn = (flags: string): Promise<string> =>
  library.fit({ models: [], settings: { command: `sglang serve ${flags}`, device: "b200" } }).then(
    ({ data }) => [data.model, ...data.warnings, ...data.assumptions].join(" "),
    (error: Error) => `Refused: ${error.message}`,
  );

async function flagDifferences({ flag, switch: isSwitch }: FlagRow): Promise<string[]> {
  const found: string[] = [];
  for (const name of flag) {
    const remarks = await remarksOn(`${name} ${isSwitch ? "" : "1"} ${MODEL}`);
    if (remarks.includes("(unknown")) found.push(`${name} is in none of the lists`);
    else if (isSwitch && !remarks.includes(MODEL)) found.push(`${name} takes no value`);
    const longer = await remarksOn(`${MODEL} ${name}-x 1`);
    if (!longer.includes("(unknown")) found.push(`a wildcard would hide a new flag that starts with ${name}`);
  }
  return found;
}

async function cacheTypeDifferences(name: string): Promise<string[]> {
  const remarks = await remarksOn(`${MODEL} --kv-cache-dtype ${name}`);
  return remarks.startsWith("Refused") !== FOREIGN_CACHE_TYPES.includes(name) ? [`cache type ${name}: ${remarks}`] : [];
}

async function sizeDifferences(row: ServerRow, version: string): Promise<string[]> {
  const read = { command: row.command, device: row.settings.device, "engine-version": version };
  const written = await fit(row.model, { ...row.settings, engine: "sglang", "engine-version": version });
  const unasked = await fit(row.model, read);
  const stated = await fit(row.model, { ...read, "memory-share": row.memory_share });
  const inPool = await fit(row.model, { ...read, "kv-pool": `${POOL_BYTES}B` });
  // The judge builds no draft, and the meta device offloads nothing.
  const bare = await fit(row.model, { ...read, "cpu-offload": "0", "draft-tokens": 0 });
  const { kv_pool_bytes: pool, memory_bytes: memory } = unasked.per_device;
  const weights = row.weight_bytes ?? 0;
  const laterStages = row.settings.pp ? (inPool.kv_tokens ?? 0) : Infinity; // only the first is asked
  const checks: [name: string, ours: unknown, theirs: unknown, within: number][] = [
    ["tokens, read back", unasked.kv_tokens, written.kv_tokens, 0],
    ["the pool, by the default share", pool, stated.per_device.kv_pool_bytes, (memory ?? 0) * SHARE_STEP],
    ["tokens in the pool", inPool.kv_tokens, Math.min(row.tokens ?? 0, laterStages), (row.tokens ?? 0) * TOKENS_SHARE],
    ["tokens past the last page", (inPool.kv_tokens ?? 0) % (row.block_size ?? 1), 0, 0],
    ["requests past its limit", Math.max((inPool.concurrent_requests ?? 0) / pools(row) - (row.running ?? 0), 0), 0, 0],
    ["weights", bare.per_device.weight_bytes, weights, Math.max(weights * WEIGHTS_SHARE, WEIGHTS_BYTES)],
  ];
  return checks
    .filter(([name]) => name !== "weights" || isBuiltAsHeld(row))
    .filter(([, ours, theirs, within]) => !(Math.abs(Number(ours) - Number(theirs)) <= within))
    .map(([name, ours, theirs]) => `${name}: ${ours}, not ${theirs}`);
}

/** The fullest stage need not be the first, and quantising on load follows the build. */
const isBuiltAsHeld = ({ settings }: ServerRow): boolean => !settings.pp && !settings["weight-dtype"];

const pools = (row: ServerRow): number => Number(row.settings.dp ?? 1);

async function serverDifferences(row: ServerRow, version: string, isLoaded: boolean): Promise<string[]> {
  const now = await questionFor(row.model, row.settings, version);
  if (now?.command !== row.command) return [`now ${now?.command ?? "refused"}; ask again`];
  if (!row.stopped) return sizeDifferences(row, version);
  return isLoaded || row.stopped === "parse" ? [`SGLang stops at "${row.stopped}": ${row.cause}`] : [];
}

export async function differences({ version, rows }: Recorded<Row>): Promise<string[]> {
  const found: string[] = [];
  const { engine_version: usual } = await fit(MODEL, { engine: "sglang" });
  if (version !== usual) found.push(`kvcalc's default is ${usual}`);
  // A preset's first question has no settings but its context. If SGLang cannot load that, the fault is not a flag's.
  const isLoaded = new Map<string, boolean>();
  for (const row of rows) {
    if ("flag" in row) found.push(...(await flagDifferences(row)));
    else if ("cache_types" in row) found.push(...(await Promise.all(row.cache_types.map(cacheTypeDifferences))).flat());
    else {
      if (!isLoaded.has(row.model)) isLoaded.set(row.model, !row.stopped);
      const all = await serverDifferences(row, version, isLoaded.get(row.model) === true);
      const own = all.filter((difference) => !isKnown(row, difference));
      if (own.length > 0) found.push(`${row.command} on ${row.settings.device}: ${own.join("; ")}`);
    }
  }
  return found;
}
