// kvcalc check: a line for each server of each file.
import { type CheckedServer, check } from "../deployments.js";
import { Refusal } from "../refusal.js";
import { printable } from "../render/text.js";
import type { OwnOptions } from "./arguments.js";
import { readDeployment, readOperands } from "./operands.js";
import { printableLines } from "./output.js";

const FAILED = 1;

type Row = CheckedServer & { file: string };

const asLine = ({ status, file, server, reason }: Row): string =>
  `${printable(`${status.padEnd(6)} ${file}${server && ` (${server})`}: ${reason}`)}\n`;

export async function checkFiles(
  paths: string[],
  options: OwnOptions,
  settings: Record<string, string>,
): Promise<string> {
  if (!paths.length) throw new Refusal("kvcalc check takes one or more deployment files, or - for standard input.");
  const idle =
    Object.keys(options).find((name) => name !== "json" && name !== "model") ?? (settings.command && "command");
  if (idle) throw new Refusal(`--${idle} does not go with kvcalc check.`);
  const { models } = await readOperands(options.model ? [options.model] : []);
  const rows: Row[] = [];
  for (const file of paths) {
    const servers = await check({ models, settings }, await readDeployment(file));
    rows.push(...servers.map((server) => ({ file, ...server })));
  }
  const passes = rows.every((row) => row.passes);
  if (!passes) process.exitCode = FAILED;
  return options.json
    ? printableLines(`${JSON.stringify({ passes, deployments: rows }, null, 2)}\n`)
    : rows.map(asLine).join("");
}
