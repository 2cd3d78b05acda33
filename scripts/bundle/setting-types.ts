// Writes the TypeScript type of the settings from the core's own table.
import { writeFileSync } from "node:fs";
import type { Catalog, SettingInfo } from "../../wasm/src/types.js";
import { openModule } from "../wasm-module.js";

function typeOf({ name, unit, choices }: SettingInfo): string {
  if (name === "device") return "string";
  if (unit === "choice") return choices.map((choice) => JSON.stringify(choice)).join(" | ") || "string";
  if (unit === "switch") return 'boolean | "on" | "off"';
  if (unit === "list") return "number | string | (number | string)[]";
  return "number | string";
}

export async function writeSettingTypes(modules: string): Promise<void> {
  const { settings } = (await openModule("full", modules))<Catalog>({ ask: "catalog" }).result;
  const fields = settings.map(
    (setting) => `  /** ${setting.help} Default: ${setting.fallback}. */\n  "${setting.name}"?: ${typeOf(setting)};\n`,
  );
  const switches = settings.filter(({ unit }) => unit === "switch").map(({ name }) => name);
  writeFileSync(
    "wasm/src/settings.generated.ts",
    `// Written by the build from the core's table of settings.\nexport interface Settings {\n${fields.join("")}}\n\n` +
      `export const SWITCHES: readonly string[] = ${JSON.stringify(switches)};\n`,
  );
}
