// A model's entry in the scenario. Its name, layers, weights and file lie in it, and so come and go with it.
import type { ModelEntry } from "../../wasm/src/link.js";
import type { Changes } from "../../wasm/src/report.js";
import type { ReadModel } from "../../wasm/src/types.js";

export type Models = ModelEntry[];
export type OwnModel = ReadModel & { settings?: Changes };

/** Brought by the user, as opposed to a preset. */
export const isOwn = (model: ModelEntry | undefined): model is OwnModel =>
  typeof model === "object" && "config" in model;

/** Empty for a model of the user's own. */
export const presetOf = (model: ModelEntry): string =>
  typeof model === "string" ? model : isOwn(model) ? "" : model.preset;

export const givenName = (model: ModelEntry): string => (typeof model === "object" && model.name) || "";

export const nameOf = (model: ModelEntry): string =>
  givenName(model) || (isOwn(model) ? "Your config" : presetOf(model));

export const settingsOf = (model: ModelEntry | undefined): Changes | undefined =>
  typeof model === "object" ? model.settings : undefined;

/** In its shortest form: a preset with nothing of its own is its id. */
function entry(model: ModelEntry, name: string, settings: Changes | undefined): ModelEntry {
  const own = settings && { settings };
  if (isOwn(model)) return { name, config: model.config, ...own };
  return name || own ? { preset: presetOf(model), ...(name && { name }), ...own } : presetOf(model);
}

export const named = (model: ModelEntry, name: string): ModelEntry => entry(model, name, settingsOf(model));

/** An empty value removes a setting. */
export function withSettings(model: ModelEntry, changes: Changes): ModelEntry {
  const kept = Object.entries({ ...settingsOf(model), ...changes }).filter(([, value]) => value);
  return entry(model, givenName(model), kept.length ? Object.fromEntries(kept) : undefined);
}

/** Among several, a config is called in the answer what it is called in the list. */
export const namedIfSeveral = (models: Models): Models =>
  models.map((model) => (models.length > 1 && isOwn(model) && !model.name ? named(model, nameOf(model)) : model));

/** Numbers each newcomer whose name is taken, by one of the `others` or by an earlier newcomer. */
export function distinctFrom(others: Models, newcomers: Models): Models {
  const taken = new Set(others.map(nameOf));
  return newcomers.map((model) => {
    let name = nameOf(model);
    for (let number = 2; taken.has(name); number++) name = `${nameOf(model)} (${number})`;
    taken.add(name);
    return name === nameOf(model) ? model : named(model, name);
  });
}
