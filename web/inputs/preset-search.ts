// Finds presets by name, however the name is spaced: "llama3", "Llama 3" and "llama-3" are the same.

/** Runs of letters, and numbers with their decimals. */
const partsOf = (text: string): string[] => text.toLowerCase().match(/\p{L}+|\d+(?:\.\d+)*/gu) ?? [];

const isNumber = (part: string): boolean => /^\d/.test(part);

const DERIVED = 3;
const LOOSE = 100;

/** 0 for the same part, and more for a looser match. A number matches from its start only, so that 7 is not 17 or 70. */
function distance(typed: string, part: string, isUnfinished: boolean): number {
  if (part === typed) return 0;
  if (!isNumber(typed)) return part.startsWith(typed) ? 1 : part.includes(typed) ? LOOSE : Infinity;
  return part.startsWith(`${typed}.`) ? 1 : isUnfinished && part.startsWith(typed) ? LOOSE : Infinity;
}

/** Lower is better. The typed parts must all be there, and count for more side by side and in their order. */
function score(typed: string[], preset: string): number {
  const parts = partsOf(preset);
  // The best score so far, by the part that the last typed one matched.
  let best: number[] = [];
  typed.forEach((word, index) => {
    const anywhere = index ? Math.min(...best) + 2 : 0;
    best = parts.map(
      (part, place) =>
        distance(word, part, index === typed.length - 1) + Math.min(anywhere, best[place - 1] ?? Infinity),
    );
  });
  const least = Math.min(...best);
  const isRunTogether = parts.join("").includes(typed.join("")) && !typed.some(isNumber);
  const [owner = [], name = []] = preset.split("/").map(partsOf);
  // A model that is named for the typed one, such as a distil of it, has other words first.
  const opening = name.slice(0, name.findIndex((part) => !owner.includes(part)) + 1);
  const isDerived = ![...owner, ...opening].some((part) => part.startsWith(typed[0] ?? ""));
  // Of equals, the shortest name.
  return Math.min(least, isRunTogether ? LOOSE : Infinity) + (isDerived ? DERIVED : 0) + 1 - 1 / (name.length + 1);
}

/** The best match comes first; with nothing typed, all of them in their own order. */
export function searchPresets(presets: string[], text: string): string[] {
  const typed = partsOf(text);
  if (!typed.length) return presets;
  return presets
    .map((preset) => ({ preset, score: score(typed, preset) }))
    .filter((found) => found.score < Infinity)
    .sort((left, right) => left.score - right.score)
    .map(({ preset }) => preset);
}
