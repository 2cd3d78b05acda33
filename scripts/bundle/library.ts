// The npm package: the library for Node and for bundlers, its types, and the command.
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync } from "node:fs";
import { build } from "esbuild";
import { bundleOptions } from "./options.js";

export async function bundleLibrary(modules: string, withTypes: boolean): Promise<void> {
  const outdir = "dist/lib";
  // The YAML parser is two thirds of the script, and few runs need it.
  const forNode = { ...bundleOptions(modules, "node"), external: ["*/yaml.js"] };
  await Promise.all([
    build({ ...bundleOptions(modules, "bundler"), entryPoints: ["wasm/src/yaml.ts"], outdir }),
    build({ ...forNode, entryPoints: { node: "wasm/src/index.ts" }, outdir }),
    build({
      ...bundleOptions(modules, "bundler"),
      entryPoints: { browser: "wasm/src/index.ts" },
      outdir,
      splitting: true,
    }),
    // CommonJS, because Node starts it sooner than a module.
    build({
      ...forNode,
      entryPoints: ["wasm/src/cli/main.ts"],
      outfile: `${outdir}/kvcalc.cjs`,
      format: "cjs",
      define: { "import.meta.dirname": "__dirname" },
      banner: { js: "#!/usr/bin/env node" },
    }),
  ]);
  chmodSync(`${outdir}/kvcalc.cjs`, 0o755);
  copyFileSync(`${modules}/full.wasm`, `${outdir}/full.wasm`);
  if (withTypes) execFileSync("tsc", ["-p", "wasm"], { stdio: "inherit" });
}
