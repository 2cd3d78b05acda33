// Which files a link needs. The page asks before its script has come (preload.ts), and again when it answers.
import type { ModuleName } from "../instance.js";

/** Paths within the site's folder of assets. */
export interface Assets {
  modules: Partial<Record<ModuleName, string>>;
  catalog: string;
  presets: string;
}

/** Presets are filed by a hash of their id, so that a mistyped or private id is never sent to the host. */
export const PRESET_FILES = 256;

export function presetFileNumber(id: string): number {
  let hash = 0;
  for (const letter of id) hash = (hash * 31 + letter.charCodeAt(0)) % 1_000_003;
  return hash % PRESET_FILES;
}

export const presetFile = (id: string, assets: Assets): string => `${assets.presets}/${presetFileNumber(id)}.json`;

/** The preset of a link that says nothing else, as typed or as the page writes it. */
export const barePreset = (fragment: string): string | undefined =>
  /^#v=1&model=([^&]+)$/.exec(fragment.replace(/&begin(&.*)&end$/, "$1"))?.[1];

/** From the site's root. */
export const screenFile = (number: number): string => `screens/${number}.json`;

/** Whether the service worker has the site, and with it the full module. A sandboxed frame may not even ask. */
export function isStored(): boolean {
  try {
    return !!navigator.serviceWorker?.controller;
  } catch {
    return false;
  }
}

/** The settings that need a reader, which no view's module has. */
const READERS_SETTINGS = /^(model\.)?(command|source|log|launch-as|draft-model|hf-overrides)(\.z)?$/;

const PLAIN_MODULES: Record<string, ModuleName> = { capacity: "capacity", model: "model", plan: "plan" };

/** The smallest module that answers a view under these settings. */
export function moduleFor(view: string, settings: [string, unknown][]): ModuleName {
  const names = settings.filter(([, value]) => value && value !== "none").map(([name]) => name);
  if (names.some((name) => READERS_SETTINGS.test(name))) return "full";
  if (view === "traffic") return "engines";
  if (names.includes("engine")) return view === "capacity" ? "engines" : "full";
  return PLAIN_MODULES[view] ?? "full";
}

export const viewOfLink = (fragment: string): string => new URLSearchParams(fragment).get("view") || "capacity";

/** A guess: a wrong one costs a download, and changes no answer. */
export function moduleOfLink(fragment: string, assets: Assets): ModuleName {
  const fields = new URLSearchParams(fragment);
  const name = moduleFor(viewOfLink(fragment), [...fields]);
  const listsModels = name === "plan" && !fields.has("model") && !fields.has("config");
  return listsModels || isStored() || !Object.hasOwn(assets.modules, name) ? "full" : name;
}

export function filesOfLink(fragment: string, assets: Assets): string[] {
  const name = moduleOfLink(fragment, assets);
  const files = [assets.modules[name], assets.catalog];
  if (name !== "full") {
    const fields = new URLSearchParams(fragment);
    files.push(...fields.getAll("model").map((id) => presetFile(id, assets)));
    if (fields.has("config")) files.push(assets.modules.reader);
  }
  return [...new Set(files as string[])];
}
