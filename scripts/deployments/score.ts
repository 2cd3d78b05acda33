// Scores the readers against the published launch files of tests/data/launch-files.tsv, and mends each one.
// Usage, after a build: tsx scripts/deployments/score.ts FOLDER, which holds each file as OWNER/NAME/COMMIT/PATH.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { library } from "../library.js";

type Row = Record<string, string>;

const DEFAULTS: Row = { tp: "1", pp: "1", replicas: "1" };
const SETTINGS = ["engine", "tp", "pp", "replicas", "memory-share", "kv-dtype", "max-requests"];
/** Any model serves to show that a file reads back. */
const STAND_IN = { models: ["Qwen/Qwen3-8B"], settings: { device: "h200", server: "1" } };

function readRecord(): Row[] {
  const text = readFileSync(new URL("../../tests/data/launch-files.tsv", import.meta.url), "utf8");
  const [header = [], ...rows] = text
    .split("\n")
    .filter((line) => line && !line.startsWith("#"))
    .map((line) => line.split("\t"));
  return rows.map((cells) => Object.fromEntries(header.map((name, column) => [name, cells[column] ?? ""])));
}

async function outcomeOf(row: Row, text: string): Promise<[outcome: string, detail: string]> {
  const read = await library.readLaunch(text).catch((error: Error) => error);
  if (read instanceof Error || !read.settings) {
    return [
      row.engine === "asks" ? "asks, as it must" : "declined",
      (read instanceof Error ? read.message : read.problem) ?? "",
    ];
  }
  const { settings } = read;
  if (row.engine === "asks")
    return [settings.unmodelled ? "asks, as it must" : "silently wrong", settings.unmodelled ?? ""];
  const name = read.named_model?.replace(/\/$/, "").split(/[\\/]/).at(-1) ?? "";
  const got: Row = {
    ...Object.fromEntries(SETTINGS.map((setting) => [setting, settings[setting] || DEFAULTS[setting] || ""])),
    servers: String(read.servers.length),
    model: row.model === "?" ? "?" : name,
    length: settings[row.engine === "llama.cpp" ? "ctx-size" : "context"]?.replace("model", "") ?? "",
  };
  const misses = Object.entries(got).filter(([column, value]) => {
    const wanted = row[column] || DEFAULTS[column] || "";
    return value !== wanted && (!value || !wanted || Number(value) !== Number(wanted));
  });
  const detail = [...misses.map(([column, value]) => `${column} is ${value}`), settings.unmodelled]
    .filter(Boolean)
    .join("; ");
  return [!misses.length ? "right" : settings.unmodelled ? "declined" : "silently wrong", detail];
}

/** Changes the length, the cache type and the replicas, and reads what comes back. */
async function mendingOf(row: Row, command: string): Promise<string> {
  const figures = async (settings: Row) =>
    (await library.fit({ ...STAND_IN, settings: { ...STAND_IN.settings, ...settings } })).data;
  const changes: Row =
    row.engine === "llama.cpp" ? { "ctx-size": "3072", "kv-dtype": "q4_1" } : { context: "3072", "kv-dtype": "fp8" };
  const wanted = await figures({ command, ...changes, replicas: "3" }).catch(() => undefined);
  if (!wanted) return "not sized for the stand-in";
  if (wanted.launch?.form !== "own") return "DIFFERS";
  const back = await figures({ command: wanted.launch.text }).catch(() => undefined);
  const isSame =
    back?.devices === wanted.devices &&
    back.context === wanted.context &&
    JSON.stringify(back.per_device) === JSON.stringify(wanted.per_device);
  return !isSame
    ? "DIFFERS"
    : wanted.launch.notes.some((note) => note.includes("by hand"))
      ? "mended in part"
      : "mended";
}

const counts = new Map<string, number>();
const count = (name: string): unknown => counts.set(name, (counts.get(name) ?? 0) + 1);
for (const row of readRecord()) {
  const text = readFileSync(
    join(process.argv[2] ?? ".", row.repository ?? "", row.commit ?? "", row.path ?? ""),
    "utf8",
  );
  const [outcome, detail] = await outcomeOf(row, text);
  const mending = outcome === "right" ? await mendingOf(row, text) : "";
  count(outcome);
  if (mending) count(`right, and ${mending}`);
  if (detail || mending !== "mended") console.log(`${outcome}, ${mending}: ${row.repository} ${row.path}: ${detail}`);
}
console.table(Object.fromEntries([...counts].sort()));
