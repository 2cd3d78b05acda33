// Reads a model from the starts of its files, wherever they lie: on disk, in a page or on the Hub.
import { inspect, readConfig } from "./answers.js";
import { ask } from "./core.js";
import { Refusal } from "./refusal.js";
import { asUtf8, decoderFor } from "./text.js";
import type { Config } from "./types.js";

/** Gives at most `length` bytes from the start of a file of one folder, or nothing if there is no such file. */
export type Folder = (name: string, length: number) => Promise<Uint8Array | undefined>;

const MIB = 1 << 20;
/** One byte past the core's limit, so that the core is the one to refuse. */
export const CONFIG_BYTES = 16 * MIB + 1;
export const INDEX_BYTES = 128 * MIB;
export const INDEX = "model.safetensors.index.json";
/** Where ModelOpt, AutoGPTQ and AutoAWQ keep their settings. */
export const QUANTISER_FILES = ["hf_quant_config.json", "quantize_config.json", "quant_config.json"];
/** The number of a part, before the ending of a split GGUF or safetensors file. */
export const PART = /-\d+-of-(\d+)(?=\.\w+$)/;

const FIRST_READ = 128 << 10;
const LONGEST_HEADER = 100_000_000; // the safetensors format's own limit
const MOST_HEADER_BYTES = 256 * MIB;
const MOST_PARTS = 10_000;
const READS_AT_ONCE = 16;

const text = (bytes: Uint8Array): string => decoderFor(bytes).decode(bytes);

/** The headers of the files laid end to end, or nothing if one is absent. */
async function joined(
  names: string[],
  headerOf: (name: string) => Promise<Uint8Array | undefined>,
): Promise<Uint8Array | undefined> {
  if (names.length > MOST_PARTS) throw new Refusal("A model can have at most 10,000 files.");
  const headers: BlobPart[] = [];
  let size = 0;
  for (let first = 0; first < names.length; first += READS_AT_ONCE) {
    for (const header of await Promise.all(names.slice(first, first + READS_AT_ONCE).map(headerOf))) {
      if (!header) return undefined;
      headers.push(header.slice());
      size += header.length;
    }
    if (size > MOST_HEADER_BYTES)
      throw new Refusal("The headers come to over 256 MB, the limit. Give config.json alone.");
  }
  return new Uint8Array(await new Blob(headers).arrayBuffer());
}

async function safetensorsHeader(folder: Folder, name: string): Promise<Uint8Array | undefined> {
  const start = await folder(name, FIRST_READ);
  // A clone made without Git LFS has short pointers in place of the weights.
  if (!start || text(start.subarray(0, 24)).startsWith("version https://git-lfs")) return undefined;
  const length = start.length > 8 ? new DataView(start.buffer, start.byteOffset).getBigUint64(0, true) : 0n;
  if (length < 2n || length > LONGEST_HEADER) {
    throw new Refusal(`${name} is not a safetensors file. Download it again, or give config.json alone.`);
  }
  const size = 8 + Number(length);
  const header = size <= start.length ? start.subarray(0, size) : await folder(name, size);
  if (header?.length !== size) throw new Refusal(`${name} is cut short. Download it again, or give config.json alone.`);
  return header;
}

async function ggufHeader(folder: Folder, name: string): Promise<Uint8Array | undefined> {
  // The header has no length prefix. The core refuses one that goes on for too long.
  for (let length = MIB; ; length *= 4) {
    const bytes = await folder(name, length);
    if (!bytes) return undefined;
    const size = await ask<number | null>("gguf_size", {}, bytes);
    if (size !== null || bytes.length < length) return bytes.subarray(0, size ?? undefined);
  }
}

/** A GGUF model, from the names of its parts. */
export async function readGguf(folder: Folder, names: string[]): Promise<Config> {
  const headers = await joined(names, (name) => ggufHeader(folder, name));
  if (!headers) throw new Refusal(`There is no file ${names[0]}.`);
  return ask("read_gguf", {}, headers);
}

const PROJECTOR = /mmproj[^/]*$/i;
const DRAFT_FILE = /(^|\/)(mtp|dflash|dspark|eagle3)-[^/]*$/i;
const folderOf = (path: string): string => path.slice(0, path.lastIndexOf("/") + 1);

/** From the model's own folder, or else the top one. Publishers offer several types, and 16 bits is the usual. */
function projectorOf(model: string, projectors: string[]): string[] {
  const beside = projectors.filter((path) => folderOf(path) === folderOf(model));
  const offered = beside.length ? beside : projectors.filter((path) => !folderOf(path));
  return [...offered.filter((path) => /f16[^/]*$/i.test(path)), ...offered].slice(0, 1);
}

/** The GGUF models among some paths, each with its parts and then its projector. Drafts beside them are passed over. */
export function ggufModels(paths: string[]): Map<string, string[]> {
  const files = paths.filter((path) => /\.gguf$/i.test(path) && !/imatrix[^/]*$/i.test(path)).sort();
  const weights = files.filter((path) => !PROJECTOR.test(path));
  const whole = weights.filter((path) => !DRAFT_FILE.test(path));
  const models = new Map<string, string[]>();
  for (const path of whole.length ? whole : weights) {
    const model = path.replace(PART, "");
    models.set(model, [...(models.get(model) ?? []), path]);
  }
  const projectors = files.filter((path) => PROJECTOR.test(path));
  for (const [model, parts] of models) parts.push(...projectorOf(model, projectors));
  return models;
}

/** A config with the quantiser's settings from beside it, where it has none itself. */
export async function readFolderConfig(folder: Folder, bytes: Uint8Array): Promise<Config> {
  const config = await readConfig(bytes);
  if (config.quantization_config) return config;
  const files = await Promise.all(QUANTISER_FILES.map((name) => folder(name, CONFIG_BYTES)));
  const settings = files.find(Boolean);
  if (!settings) return config;
  return ask<Config>("add_quantisation", { config }, asUtf8(settings)).catch((error) => {
    const name = QUANTISER_FILES[files.indexOf(settings)];
    throw error instanceof Refusal ? new Refusal(`In ${name} beside it: ${error.message}`, error.code) : error;
  });
}

/** The shards that an index names; none if it cannot be read. */
export function shardsIn(index: Uint8Array): string[] {
  try {
    return [...new Set(Object.values(JSON.parse(text(index)).weight_map).map(String))];
  } catch {
    return [];
  }
}

/** Marks a config whose weights are counted from its shapes although there are files. A failure makes them a guess. */
export const withoutHeaders = (config: Config, cause: true | "failed" = true): Config => ({
  ...config,
  kvcalc_headers_unread: cause,
});

/** A config with the exact weights of its shards. */
export async function withHeaders(folder: Folder, config: Config, shards: string[]): Promise<Config> {
  const whole = shards.length >= Number(shards[0]?.match(PART)?.[1] ?? 1);
  const headers = whole && (await joined(shards, (name) => safetensorsHeader(folder, name)));
  return headers ? ask("add_safetensors", { config }, headers) : withoutHeaders(config);
}

/** Whether a config by itself leaves something to a guess. */
export async function isGuessed(name: string, config: Config): Promise<boolean> {
  return (await inspect({ models: [{ name, config }] })).data.confidence === "assumed";
}
