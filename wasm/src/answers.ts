import { ask } from "./core.js";
import { Refusal } from "./refusal.js";
import { asUtf8 } from "./text.js";
import type {
  Answer,
  Catalog,
  Config,
  FitData,
  GridData,
  InspectData,
  LogData,
  ModelsData,
  PlanData,
  Question,
} from "./types.js";

/** How many requests fit, for each model, variant and context. */
export const grid = (question: Question): Promise<Answer<GridData>> => ask("grid", question);

/** What was read from each model, and what a request of it costs. */
export const inspect = (question: Question): Promise<Answer<InspectData>> => ask("inspect", question);

/** One deployment: its budget, its capacity and what to change. */
export const fit = (question: Question): Promise<Answer<FitData>> => ask("fit", question);

/** The set-ups that serve the users or the rate, and meet any speed targets, the cheapest first. */
export const plan = (question: Question): Promise<Answer<PlanData>> => ask("plan", question);

/** The presets that run on the settings' machine, each at the best precision that fits. */
export const models = (question: Pick<Question, "settings">): Promise<Answer<ModelsData>> => ask("models", question);

/** One byte past the core's limit for a log, so that a longer one is refused and never cut short. */
export const LOG_BYTES = (32 << 20) + 1;

/** An engine's start-up log beside what was predicted. Without a model, it takes the one that the log names. */
export function compareLog(question: Question, log: string | Uint8Array): Promise<Answer<LogData>> {
  return ask("log", question, asUtf8(log.slice(0, LOG_BYTES)));
}

/** Every setting, engine, device and preset. */
export const catalog = (): Promise<Catalog> => ask("catalog", {});

/** The most that is passed to the core, which states its own, lower limit. */
const LONGEST_CONFIG = 64 << 20;

/** Checks a config.json as people save or paste it, and returns it less the keys that cannot matter. */
export async function readConfig(text: string | Uint8Array): Promise<Config> {
  if (text.length > LONGEST_CONFIG) throw new Refusal("This is far larger than 16 MB, the limit for a config.json.");
  return ask("read_config", {}, asUtf8(text));
}
