// The figures of public start-up logs, each beside kvcalc's prediction.
import { readdirSync, readFileSync } from "node:fs";
import type { Settings } from "../../wasm/src/index.js";
import { library } from "../library.js";

const GIB = 2 ** 30;
const FOLDER = new URL("../../tests/data/engine-logs/", import.meta.url);

/** `fitted` logs shaped the overhead terms and `held-out` ones did not. A `pool` log lacks its device or weights. */
export type Use = "fitted" | "held-out" | "pool";

/** A row of an engine's table. `settings` is what no flag says, as `memory=6GiB weight-dtype=fp8`. */
type Log = Partial<
  Record<
    | "use"
    | "model"
    | "device"
    | "version"
    | "weights_gib"
    | "command"
    | "pool_gib"
    | "tokens"
    | "concurrency"
    | "settings",
    string
  >
>;

/** Errors are shares of the log's figure. They are undefined where it gives none, and infinite where kvcalc does. */
export interface Scored {
  use: Use;
  engine: string;
  version: string;
  device: string;
  devices: number;
  name: string;
  pool?: number;
  tokens?: number;
  concurrency?: number;
  inRange?: boolean;
  /** The range's high end over its low one. */
  width?: number;
  /** Of the tokens, given the log's own pool. */
  fromPool?: number;
}

const error = (predicted: number | null | undefined, actual: number): number | undefined =>
  actual ? (predicted ?? Infinity) / actual - 1 : undefined;

function readLogs(file: string): Log[] {
  const [names = [], ...rows] = readFileSync(new URL(file, FOLDER), "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => line.split("\t"));
  return rows.map((cells) => Object.fromEntries(names.map((name, column) => [name, cells[column]])));
}

async function score(engine: string, log: Log): Promise<Scored> {
  const { model = "", device = "", version = "", command } = log;
  const settings = {
    command,
    device,
    "engine-version": version,
    weights: log.weights_gib ? `${log.weights_gib}GiB` : "",
    ...Object.fromEntries(log.settings ? log.settings.split(" ").map((pair) => pair.split("=")) : []),
  } as Settings;
  const fit = async (more: Settings) =>
    (await library.fit({ models: [model], settings: { ...settings, ...more } })).data;
  const [pool, tokens] = [Number(log.pool_gib) * GIB, Number(log.tokens)];
  const given = pool ? await fit({ "kv-pool": `${log.pool_gib}GiB` }) : undefined;
  const predicted = log.use === "pool" ? undefined : await fit({});
  const scored: Scored = {
    use: log.use as Use,
    engine,
    version,
    device,
    devices: (predicted ?? given)?.devices ?? 0,
    name: `${model} on ${device || "an unnamed device"}, ${version} ${command}`,
    fromPool: given && error(given.kv_tokens, tokens),
  };
  if (!predicted) return scored;

  const { kv_pool_bytes, kv_pool_low_bytes, kv_pool_high_bytes } = predicted.per_device;
  const [low, high] = [kv_pool_low_bytes ?? Number.NaN, kv_pool_high_bytes ?? Number.NaN];
  // Where a source gives only tokens, they stand for the pool.
  const logged = pool || ((kv_pool_bytes ?? 0) * tokens) / (predicted.kv_tokens ?? 0);
  return {
    ...scored,
    pool: error(kv_pool_bytes, pool),
    tokens: error(predicted.kv_tokens, tokens),
    concurrency: error(predicted.max_concurrency, Number(log.concurrency)),
    inRange: logged ? low <= logged && logged <= high : undefined,
    width: high / low,
  };
}

/** Every log in tests/data/engine-logs, where each engine has a table under its id. */
export function scoreLogs(): Promise<Scored[]> {
  const scoreFile = (file: string) => readLogs(file).map((log) => score(file.replace(".tsv", ""), log));
  return Promise.all(readdirSync(FOLDER).flatMap(scoreFile));
}

/** The size of the error that this share of those given do not exceed. With none given it is NaN, which passes no test. */
export function quantile(errors: (number | undefined)[], share: number): number {
  const sizes = errors.flatMap((each) => (each === undefined ? [] : [Math.abs(each)])).sort((a, b) => a - b);
  return sizes[Math.ceil(share * sizes.length) - 1] ?? Number.NaN;
}
