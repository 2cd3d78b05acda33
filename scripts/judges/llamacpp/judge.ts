// llama.cpp, asked through its own libraries. The version to name is that of node-llama-cpp, which publishes them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Judge } from "../judge.js";
import { fitOf } from "./asking.js";
import { askCaches, type CacheRow, cacheDifferences } from "./caches.js";
import { askFlags, askWritten, type FlagRow, flagDifferences, type WrittenRow, writtenDifferences } from "./flags.js";
import { install } from "./install.js";
import { askWeights, type WeightRow, weightDifferences } from "./weights.js";

type Row = FlagRow | WrittenRow | CacheRow | WeightRow | { quickStart: string };

export const judge: Judge<Row> = {
  async ask(release) {
    const engine = install(release);
    const quickStarts = readFileSync(join(engine.source, "README.md"), "utf8").match(/^llama[- ](serve|cli).*/gm) ?? [];
    return {
      version: engine.version,
      rows: [
        ...quickStarts.map((quickStart) => ({ quickStart })),
        ...askFlags(engine),
        ...(await askWritten(engine)),
        ...askCaches(engine),
        ...(await askWeights(engine)),
      ],
    };
  },

  async differences({ version, rows }) {
    const differences = [
      ...(await writtenDifferences(rows.filter((row) => "written" in row))),
      ...(await cacheDifferences(
        rows.filter((row) => "bytes" in row),
        version,
      )),
    ];
    for (const row of rows) {
      if ("names" in row) differences.push(...(await flagDifferences(row)));
      if ("mebibytes" in row) differences.push(...(await weightDifferences(row)));
      if ("quickStart" in row && !(await fitOf("Qwen/Qwen3.5-0.8B", { command: row.quickStart }))) {
        differences.push(`Its quick start is refused: ${row.quickStart}`);
      }
    }
    return differences;
  },
};
