// vLLM's own parser, config checks, model classes and cache planner, run with no GPU.
import { createHash } from "node:crypto";
import type { Config } from "../../../wasm/src/index.js";
import { type Judge, readRecord } from "../judge.js";
import { askPython, install } from "../python.js";
import { differences } from "./differences.js";
import { CARDS, presetConfigs, type Question, questions } from "./questions.js";
import { type Answers, type FlagRow, isServer, POOL_BYTES, type Row, type ServerRow } from "./record.js";

interface Reply {
  flags: FlagRow[];
  cache_types: string[];
  servers: Answers[];
}

const keyOf = (row: ServerRow): string => `${row.settings.device} ${row.configs} ${row.command}`;

function checkpointsOf(
  { model, settings }: Question,
  presets: Map<string, Config>,
): Record<string, Config | undefined> {
  const names = [model, String(settings["draft-model"] ?? model)];
  return Object.fromEntries(names.map((name) => [name, presets.get(name)]));
}

/** A question that this release has answered is not asked again, so delete the record after a change to the Python. */
async function ask(wanted: string | undefined) {
  const environment = install("vllm", wanted);
  const { version } = environment;
  const before = readRecord<Row>("vllm");
  const known = new Map(before.rows.filter(isServer).map((row) => [keyOf(row), row]));
  if (before.version !== version) known.clear();

  const presets = presetConfigs();
  const digest = (value: unknown) => createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 8);
  const rows = (await questions(version)).map((each) => ({ ...each, configs: digest(checkpointsOf(each, presets)) }));
  let listed: Row[] = [];
  for (const card of CARDS) {
    const open = rows.filter((row) => row.settings.device === card && !known.has(keyOf(row)));
    if (open.length === 0 && listed.length > 0) continue;
    const servers = open.map((row) => ({ ...row, checkpoints: checkpointsOf(row, presets), pool: POOL_BYTES }));
    const reply = askPython<Reply>(environment, new URL("ask.py", import.meta.url), { card, servers });
    for (const [index, row] of open.entries()) known.set(keyOf(row), { ...row, ...reply.servers[index] });
    listed = [...reply.flags, ...reply.cache_types.map((name) => ({ cache_type: name }))];
  }
  return { version, rows: [...listed, ...rows.map((row) => ({ ...known.get(keyOf(row)), ...row }))] };
}

export const judge: Judge<Row> = { ask, differences };
