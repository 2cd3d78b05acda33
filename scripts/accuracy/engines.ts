// Prints the error of each engine's prediction against public start-up logs, as a Markdown table.
// Usage, after a build: tsx scripts/accuracy/engines.ts [--each]
import { quantile, type Scored, scoreLogs } from "./engine-logs.js";

const percent = (share: number | undefined): string => (share === undefined ? "" : `${(share * 100).toFixed(1)}%`);

const summary = (errors: (number | undefined)[]): string =>
  [0.5, 0.9, 1].map((share) => percent(quantile(errors, share))).join(" / ");

function row(label: string, logs: Scored[]): string {
  const ranged = logs.filter((log) => log.inRange !== undefined);
  const widths = ranged.map((log) => log.width);
  const cells = [
    label,
    logs.length,
    // Where a source gives only tokens, they stand for the pool.
    summary(logs.map((log) => log.pool ?? log.tokens)),
    `${ranged.filter((log) => log.inRange).length} of ${ranged.length}`,
    ranged.length > 0 ? `${quantile(widths, 0.5).toFixed(2)}×` : "",
  ];
  return `| ${cells.join(" | ")} |`;
}

const logs = await scoreLogs();
if (process.argv.includes("--each")) {
  for (const { use, pool, tokens, fromPool, inRange, name } of logs) {
    console.log([use, ...[pool, tokens, fromPool].map(percent), inRange === false ? "outside" : "", name].join("\t"));
  }
}
console.log("| Logs | Count | Pool: median / 90th percentile / worst | Within the range | Its median width |");
console.log("|---|---|---|---|---|");
for (const engine of new Set(logs.map((log) => log.engine))) {
  for (const use of ["fitted", "held-out"]) {
    for (const several of [false, true]) {
      const group = logs.filter((log) => log.engine === engine && log.use === use && log.devices > 1 === several);
      if (group.length > 0) console.log(row(`${engine}, ${use}, ${several ? "several devices" : "one device"}`, group));
    }
  }
}
const given = logs.map((log) => log.fromPool).filter((error) => error !== undefined);
console.log(`\nTokens from the log's own pool, in ${given.length} logs: ${summary(given)}.`);
