import { parseArgs } from "node:util";
import { Refusal } from "../refusal.js";
import { SWITCHES } from "../settings.generated.js";

const COMMANDS = ["grid", "inspect", "fit", "plan", "workload", "models", "check", "link", "list"] as const;
const OWN_SWITCHES = ["json", "csv", "markdown", "help", "version"] as const;
const OWN_FLAGS = ["site", "trace", "log", "file", "model"] as const;

export type Command = (typeof COMMANDS)[number];
export type OwnOptions = Partial<Record<(typeof OWN_SWITCHES)[number] | (typeof OWN_FLAGS)[number], string>>;

export interface Invocation {
  /** Unset when the line names none: a permalink then opens its own view, and anything else the grid. */
  command?: Command;
  operands: string[];
  /** The command's own flags; all others are the core's settings, which it checks. */
  options: OwnOptions;
  settings: Record<string, string>;
}

const includes = (list: readonly string[], name: string | undefined): boolean => list.includes(name ?? "");

export function readArguments(args: string[]): Invocation {
  const isSwitch = (name: string): boolean => includes(OWN_SWITCHES, name) || includes(SWITCHES, name);
  const named = args.filter((arg) => arg.startsWith("--")).map((arg) => arg.slice(2).split("=")[0] ?? "");
  const { tokens } = parseArgs({
    args,
    strict: false,
    tokens: true,
    options: {
      ...Object.fromEntries(named.map((name) => [name, { type: isSwitch(name) ? "boolean" : "string" } as const])),
      help: { type: "boolean", short: "h" },
    },
  });

  const operands: string[] = [];
  const options = new Map<string, string>();
  const settings = new Map<string, string>();
  for (const token of tokens) {
    if (token.kind === "positional") operands.push(token.value);
    if (token.kind !== "option") continue;
    const isOwn = includes(OWN_SWITCHES, token.name) || includes(OWN_FLAGS, token.name);
    // An empty value clears a setting that a command or a link has made.
    const value = token.value ?? (isSwitch(token.name) ? "on" : undefined);
    if (value === undefined || (isOwn && !value.trim()) || (!token.inlineValue && /^--[\w-]+$/.test(value))) {
      throw new Refusal(`${token.rawName} is not a switch: it needs a value, or is mistyped. See kvcalc --help.`);
    }
    const into = isOwn ? options : settings;
    if (into.has(token.name) && into.get(token.name) !== value) {
      throw new Refusal(`${token.rawName} is given twice. Give it once; a list takes commas.`);
    }
    into.set(token.name, value.trim() && value);
  }
  const command = includes(COMMANDS, operands[0]) ? (operands.shift() as Command) : undefined;
  return { command, operands, options: Object.fromEntries(options), settings: Object.fromEntries(settings) };
}
