// The site's modules and data. A file's name changes with its contents, so a cached script never meets a newer wasm.
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { type Assets, PRESET_FILES, presetFileNumber } from "../../wasm/src/site/link-needs.js";
import type { Catalog } from "../../wasm/src/types.js";
import { openModule, type Respond } from "../wasm-module.js";

export const SITE = "dist/site";
export const ASSETS = "assets";

export const shortHash = (contents: string | Buffer): string =>
  createHash("sha256").update(contents).digest("hex").slice(0, 8);

export function writeToSite(path: string, contents: string | Buffer): void {
  mkdirSync(dirname(`${SITE}/${path}`), { recursive: true });
  writeFileSync(`${SITE}/${path}`, contents);
}

/** Returns its path within the folder of assets. */
export function writeAsset(name: string, contents: string | Buffer): string {
  const path = name.replace(".", `-${shortHash(contents)}.`);
  writeToSite(`${ASSETS}/${path}`, contents);
  return path;
}

/** Each preset is read now and written down, so that the site sizes it with no reader. Returns their folder. */
function writePresets(respond: Respond, ids: string[]): string {
  const files = Array.from({ length: PRESET_FILES }, (): Record<string, unknown> => ({}));
  for (const id of ids) {
    const { result, error } = respond({ ask: "write_model", model: id });
    if (error) throw new Error(`${id}: ${error.message}`);
    Object.assign(files[presetFileNumber(id)] ?? {}, { [id]: result });
  }
  const folder = `presets-${shortHash(JSON.stringify(files))}`;
  for (const [number, file] of files.entries()) writeToSite(`${ASSETS}/${folder}/${number}.json`, JSON.stringify(file));
  return folder;
}

export async function writeAssets(modules: string): Promise<Assets> {
  const respond = await openModule("full", modules);
  const catalog = respond<Catalog>({ ask: "catalog" }).result;
  const linked = readdirSync(modules).filter((file) => file.endsWith(".wasm"));
  return {
    modules: Object.fromEntries(
      linked.map((file) => [basename(file, ".wasm"), writeAsset(file, readFileSync(`${modules}/${file}`))]),
    ),
    catalog: writeAsset("catalog.json", JSON.stringify(catalog)),
    presets: linked.length > 1 ? writePresets(respond, catalog.presets) : "",
  };
}
