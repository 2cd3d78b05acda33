// The static site in dist/site, and the same page as one file that works from disk.
import { copyFileSync, readFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { type BuildOptions, build, type Metafile, type Plugin } from "esbuild";
import { ASSETS, SITE, shortHash, writeAsset, writeAssets, writeToSite } from "./assets.js";
import { calculatorHtml, type Entry, embedHtml, offlineHtml } from "./html.js";
import { bundleOptions, scriptOf } from "./options.js";
import { exampleScreen, writePages } from "./pages.js";

const SERVICE_WORKER = "service-worker.js";
/** A development build writes the pages of so many presets. */
const DEV_PRESETS = 3;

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

/** `files` are all that it may ever load, the lazy ones too. */
async function bundlePage(shared: BuildOptions, source: string, styles: string): Promise<Entry & { files: string[] }> {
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
  const files = Object.keys(metafile.outputs).map((path) => relative(SITE, path));
  return { script, imports: imports.map(({ path }) => relative(SITE, path)), styles, files };
}

const hashed: BuildOptions = {
  outdir: `${SITE}/${ASSETS}`,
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
  // Inside a script element, an HTML comment's opening would change where the element ends.
  return (await scriptOf("web/page/main.tsx", bundleOptions(modules, "offline"))).replaceAll("<!--", "\\x3C!--");
}

/** `assets` are named by their contents, and the calculator's HTML names them all. */
async function writeServiceWorker(assets: string[]): Promise<void> {
  const release = shortHash(readFileSync(`${SITE}/index.html`));
  const define = { RELEASE: JSON.stringify(release), FILES: JSON.stringify(["./", ...assets]) };
  writeToSite(SERVICE_WORKER, await scriptOf("wasm/src/site/service-worker.ts", { bundle: true, define }));
}

export async function bundleSite(modules: string, isRelease: boolean): Promise<void> {
  const assets = await writeAssets(modules);
  const options = bundleOptions(modules, "site", assets);
  const [styles, articleStyles, preload, prerenderer] = await Promise.all([
    bundleStyles("web/styles/site.css"),
    bundleStyles("web/styles/guide.css"),
    scriptOf("wasm/src/site/preload.ts", { ...options, format: "iife" }),
    loadPrerenderer(modules),
  ]);
  const [page, embed, offline, element] = await Promise.all([
    bundlePage(options, "web/page/main.tsx", styles),
    bundlePage(options, "web/embed/main.tsx", styles),
    offlineScript(modules),
    scriptOf("web/embed/element.ts", { format: "iife", target: "es2022" }),
  ]);

  const css = readFileSync(`${SITE}/${styles}`, "utf8");
  // A stored copy would hide the last edit from whoever is developing.
  const shell = { css, preload, serviceWorker: isRelease ? SERVICE_WORKER : undefined };
  const example = await exampleScreen(prerenderer);
  const { presets } = await prerenderer.catalog();
  await writePages(
    { prerenderer, articleStyles, calculator: (screen) => calculatorHtml(page, shell, screen) },
    example,
    isRelease ? presets : presets.slice(0, DEV_PRESETS),
  );
  writeToSite("embed.html", embedHtml(embed, writeAsset("preload.js", preload)));
  writeToSite("kvcalc.html", offlineHtml(offline, css, example));
  writeToSite("kv-calc.js", element);
  copyFileSync("NOTICES.md", `${SITE}/NOTICES.txt`);
  if (isRelease) {
    await writeServiceWorker([
      ...page.files,
      styles,
      `${ASSETS}/${assets.modules.full}`,
      `${ASSETS}/${assets.catalog}`,
    ]);
  }
}
