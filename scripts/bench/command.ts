// The command as a whole process, beside Node's own start and any peers' commands.
import { execFileSync } from "node:child_process";
import { CONFIG } from "./model-files.js";
import { type Table, timesTable } from "./table.js";
import { type Jobs, timeJobs } from "./timing.js";

// Loading extra certificates would slow every start alike, and hide the differences. So would conda-forge's Node,
// which starts 50 ms later than others: the one that runs npm is taken.
const env = { ...process.env, NODE_EXTRA_CA_CERTS: "" };
const NODE = process.env.npm_node_execpath ?? process.execPath;

/** Words with spaces between; one that holds a space is in single quotes. */
export const wordsOf = (line: string): string[] =>
  (line.match(/'[^']*'|\S+/g) ?? []).map((word) => word.replaceAll("'", ""));

const node =
  (...args: string[]) =>
  (): Buffer =>
    execFileSync(NODE, args, { env, input: args.at(-1) === "-" ? CONFIG : undefined });

export const kvcalc = (line: string): (() => Buffer) => node("dist/lib/kvcalc.cjs", ...wordsOf(line));

/** Each peer is its name, then its script and arguments. */
export const peerJobs = (peers: string[], ...more: string[]): Jobs =>
  Object.fromEntries(peers.map(wordsOf).map(([name, ...args]) => [name, node(...args, ...more)]));

export async function benchCommand(peers: string[]): Promise<Table[]> {
  const ours = ["Qwen/Qwen3-8B", "-", "plan Qwen/Qwen3-32B --users 50 --engine vllm", "models --device rtx-4090"];
  const jobs = {
    [`\`node -e 0\`, ${String(node("--version")()).trim()}`]: node("-e", "0"),
    ...Object.fromEntries(ours.map((line) => [`\`kvcalc ${line}\``, kvcalc(line)])),
    ...peerJobs(peers),
  };
  return [timesTable("Command", await timeJobs(jobs, 21), "`node -e 0`")];
}
