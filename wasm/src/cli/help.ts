import { catalog } from "../answers.js";
import { Refusal } from "../refusal.js";

const USAGE = `kvcalc: how many LLM requests fit in GPU memory

  kvcalc MODEL…             the capacity grid (same as kvcalc grid)
  kvcalc inspect MODEL…     what was read, and what a request costs
  kvcalc fit MODEL          one deployment: memory, capacity, what to change
  kvcalc plan MODEL         the smallest valid set-ups for --users at --context
  kvcalc workload MODEL     the same under a mix or trace of requests
  kvcalc check FILE…        whether each deployment starts on --device and holds --users
  kvcalc models             the presets that run on this hardware
  kvcalc link MODEL…        the permalink of that grid, on the site at --site URL
  kvcalc list presets|devices

MODEL is a config.json, a folder that holds one, a GGUF or safetensors file, - for standard input,
a preset or Hub id (Qwen/Qwen3-8B), or a permalink. A deployment file (compose.yaml, serve.sh)
or a .log file may stand beside it or in its place. An empty value, as in --tp "", clears a flag of that file.
Exit 0 is an answer, exit 1 a failed check, and exit 2 a refusal.

  --json, --csv, --markdown   the form of the output; with --csv, warnings go to standard error
  --trace FILE                a request trace in CSV or JSON Lines, for workload and link
  --log FILE                  an engine's log, error or /metrics: fit explains it, the others use its pool
  --file FILE                 a deployment file of any name, as the text of --command
  --model MODEL               for check: the model, where a file's name for it does not tell
`;

export async function helpText(): Promise<string> {
  const { settings } = await catalog();
  const lines = settings.map(({ name, unit, help, fallback, choices, engines }) => {
    const flag = `--${name}${unit === "switch" ? "[=off]" : ` ${unit.toUpperCase()}`}`;
    const listed = unit === "choice" && name !== "device" ? ` One of: ${choices.join(" ")}.` : "";
    return `  ${flag.padEnd(27)} ${help}${listed} Default: ${fallback}.${engines.length ? ` For ${engines.join(", ")}.` : ""}`;
  });
  return `${USAGE}\nSettings, the same in the page, the library and links:\n${lines.join("\n")}\n`;
}

export async function listText(what: string | undefined): Promise<string> {
  const { presets, devices } = await catalog();
  if (what === "presets") return `${presets.join("\n")}\n`;
  if (what === "devices") return devices.map(({ id, name }) => `${id.padEnd(20)} ${name}\n`).join("");
  throw new Refusal("kvcalc list takes presets or devices.");
}
