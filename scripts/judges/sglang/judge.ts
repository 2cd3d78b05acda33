// SGLang's own parser, config checks, model classes and division of the pool, run with no GPU.
import { createHash } from "node:crypto";
import type { Config } from "../../../wasm/src/index.js";
import { type Judge, readRecord } from "../judge.js";
import { askPython, install } from "../python.js";
import { CARDS, presetConfigs } from "../vllm/questions.js";
import { differences } from "./differences.js";
import { type Question, questions } from "./questions.js";
import { type Answers, isServer, POOL_BYTES, type Row, type ServerRow } from "./record.js";

/** no_gpu.py stands in for these. */
const COMPILED = /^(sgl-|sglang-kernel)/;

const keyOf = (row: ServerRow): string => `${row.settings.device} ${row.configs} ${row.command}`;
const digest = (value: unknown): string => createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 8);

/** A question that this release has answered is not asked again, so delete the record after a change to the Python. */
async function ask(wanted: string | undefined) {
  const environment = install("sglang", wanted, { without: COMPILED });
  const { version } = environment;
  const before = readRecord<Row>("sglang");
  const answered = before.version === version ? before.rows : [];
  const known = new Map(answered.filter(isServer).map((row) => [keyOf(row), row]));
  let listed: Row[] = answered.filter((row) => !isServer(row));

  const presets = presetConfigs();
  const checkpointsOf = ({ model, settings }: Question): Record<string, Config | undefined> =>
    Object.fromEntries([model, String(settings["draft-model"] ?? model)].map((name) => [name, presets.get(name)]));
  const rows = (await questions(version)).map((each) => ({ ...each, configs: digest(checkpointsOf(each)) }));
  for (const card of CARDS) {
    const open = rows.filter((row) => row.settings.device === card && !known.has(keyOf(row)));
    if (open.length === 0) continue;
    const servers = open.map((row) => ({ command: row.command, checkpoints: checkpointsOf(row), pool: POOL_BYTES }));
    const script = new URL("ask.py", import.meta.url);
    const reply = askPython<{ listed: Row[]; servers: Answers[] }>(environment, script, { card, servers });
    for (const [index, row] of open.entries()) known.set(keyOf(row), { ...row, ...reply.servers[index] });
    listed = reply.listed;
  }
  return { version, rows: [...listed, ...rows.map((row) => ({ ...known.get(keyOf(row)), ...row }))] };
}

export const judge: Judge<Row> = { ask, differences };
