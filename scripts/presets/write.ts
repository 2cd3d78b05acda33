// Writes core/data/presets.txt from list.tsv and a folder of published configs, named OWNER--NAME.json (and
// OWNER--NAME.hf_quant_config.json). A preset whose config is not in the folder keeps the shape that it has.
// Usage, after a build: tsx scripts/presets/write.ts [FOLDER] [the build's folder of modules]
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../../wasm/src/index.js";
import { library } from "../library.js";
import { openModule } from "../wasm-module.js";

const OUTPUT = "core/data/presets.txt";
/** Only ever grows; a test looks each one up. */
const PUBLISHED_IDS = "tests/data/preset-ids.txt";

const [folder = "", modules] = process.argv.slice(2);
const core = await openModule("full", modules);

const isObject = (value: unknown): value is Config => typeof value === "object" && !!value && !Array.isArray(value);
const lines = (path: string): string[] => readFileSync(path, "utf8").trimEnd().split("\n");

/** A JSON merge patch: null removes a key. */
function patched(config: Config, changes: Config): Config {
  const result = { ...config };
  for (const [key, value] of Object.entries(changes)) {
    const old = result[key];
    result[key] = isObject(value) && isObject(old) ? patched(old, value) : value;
    if (value === null) delete result[key];
  }
  return result;
}

async function published(stem: string): Promise<Config> {
  const files = ["config.json", "hf_quant_config.json"].flatMap((name) => {
    const path = name === "config.json" ? `${stem}.json` : `${stem}.${name}`;
    if (!existsSync(path)) return [];
    const bytes = readFileSync(path);
    return { path: name, size: bytes.length, read: async (start: number, end: number) => bytes.subarray(start, end) };
  });
  const [model] = await library.readFiles(files);
  return model?.config ?? {};
}

/** All that is read from a config, with where each number came from. A refusal counts as a reading. */
const reading = (config: Config): string =>
  JSON.stringify(core({ ask: "write_model", model: { name: "preset", config } }));

/** Removes each key, and each entry of a quantiser's list, that changes nothing that is read. */
function keepFacts(config: Config): void {
  const wanted = reading(config);
  const sameWith = (section: Config, key: string, value: unknown): boolean => {
    const before = section[key];
    section[key] = value;
    const same = reading(config) === wanted;
    section[key] = before;
    return same;
  };
  const prune = (section: Config, ofDecoder: boolean): void => {
    for (const [key, value] of Object.entries(section)) {
      // A size that is read stays even where it is its family's default: the working then traces it to the model.
      const isRead = ofDecoder && typeof value === "number" && !sameWith(section, key, value * 2);
      if (isRead || key === "model_type") continue;
      if (sameWith(section, key, undefined)) {
        delete section[key];
      } else if (isObject(value)) {
        prune(value, key === "text_config");
      } else if (Array.isArray(value) && /ignore|modules/.test(key)) {
        for (const entry of value) {
          const shorter = (section[key] as unknown[]).filter((other) => other !== entry);
          if (sameWith(section, key, shorter)) section[key] = shorter;
        }
      }
    }
  };
  prune(config, true);
}

type Row = Record<string, string | undefined> & { id: string; released: string };

function rowsOf(path: string): Row[] {
  const [columns = [], ...rows] = lines(path).map((line) => line.split("\t"));
  return rows.map((cells) => Object.fromEntries(columns.map((name, at) => [name, cells[at] || undefined])) as Row);
}

const shapes = new Map<string, Config>(
  lines(OUTPUT).map((line) => [line.slice(0, line.indexOf(" ")), JSON.parse(line.slice(line.indexOf(" ")))]),
);

/** From the folder; or as it was last written; or, for a new preset, from the one that it is like. */
async function shapeOf({ id, like, changes }: Row): Promise<Config> {
  const stem = join(folder, (like ?? id).replace("/", "--"));
  const isInFolder = folder !== "" && existsSync(`${stem}.json`);
  const written = shapes.get(id);
  if (written && !isInFolder) return written;
  const base = isInFolder ? await published(stem) : shapes.get(like ?? id);
  if (!base) throw new Error(`${stem}.json is missing, and ${like ?? id} is no preset yet.`);
  const config = await library.readConfig(JSON.stringify(patched(base, JSON.parse(changes ?? "{}"))));
  keepFacts(config);
  return config;
}

async function lineOf(row: Row): Promise<string> {
  const shape = await shapeOf(row);
  shapes.set(row.id, shape);
  const facts = {
    kvcalc_card: row.card?.split(",").map(Number),
    kvcalc_released: row.released,
    kvcalc_quantised_from: row.quantised_from,
    kvcalc_draft_for: row.draft_for,
  };
  const keys = Object.entries(shape).filter(([key]) => !(key in facts));
  return `${row.id} ${JSON.stringify({ ...Object.fromEntries(keys), ...facts })}`;
}

const rows = rowsOf("scripts/presets/list.tsv");
const ids = rows.map(({ id }) => id);
const removed = lines(PUBLISHED_IDS).filter((id) => !ids.includes(id));
if (removed.length) throw new Error(`Links hold preset ids, so none may be removed: ${removed.join(", ")}`);
const written: { released: string; line: string }[] = [];
for (const row of rows) written.push({ released: row.released, line: await lineOf(row) });
written.sort((first, second) => second.released.localeCompare(first.released));
writeFileSync(OUTPUT, `${written.map(({ line }) => line).join("\n")}\n`);
writeFileSync(PUBLISHED_IDS, `${[...new Set([...lines(PUBLISHED_IDS), ...ids])].join("\n")}\n`);
