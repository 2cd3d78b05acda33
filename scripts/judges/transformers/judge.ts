// transformers builds a model of each family without weights, and counts its parameters and its cache.
import type { Config, InspectData } from "../../../wasm/src/index.js";
import { library } from "../../library.js";
import { type Judge, readRecord } from "../judge.js";
import { askPython, install } from "../python.js";
import { EXPLANATIONS, explanationOf } from "./explained.js";

type Figures = Record<string, number | number[] | null | undefined>;

export interface Row {
  config: Config & { model_type: string };
  /** A figure that is null cannot be vouched for. */
  expected?: Figures;
  /** The model type that was built in its place. */
  through?: string;
  failure?: string;
}

type Reading = Awaited<ReturnType<typeof library.inspect>>["data"];

async function read(config: Config): Promise<Reading> {
  return (await library.inspect({ models: [{ name: "", config }], settings: { context: "1,4096,32768,131072" } })).data;
}

function figuresOf({ cache, parameters, text_parameters }: InspectData): Figures {
  const [, , at32k] = cache;
  const kv = cache.map((entry) => entry.kv_elements);
  return { kv, indexer: at32k?.indexer_elements, state: at32k?.state_elements, text: text_parameters, all: parameters };
}

async function differencesOf({ config, expected, failure }: Row): Promise<string[]> {
  const type = config.model_type;
  if (!expected) return [`${type}: not measured (${failure ?? "run the judge"})`];
  const answer = await read(config).catch((error: Error) => error);
  if (answer instanceof Error) return [`${type}: refused (${answer.message})`];
  const unread = answer.assumptions.filter((assumption) => /understood|not known/.test(assumption));
  const found = figuresOf(answer);
  const wrong = Object.entries(expected).flatMap(([figure, wanted]) => {
    if (wanted === null || String(wanted) === String(found[figure])) return [];
    const explanation = explanationOf(type, figure);
    const isNear = Math.abs(Number(found[figure]) / Number(wanted) - 1) <= (explanation?.within ?? Infinity);
    if (explanation && isNear && answer.confidence === "assumed") return [];
    return `${figure} is ${found[figure]}, not ${wanted}`;
  });
  return [...unread, ...wrong].map((difference) => `${type}: ${difference}`);
}

export const judge: Judge<Row> = {
  /** The recorded release keeps its answers, and is asked only about rows that have none. */
  async ask(version) {
    const environment = install("transformers", version, { more: ["torch"] });
    const recorded = readRecord<Row>("transformers");
    const rows =
      recorded.version === environment.version ? recorded.rows : recorded.rows.map(({ config }) => ({ config }));
    const skipped = EXPLANATIONS.flatMap(({ types, figures }) => (figures.includes("any") ? types : []));
    return {
      version: environment.version,
      rows: askPython(environment, new URL("ask.py", import.meta.url), { rows, skipped }),
    };
  },

  async differences({ rows }) {
    return (await Promise.all(rows.map(differencesOf))).flat();
  },
};
