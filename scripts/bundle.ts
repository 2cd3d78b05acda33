// Turns the linked wasm modules and the TypeScript into dist/. Usage: bundle.ts MODULES_FOLDER [--dev]
import { rmSync } from "node:fs";
import { bundleLibrary } from "./bundle/library.js";
import { writeSettingTypes } from "./bundle/setting-types.js";
import { bundleSite } from "./bundle/site.js";

const [modules = "build/wasm/modules", mode] = process.argv.slice(2);

rmSync("dist", { recursive: true, force: true });
await writeSettingTypes(modules);
await bundleLibrary(modules, mode !== "--dev");
await bundleSite(modules, mode !== "--dev");
