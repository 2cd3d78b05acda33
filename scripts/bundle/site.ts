// The static site in dist/site, and the same page as one file that works from disk.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { type BuildOptions, build, type Metafile, type Plugin } from "esbuild";
import { type Entry, embedHtml, guideHtml, indexHtml, offlineHtml } from "./html.js";
import { bundleOptions } from "./options.js";

const SITE = "dist/site";

function outputWhere(
  { outputs }: Metafile,
  matches: (path: string, output: Metafile["outputs"][string]) => boolean,
): string {
  const found = Object.entries(outputs).find(([path, output]) => matches(path, output));
  if (!found) throw new Error("A file that the page needs is not in the bundle.");
  return relative(SITE, found[0]);
}

/**
 * esbuild makes a chunk for each set of lazy modules that share code, and small chunks compress badly. When every lazy
 * module imports the page's entry, which has run by then, all that the first screen needs falls into one.
 */
function importingEntry(source: string, lazyModules: string[]): Plugin {
  return {
    name: "one-first-chunk",
    setup(build) {
      build.onLoad({ filter: /\.tsx?$/ }, ({ path }) =>
        lazyModules.includes(relative(".", path))
          ? { contents: `import ${JSON.stringify(resolve(source))};${readFileSync(path, "utf8")}`, loader: "default" }
          : undefined,
      );
    },
  };
}

async function bundlePage(modules: string, source: string, styles: string): Promise<Entry> {
  const shared = bundleOptions(modules, "site");
  const options = { ...shared, ...hashed, entryPoints: [source], splitting: true, metafile: true as const };
  const trial = await build({ ...options, write: false });
  const lazyModules = Object.values(trial.metafile.outputs).flatMap(({ entryPoint = source }) =>
    entryPoint === source ? [] : [entryPoint],
  );
  const { metafile } = await build({
    ...options,
    // Chromium then compiles every function while the wasm downloads, not on its first call after.
    banner: { js: "//# allFunctionsCalledOnLoad" },
    plugins: [importingEntry(source, lazyModules), ...(shared.plugins ?? [])],
  });

  const script = outputWhere(metafile, (_, { inputs }) => (inputs[source]?.bytesInOutput ?? 0) > 0);
  const imports =
    metafile.outputs[`${SITE}/${script}`]?.imports.filter(({ kind }) => kind === "import-statement") ?? [];
  const wasmOf = (name: string): string =>
    outputWhere(metafile, (path) => path.includes(`/${name}-`) && path.endsWith(".wasm"));
  return {
    script,
    imports: imports.map(({ path }) => relative(SITE, path)),
    full: wasmOf("full"),
    styles,
  };
}

/** A file's name changes with its contents, so a cached script never meets a newer wasm. */
const hashed: BuildOptions = {
  outdir: `${SITE}/assets`,
  entryNames: "[name]-[hash]",
  chunkNames: "[name]-[hash]",
  minify: true,
};

async function bundleStyles(source: string): Promise<string> {
  const { metafile } = await build({ ...hashed, bundle: true, entryPoints: [source], metafile: true });
  return outputWhere(metafile, () => true);
}

async function loadPrerenderer(modules: string): Promise<typeof import("../../web/page/prerender.js")> {
  // It goes beside the wasm, which it reads from its own folder.
  const outfile = resolve(modules, "prerender.mjs");
  await build({ ...bundleOptions(modules, "node"), entryPoints: ["web/page/prerender.tsx"], outfile });
  return import(pathToFileURL(outfile).href);
}

async function offlineScript(modules: string): Promise<string> {
  const { outputFiles } = await build({
    ...bundleOptions(modules, "inline"),
    entryPoints: ["web/page/main.tsx"],
    minify: true,
    write: false,
  });
  // Inside a script element, an HTML comment's opening would change where the element ends.
  return (outputFiles[0]?.text ?? "").replaceAll("<!--", "\\x3C!--");
}

export async function bundleSite(modules: string): Promise<void> {
  const styles = await bundleStyles("web/styles/site.css");
  const css = readFileSync(`${SITE}/${styles}`, "utf8");
  const { firstScreen, guidePage } = await loadPrerenderer(modules);
  const example = await firstScreen();

  writeFileSync(`${SITE}/index.html`, indexHtml(await bundlePage(modules, "web/page/main.tsx", styles), example, css));
  writeFileSync(`${SITE}/embed.html`, embedHtml(await bundlePage(modules, "web/embed/main.tsx", styles)));
  writeFileSync(`${SITE}/guide.html`, guideHtml(await guidePage(), await bundleStyles("web/styles/guide.css")));
  writeFileSync(`${SITE}/kvcalc.html`, offlineHtml(await offlineScript(modules), example, css));
  await build({
    entryPoints: ["web/embed/element.ts"],
    outfile: `${SITE}/kv-calc.js`,
    format: "iife",
    minify: true,
    target: "es2022",
  });
  copyFileSync("NOTICES.md", `${SITE}/NOTICES.txt`);
}
