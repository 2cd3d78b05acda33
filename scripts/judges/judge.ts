// What a judge is: another program's own code, asked once, whose answers are kept for the tests.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";

/** One JSON object a line, so that a new release gives a readable diff. */
export interface Recorded<Row> {
  version: string;
  rows: Row[];
}

export interface Judge<Row = object> {
  /** Installs that version, or the newest, outside the checkout, and asks it. */
  ask(version: string | undefined): Promise<Recorded<Row>>;
  /** One line for each answer that the built library does not share. It installs and runs nothing. */
  differences(recorded: Recorded<Row>): Promise<string[]>;
}

const FOLDER = new URL("./", import.meta.url);
const recordOf = (name: string): URL => new URL(`../../tests/data/judged/${name}.jsonl`, FOLDER);

/** Each folder here that holds a judge.ts. */
export const judgeNames = (): string[] =>
  readdirSync(FOLDER).filter((name) => existsSync(new URL(`${name}/judge.ts`, FOLDER)));

export async function openJudge(name: string): Promise<Judge> {
  const module: { judge: Judge } = await import(new URL(`${name}/judge.ts`, FOLDER).href);
  return module.judge;
}

/** Empty for a judge that has not been asked. */
export function readRecord<Row = object>(name: string): Recorded<Row> {
  if (!existsSync(recordOf(name))) return { version: "", rows: [] };
  const [head = "", ...lines] = readFileSync(recordOf(name), "utf8").trimEnd().split("\n");
  return { version: JSON.parse(head).version, rows: lines.map((line) => JSON.parse(line)) };
}

export function writeRecord(name: string, { version, rows }: Recorded<object>): void {
  writeFileSync(recordOf(name), `${[{ version }, ...rows].map((row) => JSON.stringify(row)).join("\n")}\n`);
}
