// Asks a judge again, rewrites its record in tests/data/judged, and lists where kvcalc differs from it.
// Usage, after a build: tsx scripts/judges/main.ts NAME [VERSION] [--recorded]
// With no version it takes the newest release. --recorded only compares with the record as it is.
import { parseArgs } from "node:util";
import { judgeNames, openJudge, readRecord, writeRecord } from "./judge.js";

const { values, positionals } = parseArgs({ options: { recorded: { type: "boolean" } }, allowPositionals: true });
const [name = "", version] = positionals;
if (!judgeNames().includes(name)) {
  console.error(`Name a judge: ${judgeNames().join(", ")}.`);
  process.exit(2);
}

const judge = await openJudge(name);
if (!values.recorded) writeRecord(name, await judge.ask(version));
const recorded = readRecord(name);
const differences = await judge.differences(recorded);
console.log(`${name} ${recorded.version}: ${recorded.rows.length} answers, ${differences.length} differences`);
for (const difference of differences) console.log(`- ${difference}`);
process.exitCode = differences.length > 0 ? 1 : 0;
