import { resolve } from "node:path";
import { type BuildOptions, build as bundle, type Plugin } from "esbuild";
import type { Assets } from "../../wasm/src/site/link-needs.js";

/** Where a bundle will run, and so which of wasm/src/binaries and wasm/src/hosts it takes. */
const PLACES = {
  node: { binaries: "node", host: "direct" },
  bundler: { binaries: "inline", host: "direct" },
  worker: { binaries: "posted", host: "direct" },
  offline: { binaries: "offline", host: "offline" },
  site: { binaries: "site", host: "site" },
};

export type Place = keyof typeof PLACES;

/** Resolves the names in wasm/src/build.d.ts. */
function wasmModules(modules: string, place: Place, assets?: Assets): Plugin {
  const paths: Record<string, string> = {
    "#binaries": `wasm/src/binaries/${PLACES[place].binaries}.ts`,
    "#host": `wasm/src/hosts/${PLACES[place].host}.ts`,
    "#glue": `${modules}/full.cjs`,
    "#bytes/full.wasm": `${modules}/full.wasm`,
  };
  return {
    name: "wasm-modules",
    setup(build) {
      build.onResolve({ filter: /^#assets$/ }, ({ path }) => ({ path, namespace: "assets" }));
      build.onLoad({ filter: /./, namespace: "assets" }, () => ({ contents: JSON.stringify(assets), loader: "json" }));
      build.onResolve({ filter: /^#worker\// }, ({ path }) => ({
        path: path.replace(/^#worker\/(.*)\.ts$/, "$1.js"),
        namespace: "worker",
      }));
      build.onLoad({ filter: /./, namespace: "worker" }, async ({ path }) => {
        const script = await scriptOf(path, { ...bundleOptions(modules, "worker"), format: "iife" });
        if (place === "site") return { contents: script, loader: "file" };
        const blob = `new Blob([${JSON.stringify(script)}], { type: "text/javascript" })`;
        return { contents: `export default URL.createObjectURL(${blob});` };
      });
      build.onResolve({ filter: /^#/ }, ({ path }) => (paths[path] ? { path: resolve(paths[path]) } : undefined));
    },
  };
}

/** What every bundle shares. `modules` is the folder of Emscripten's output. */
export function bundleOptions(modules: string, place: Place, assets?: Assets): BuildOptions {
  return {
    bundle: true,
    format: "esm",
    target: place === "node" ? "node20" : "es2022",
    platform: place === "node" ? "node" : "browser",
    charset: "utf8",
    // Its build for Node is CommonJS, which a module cannot hold.
    alias: { yaml: resolve("node_modules/yaml/browser/index.js") },
    loader: { ".wasm": "binary" },
    plugins: [wasmModules(modules, place, assets)],
    logLevel: "warning",
  };
}

/** A source file, with all that it imports, as one minified script. */
export async function scriptOf(source: string, options: BuildOptions): Promise<string> {
  const { outputFiles } = await bundle({ ...options, entryPoints: [resolve(source)], minify: true, write: false });
  return outputFiles[0]?.text ?? "";
}
