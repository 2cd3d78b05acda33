// Rewrites the table at the end of docs/families.md from the rules and from what tests them.
// Usage: tsx scripts/families/table.ts
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import type { Row } from "../judges/transformers/judge.js";

const RULES = "core/data/families";
const MANUAL = "docs/families.md";
const HEADER = "| File | Built in transformers | Built as a look-alike | Worked out from its code | Not judged |";

const rowsIn = (path: string): Partial<Row>[] =>
  readFileSync(path, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

/** The model types of the configs and of their nested decoders. Mistral's params.json has none. */
const typesIn = (rows: Partial<Row>[]): Set<unknown> =>
  new Set(
    rows
      .flatMap(({ config }) => (config ? [config, ...Object.values(config)] : []))
      .map((section) => (section as Row["config"] | null)?.model_type)
      .map((type) => (type === null ? "mistral_params" : type)),
  );

const judged = rowsIn("tests/data/judged/transformers.jsonl");
const columns = [
  typesIn(judged.filter((row) => !row.through)),
  typesIn(judged),
  typesIn(rowsIn("tests/data/families-worked.jsonl")),
];

function tableRow(file: string): string[] {
  const cells: string[][] = [[], [], [], []];
  for (const [, names = ""] of readFileSync(`${RULES}/${file}`, "utf8").matchAll(/^(\w[^:\n]*):/gm)) {
    const types = names.split(" ");
    const column = columns.findIndex((tested) => types.some((type) => tested.has(type)));
    cells.at(column)?.push(types.map((type) => `\`${type}\``).join(" = "));
  }
  return cells.flat().length ? [`| ${file} | ${cells.map((cell) => cell.sort().join(", ")).join(" | ")} |`] : [];
}

const manual = readFileSync(MANUAL, "utf8");
const table = [HEADER, "|---|---|---|---|---|", ...readdirSync(RULES).sort().flatMap(tableRow)];
writeFileSync(MANUAL, `${manual.slice(0, manual.indexOf(HEADER))}${table.join("\n")}\n`);
