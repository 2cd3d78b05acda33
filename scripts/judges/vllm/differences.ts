// Where kvcalc disagrees with what vLLM answered.
import type { Settings } from "../../../wasm/src/index.js";
import { library } from "../../library.js";
import type { Recorded } from "../judge.js";
import { KNOWN } from "./known.js";
import { questionFor } from "./questions.js";
import { type FlagRow, POOL_BYTES, type Row, type ServerRow } from "./record.js";

const MODEL = "Qwen/Qwen3-8B";
const NAMED_CHARACTERS = 50;
/** Any other error comes of a missing GPU, or of a key that the preset leaves out. */
const REFUSAL = /^(?!.*Meta tensors).*(ValueError|ValidationError|NotImplementedError|AssertionError)/;
const STATED_BLOCKS = 100_000;
/** The meta device shows neither what a kernel repacks nor the rotary scaling that a preset leaves out. */
const WEIGHTS_SHARE = 0.04;
const WEIGHTS_BYTES = 150e6;

const fit = async (model: string, settings: Settings) => (await library.fit({ models: [model], settings })).data;

/** All that kvcalc says of a command's flags: its warnings, or why it refuses. */
const remarksOn = (command: string): Promise<string> =>
  library.fit({ models: [], settings: { command, device: "b200" } }).then(
    ({ data }) => [data.model, ...data.warnings, ...data.assumptions].join(" "),
    (error: Error) => `Refused: ${error.message}`,
  );

async function flagDifferences({ flag, switch: isSwitch }: FlagRow): Promise<string[]> {
  const found: string[] = [];
  for (const name of flag) {
    const remarks = await remarksOn(`vllm serve ${name} ${isSwitch ? "" : "1"} ${MODEL}`);
    if (remarks.includes("(unknown")) found.push(`${name} is in none of the lists`);
    else if (isSwitch && !remarks.includes(MODEL)) found.push(`${name} takes no value`);
    const longer = await remarksOn(`vllm serve ${MODEL} ${name}-x 1`);
    if (!longer.includes(name.slice(0, NAMED_CHARACTERS)))
      found.push(`a wildcard would hide a new flag that starts with ${name}`);
  }
  return found;
}

async function cacheTypeDifferences(name: string): Promise<string[]> {
  const remarks = await remarksOn(`vllm serve deepseek-ai/DeepSeek-V3.2 --kv-cache-dtype ${name}`);
  return /kv-dtype cannot be|cannot be read/.test(remarks) ? [`the cache type ${name} is not known`] : [];
}

/** Numbers may move with a fitted term, and a parser takes one as it does another. */
const withoutNumbers = (command = ""): string => command.replace(/ [\d.]+/g, "");

async function serverDifferences(row: ServerRow, version: string, isLoaded: boolean): Promise<string[]> {
  const now = await questionFor(row.model, row.settings, version);
  if (withoutNumbers(now?.command) !== withoutNumbers(row.command))
    return [`now ${now?.command ?? "refused"}; ask again`];
  if (row.stopped)
    return row.stopped === "parse" || (isLoaded && REFUSAL.test(row.cause ?? ""))
      ? [`vLLM stops at "${row.stopped}": ${row.cause}`]
      : [];

  const read = { command: row.command, device: row.settings.device, "engine-version": version };
  const written = await fit(row.model, { ...row.settings, engine: "vllm", "engine-version": version });
  const unasked = await fit(row.model, read);
  const stated = await fit(row.model, {
    ...read,
    "memory-share": row.memory_share,
    "batch-tokens": row.batch_tokens,
    "max-requests": row.max_requests,
  });
  const inPool = await fit(row.model, { ...read, "kv-pool": `${POOL_BYTES}B` });
  const inBlocks = await fit(row.model, { ...read, "pool-blocks": STATED_BLOCKS });
  const pairs: [string, unknown, unknown][] = [
    ["the pool, read back", unasked.per_device.kv_pool_bytes, written.per_device.kv_pool_bytes],
    ["the pool, with vLLM's defaults stated", stated.per_device.kv_pool_bytes, unasked.per_device.kv_pool_bytes],

    ["a request's blocks", Math.round(STATED_BLOCKS / (inBlocks.max_concurrency ?? 0)), row.request_blocks],
    ["tokens", inPool.kv_tokens, row.tokens],
  ];
  // The stages of a pipeline differ in it.
  if (!row.settings.pp)
    pairs.push(["a block's bytes", (inBlocks.per_device.kv_pool_bytes ?? 0) / STATED_BLOCKS, row.block_bytes]);
  const found = pairs
    .filter(([, ours, theirs]) => ours !== theirs)
    .map(([name, ours, theirs]) => `${name}: ${ours}, not ${theirs}`);
  if (found.length > 0) found.push(`its groups are ${row.groups?.join("; ")}`);

  // On the meta device nothing is offloaded, and the weights are the preset's, as they are stored.
  const weights =
    (await fit(row.model, { ...read, "cpu-offload": "0", "load-dtype": "", "weight-dtype": "" } as object)).per_device
      .weight_bytes ?? 0;
  const isNear = (theirs: number) => Math.abs(weights - theirs) <= Math.max(theirs * WEIGHTS_SHARE, WEIGHTS_BYTES);
  if (!row.weight_bytes?.some(isNear)) found.push(`weights: ${weights}, not ${row.weight_bytes?.join(" or ")}`);
  return found;
}

async function abilityDifferences(row: ServerRow, version: string): Promise<string[]> {
  const found: string[] = [];
  for (const [name, takes] of [
    ["lora-slots", row.takes_lora],
    ["pp", row.takes_stages],
  ] as const) {
    const isWritten = (await questionFor(row.model, { ...row.settings, [name]: 2 }, version)) !== undefined;
    if (takes === false && isWritten) found.push(`vLLM takes no ${name} for ${row.model}`);
    if (takes && !isWritten && name === "lora-slots") found.push(`vLLM now takes ${name} for ${row.model}`);
  }
  return found;
}

export async function differences({ version, rows }: Recorded<Row>): Promise<string[]> {
  const found: string[] = [];
  const { engine_version: usual } = await fit(MODEL, { engine: "vllm" });
  if (!version.startsWith(`${usual}.`)) found.push(`kvcalc's default is ${usual}`);
  // A preset's first question has no settings but its context. If vLLM cannot load that, the fault is not a flag's.
  const isLoaded = new Map<string, boolean>();
  for (const row of rows) {
    if ("flag" in row) found.push(...(await flagDifferences(row)));
    else if ("cache_type" in row) found.push(...(await cacheTypeDifferences(row.cache_type)));
    else {
      if (!isLoaded.has(row.model)) {
        isLoaded.set(row.model, !row.stopped);
        found.push(...(await abilityDifferences(row, version)));
      }
      const own = await serverDifferences(row, version, isLoaded.get(row.model) === true).catch((error: Error) => [
        `refused: ${error.message}`,
      ]);
      if (own.length > 0) found.push(`${row.command} on ${row.settings.device}: ${own.join("; ")}`);
    }
  }
  return found.filter((line) => !KNOWN.some(([pattern]) => pattern.test(line)));
}
