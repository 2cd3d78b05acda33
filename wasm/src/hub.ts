// Looks a model up on the Hugging Face Hub. Nothing else in kvcalc uses the network.
import {
  CONFIG_BYTES,
  type Folder,
  ggufModels,
  INDEX,
  INDEX_BYTES,
  isGuessed,
  PART,
  readFolderConfig,
  readGguf,
  shardsIn,
  withHeaders,
  withoutHeaders,
} from "./checkpoint.js";
import { type HubPlace, readPlace } from "./hub/address.js";
import { Repository } from "./hub/repository.js";
import { Refusal } from "./refusal.js";
import type { Config, ReadModel } from "./types.js";

export interface HubOptions {
  /** Sent to the endpoint's origin alone, and kept nowhere. */
  token?: string;
  /** A mirror of the Hub. */
  endpoint?: string;
  signal?: AbortSignal;
}

/** A larger index means megabytes of headers, which are worth fetching only where the config leaves a guess. */
const SMALL_INDEX_BYTES = 1 << 20;
const MOST_NAMES_SHOWN = 40;

function endpointOf(given: string | undefined): URL {
  const address = (given?.trim() || "https://huggingface.co").replace(/\/?$/, "/");
  if (/^https?:\/\//i.test(address) && URL.canParse(address)) return new URL(address);
  throw new Refusal("The Hub's endpoint (HF_ENDPOINT) must be an address that starts with https:// or http://.");
}

async function lookUpGguf(repository: Repository, { id, path, tag }: HubPlace, paths: string[]): Promise<ReadModel> {
  const all = [...ggufModels(paths)];
  const wanted = (tag || path).replace(PART, "").toLowerCase();
  const fits = (name: string): boolean =>
    !wanted ||
    name === wanted ||
    (tag ? [..."-._/"].some((mark) => `/${name}`.endsWith(`${mark}${wanted}.gguf`)) : name.startsWith(`${wanted}/`));
  const fitting = all.filter(([name]) => fits(name.toLowerCase()));
  const [[name, parts] = [], another] = fitting;
  if (name && parts && !another) {
    const config = await readGguf((part, length) => repository.read(part, length), parts);
    return { name: name.replace(/.*\/|\.gguf$/gi, ""), config };
  }
  if (!all.length)
    throw new Refusal(`${[id, path].filter(Boolean).join("/")} was not found, or has no config.json or GGUF file.`);
  const choices = (another ? fitting : all).slice(0, MOST_NAMES_SHOWN).map(([, [first]]) => `${id}/${first}`);
  const cause = another ? "has several GGUF models" : `has no GGUF file for "${tag || path}"`;
  throw new Refusal(`${id} ${cause}. Give one of these:\n${choices.join("\n")}`);
}

/** Nothing if the folder has no safetensors. The config's own count stands wherever the headers cannot be had. */
async function withWeights(folder: Folder, name: string, config: Config): Promise<Config | undefined> {
  try {
    const limit = (await isGuessed(name, config)) ? INDEX_BYTES : SMALL_INDEX_BYTES;
    const index = await folder(INDEX, limit);
    if (!index && !(await folder("model.safetensors", 8))) return undefined;
    if (index?.length === limit) return withoutHeaders(config);
    const weighed = await withHeaders(folder, config, index ? shardsIn(index) : ["model.safetensors"]);
    return weighed.kvcalc_headers_unread ? withoutHeaders(config, "failed") : weighed;
  } catch (error) {
    if (error instanceof Refusal) return withoutHeaders(config, "failed");
    throw error;
  }
}

/** Reads a model from the Hugging Face Hub, by its id or address. Of weights, only the headers are fetched. */
export async function lookUp(idOrAddress: string, options: HubOptions = {}): Promise<ReadModel> {
  const endpoint = endpointOf(options.endpoint);
  const place = readPlace(idOrAddress, endpoint);
  const repository = new Repository(place, endpoint, options.token?.trim(), options.signal);
  if (/\.gguf$/i.test(place.path) && !PART.test(place.path)) return lookUpGguf(repository, place, [place.path]);
  if (place.tag || (PART.test(place.path) && /\.gguf$/i.test(place.path)))
    return lookUpGguf(repository, place, await repository.list());

  // The address of any other file stands for the model in its folder.
  place.path = place.path.replace(/\/?[^/]*\.(json|safetensors|md|bin|py|txt)$/, "");
  const folder: Folder = (name, length) => repository.read(place.path ? `${place.path}/${name}` : name, length);
  const bytes = await folder("config.json", CONFIG_BYTES);
  const adapter = bytes ? undefined : await folder("adapter_config.json", CONFIG_BYTES);
  const found = bytes ?? adapter; // the core refuses an adapter, and names its base model
  if (!found) return lookUpGguf(repository, place, await repository.list());

  const name =
    [place.id, place.path].filter(Boolean).join("/") + (place.revision === "main" ? "" : `@${place.revision}`);
  const config = await readFolderConfig(folder, found);
  const weighed = await withWeights(folder, name, config);
  if (weighed) return { name, config: weighed };

  // A GGUF repository often keeps the config.json of the unquantised model, whose weights it does not hold.
  const paths = await repository.list().catch((error) => (/gguf/i.test(place.id) ? Promise.reject(error) : []));
  const onlyGguf = ggufModels(paths).size > 0 && !paths.some((path) => /pytorch_model.*\.bin$/.test(path));
  return onlyGguf ? lookUpGguf(repository, place, paths) : { name, config };
}
