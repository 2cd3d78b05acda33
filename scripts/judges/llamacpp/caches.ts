// What llama.cpp allocates for a small model of each architecture that it has.
import { basename } from "node:path";
import { allocated, fitOf, ggufModel } from "./asking.js";
import type { Installed } from "./install.js";

type Keys = Record<string, number | number[] | null>;

/** Each row has only the keys that differ from the row before; null takes one away. */
export interface CacheRow {
  file: string;
  architecture: string;
  keys: Keys;
  /** For each of FLAGS; null where llama.cpp refuses. */
  bytes: (number | null)[];
}

const FLAGS = ["-c 16384 -np 1", "-c 5000 -np 3 -ub 128", "-c 32768 -np 4 -kvu"];
// Beside an indexer, llama.cpp keeps a few fixed tables for rotations, which kvcalc leaves out.
const TABLE_BYTES = 2 ** 18;
const IDLE_KEY = "deepstack_mapping";

export function askCaches(engine: Installed): CacheRow[] {
  let before: Keys = {};
  return engine.models.map((path) => {
    const { architecture = "", keys = {} } = engine.ask<{ architecture: string; keys: Keys }>("keys", path) ?? {};
    const changed = Object.keys({ ...before, ...keys })
      .filter((key) => key !== IDLE_KEY && `${keys[key]}` !== `${before[key]}`)
      .map((key) => [key, keys[key] ?? null]);
    before = keys;
    const bytes = FLAGS.map((flags) => engine.ask<{ cache: number }>("load", "-m", path, ...flags.split(" ")));
    return {
      file: basename(path),
      architecture,
      keys: Object.fromEntries(changed),
      bytes: bytes.map((load) => load?.cache ?? null),
    };
  });
}

/** A model that has no cache may be refused. */
export async function cacheDifferences(rows: CacheRow[], version: string): Promise<string[]> {
  const differences: string[] = [];
  const all: Keys = {};
  for (const { file, architecture, keys, bytes } of rows) {
    const stated = Object.entries(Object.assign(all, keys)).filter(([, value]) => value !== null);
    for (const [index, flags] of FLAGS.entries()) {
      const settings = { command: `llama-server ${flags}`, "engine-version": version, weights: "1GB" };
      const answer = await fitOf(ggufModel(architecture, Object.fromEntries(stated)), settings);
      const ours = answer && allocated(answer);
      const theirs = bytes[index];
      if (!theirs || Math.abs(theirs - (ours ?? 0)) <= (all["attention.indexer.key_length"] ? TABLE_BYTES : 0))
        continue;
      differences.push(`${file} ${flags}: llama.cpp allocates ${bytes[index]} bytes, and kvcalc says ${ours}`);
    }
  }
  return differences;
}
