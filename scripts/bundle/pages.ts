// The pages that are drawn at build time: the calculator, one for each preset, their index, the guide and the sitemap.
import { barePreset, PRESET_FILES, presetFileNumber, screenFile } from "../../wasm/src/site/link-needs.js";
import type * as Prerenderer from "../../web/page/prerender.js";
import { writeToSite } from "./assets.js";
import { type About, articleHtml, escaped, type Screen } from "./html.js";

/** A sitemap must give whole addresses, so without SITE_URL it gives those of `npm start`. */
const PUBLIC_ADDRESS = process.env.SITE_URL?.replace(/\/?$/, "/");
const LOCAL_ADDRESS = "http://127.0.0.1:8080/";

const MODELS = "models/";
const GUIDE = "guide.html";
const INDEX_TITLE = "KV cache size and GPU memory, model by model";

const about = (path: string, title: string, description: string): About => ({
  title,
  description,
  address: PUBLIC_ADDRESS && PUBLIC_ADDRESS + path,
});

export interface PageTools {
  prerenderer: typeof Prerenderer;
  calculator(screen: Screen): string;
  articleStyles: string;
}

export async function exampleScreen(prerenderer: typeof Prerenderer): Promise<Screen> {
  const title = "kvcalc: KV-cache and GPU capacity calculator";
  const description = "What a token costs, and how many LLM requests fit on your GPUs.";
  return { ...(await prerenderer.drawScreen("")), about: about("", title, description), root: "" };
}

type PresetPage = Prerenderer.Listed & Prerenderer.Drawn;

async function writePresetPage({ prerenderer, calculator }: PageTools, id: string): Promise<PresetPage> {
  const path = `${id}.html`;
  const root = "../".repeat((MODELS + id).split("/").length - 1);
  const { link, sentence } = await prerenderer.describePreset(id);
  const drawn = await prerenderer.drawScreen(link);
  const title = `${id}: KV cache size and GPU memory | kvcalc`;
  writeToSite(
    MODELS + path,
    calculator({
      ...drawn,
      root,
      about: about(MODELS + path, title, `${sentence} ${drawn.headline}`),
    }),
  );
  return { ...drawn, id, path, sentence };
}

/** The same screens by id, for the calculator to show while it loads. */
function writeScreens(pages: PresetPage[]): void {
  for (let number = 0; number < PRESET_FILES; number++) {
    const filed = pages.filter(({ id, link }) => presetFileNumber(id) === number && barePreset(link) === id);
    writeToSite(screenFile(number), JSON.stringify(Object.fromEntries(filed.map(({ id, html }) => [id, html]))));
  }
}

function sitemap(paths: string[]): string {
  const urls = paths.map((path) => `<url><loc>${escaped((PUBLIC_ADDRESS ?? LOCAL_ADDRESS) + path)}</loc></url>\n`);
  return `<?xml version="1.0" encoding="UTF-8"?>\n<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n${urls.join("")}</urlset>\n`;
}

export async function writePages(tools: PageTools, example: Screen, presets: string[]): Promise<void> {
  const { prerenderer, calculator, articleStyles } = tools;
  writeToSite("index.html", calculator(example));

  const aboutGuide = about(
    GUIDE,
    "What the KV cache costs",
    "Why an LLM's memory grows with each token, with live tables.",
  );
  const element = '<script src="kv-calc.js" async></script>';
  writeToSite(GUIDE, articleHtml(aboutGuide, await prerenderer.guidePage(), articleStyles, element));

  const listed: PresetPage[] = [];
  for (const id of presets) listed.push(await writePresetPage(tools, id));
  writeScreens(listed);
  const aboutIndex = about(
    MODELS,
    `${INDEX_TITLE} | kvcalc`,
    `What a token and a request cost in each of ${listed.length} open models.`,
  );
  writeToSite(
    `${MODELS}index.html`,
    articleHtml(aboutIndex, prerenderer.drawIndex(INDEX_TITLE, listed), `../${articleStyles}`),
  );

  writeToSite("sitemap.xml", sitemap(["", GUIDE, MODELS, ...listed.map(({ path }) => MODELS + path)]));
  if (PUBLIC_ADDRESS) writeToSite("robots.txt", `Sitemap: ${PUBLIC_ADDRESS}sitemap.xml\n`);
}
