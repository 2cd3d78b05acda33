import { readFileSync } from "node:fs";

/** A reason why kvcalc and transformers differ on some figures of a model type. */
export interface Explanation {
  types: string[];
  /** Names of figures; or "any" for types that are not put to the judge. */
  figures: string[];
  /** The share by which they may differ. None where a drawn config makes the difference arbitrary. */
  within: number | undefined;
  why: string;
}

export const EXPLANATIONS: Explanation[] = readFileSync(
  new URL("../../../tests/data/judged/transformers-explained.tsv", import.meta.url),
  "utf8",
)
  .trimEnd()
  .split("\n")
  .slice(1)
  .map((line) => {
    const [types = "", figures = "", within, why = ""] = line.split("\t");
    return { types: types.split(" "), figures: figures.split(" "), within: within ? Number(within) : undefined, why };
  });

export const explanationOf = (type: string, figure: string): Explanation | undefined =>
  EXPLANATIONS.find(({ types, figures }) => types.includes(type) && figures.includes(figure));
