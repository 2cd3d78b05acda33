// The site: a link is answered by its view's small module, and whatever that cannot answer by the full one.
import assets from "#assets";
import { binary } from "#binaries";
import { full } from "../full.js";
import {
  type CoreRequest,
  type CoreResponse,
  compile,
  type Input,
  Instance,
  type ModuleName,
  once,
} from "../instance.js";
import { fetchAsset } from "../site/fetch-asset.js";
import { moduleFor, moduleOfLink, presetFile, viewOfLink } from "../site/link-needs.js";
import { storeSite } from "../site/second-visit.js";
import { inTurn, run, startWorker } from "../site/threads.js";

/** What some small module answers. One that lacks the route refuses. */
const SMALL_ASKS = /^(grid|inspect|plan|workload|workload_presets|\w+_link)$/;

function remembered<Key, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, make(key));
    return known.get(key) as Value;
  };
}

const instanceOf = remembered((name: ModuleName) => new Instance(() => compile(() => binary(name))));
const dataOf = remembered((path: string) => once(async () => (await fetchAsset(path)).json()));
const firstLink = location.hash || (document.getElementById("app")?.dataset.link ?? "");
const firstView = viewOfLink(firstLink);
const firstModule = moduleOfLink(firstLink, assets);

// These views answer in the worker, whose script can download beside their module.
if (firstView === "plan" || firstView === "traffic") startWorker();

/** Set once the full module is here or on its way from the disk, after which no small one is of use. */
let prefersFull = firstModule === "full";

export function prefetch(): void {
  full.module().then(
    () => {
      prefersFull = true;
    },
    () => {},
  );
}

async function writtenPreset(id: unknown): Promise<unknown> {
  return typeof id === "string" ? (await dataOf(presetFile(id, assets))())[id] : undefined;
}

const writtenConfig = remembered((entry: string) =>
  once(async () => (await run(instanceOf("reader"), { ask: "write_model", model: JSON.parse(entry) }, "")).result),
);

async function writtenEntry(model: unknown): Promise<{ written: unknown }> {
  const { config, ...entry } = typeof model === "string" ? { preset: model } : (model as Record<string, unknown>);
  const written = config ? writtenConfig(JSON.stringify({ name: entry.name, config }))() : writtenPreset(entry.preset);
  return { ...entry, written: await written };
}

/** A small module writes a preset's id as it is given, so each must be given in full. */
async function namesPresetsInFull({ fields = [] }: CoreRequest): Promise<boolean> {
  const ids = (fields as { name: string; value: string }[]).filter(({ name }) => name === "model");
  return (await Promise.all(ids.map(({ value }) => writtenPreset(value)))).every(Boolean);
}

async function trySmall(request: CoreRequest, bytes: Input): Promise<CoreResponse | undefined> {
  const needed = moduleFor(firstView, Object.entries(request.settings ?? {}));
  const suffices = needed === firstModule || (needed === "capacity" && firstModule === "engines");
  if (!suffices || !SMALL_ASKS.test(request.ask) || !(await namesPresetsInFull(request))) return undefined;
  const instance = instanceOf(firstModule);
  const [models] = await Promise.all([Promise.all(request.models?.map(writtenEntry) ?? []), instance.module()]);
  return run(instance, { ...request, models }, bytes);
}

async function answer(request: CoreRequest, bytes: Input): Promise<CoreResponse> {
  if (request.ask === "catalog") return { result: await dataOf(assets.catalog)() };
  // What a small module refuses may be a setting or a model that it lacks, so the refusal is the full one's to give.
  let response = prefersFull ? undefined : await trySmall(request, bytes).catch(() => undefined);
  if (!response || response.error) {
    prefetch();
    response = await run(full, request, bytes);
  }
  if (!request.ask.endsWith("_link")) storeSite();
  return response;
}

export const respond = (request: CoreRequest, bytes: Input): Promise<CoreResponse> =>
  inTurn(request, () => answer(request, bytes));
