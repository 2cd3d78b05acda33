// Sorts a set of dropped or named files into models.
import { readConfig } from "./answers.js";
import {
  CONFIG_BYTES,
  type Folder,
  ggufModels,
  INDEX,
  INDEX_BYTES,
  PART,
  readFolderConfig,
  readGguf,
  shardsIn,
  withHeaders,
} from "./checkpoint.js";
import { withoutCacheParts } from "./hub/cache-folder.js";
import { Refusal } from "./refusal.js";
import type { Config, ReadModel } from "./types.js";

/** A file of which only the parts asked for are read. */
export interface SourceFile {
  /** With the folders that are known, and slashes between them. */
  path: string;
  size: number;
  read(start: number, end: number): Promise<Uint8Array>;
}

const MOST_MODELS = 32;
/** The files that lie beside a config.json and hold no model. */
const COMPANION =
  /^(tokenizer|vocab|merges|tekken|special_tokens|added_tokens|chat_template|generation_config|adapter_|params\.|configuration\.)|processor_config|quant\w*_config|\.index\.json$/;

const nameOf = (file: SourceFile): string => file.path.slice(file.path.lastIndexOf("/") + 1);
const folderOf = (file: SourceFile): string => file.path.slice(0, file.path.lastIndexOf("/") + 1);
const startOf = (file: SourceFile, length: number): Promise<Uint8Array> => file.read(0, Math.min(length, file.size));

/** A config.json goes by its folder's name, and any other file by its own. Empty leaves the naming to the core. */
function modelName(path: string): string {
  const cached = path.match(/models--([^/]+)\/snapshots\/[^/]+\/config\.json$/)?.[1];
  const last = path.replace(/(^|\/)config( ?\(\d+\))?\.json$/, "").replace(/.*\//s, "");
  return (cached ?? last.replace(/\.(json|txt|gguf)$/i, "")).replace("--", "/");
}

/** Puts the file's name before a refusal, since it may be one of many. */
async function named(path: string, config: Promise<Config>): Promise<ReadModel> {
  try {
    return { name: modelName(path), config: await config };
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(`${path.replace(/.*\//s, "")}: ${error.message}`, error.code) : error;
  }
}

/** A folder may hold the weights twice (consolidated.safetensors beside the shards), or an adapter too. */
async function shardsOf(folder: Folder, names: string[]): Promise<string[]> {
  const index = await folder(INDEX, INDEX_BYTES);
  const listed = index ? shardsIn(index) : [];
  if (listed.some((name) => names.includes(name))) return listed;
  const sets = new Set(names.map((name) => name.replace(PART, "-of-$1")));
  const [chosen, other] = [...sets].filter((set) => sets.size === 1 || !/^(consolidated|adapter_)/.test(set));
  if (other)
    throw new Refusal(`There are two sets of weights, ${chosen} and ${other}. Give one, or config.json alone.`);
  return names.filter((name) => name.replace(PART, "-of-$1") === chosen);
}

async function readCheckpoint(folder: Folder, file: SourceFile, weights: string[]): Promise<Config> {
  const config = await readFolderConfig(folder, await startOf(file, CONFIG_BYTES));
  return weights.length ? withHeaders(folder, config, await shardsOf(folder, weights)) : config;
}

/** A file of any name: Ollama keeps its GGUF files with no ending. */
async function readAlone(file: SourceFile): Promise<Config> {
  const isGguf = new TextDecoder().decode(await startOf(file, 4)) === "GGUF";
  if (isGguf) return readGguf((_name, length) => startOf(file, length), [file.path]);
  return readConfig(await startOf(file, CONFIG_BYTES));
}

type Reading = () => Promise<ReadModel | undefined>;

function readingsOf(files: SourceFile[], prefix: string): Reading[] {
  const byName = new Map(files.map((file) => [nameOf(file), file]));
  const folder: Folder = async (name, length) => {
    const file = byName.get(name);
    return file && startOf(file, length);
  };
  const names = [...byName.keys()];
  const weights = names.filter((name) => name.endsWith(".safetensors")).sort();
  const texts = files.filter((file) => /\.(json|txt)$/i.test(file.path) && !COMPANION.test(nameOf(file)));
  const configs = texts.filter((file) => nameOf(file) === "config.json");
  const [main, second] = configs.length ? configs : texts;
  const owner = second ? undefined : main; // of the weights and the quantiser's file
  if (second && weights.length)
    throw new Refusal("There are weights and several configs. Give one model's files at a time.");
  const isModelFolder = configs.length > 0 && (weights.length > 0 || names.some((name) => COMPANION.test(name)));

  const ggufs = [...ggufModels(names)].map(
    ([model, parts]): Reading =>
      () =>
        named(prefix + model, readGguf(folder, parts)),
  );
  const others = texts.map((file): Reading => {
    if (file === owner) return () => named(file.path, readCheckpoint(folder, file, weights));
    // In a model's folder, another text file counts only if it turns out to be a config.
    const optional = isModelFolder && !configs.includes(file);
    return () => named(file.path, readAlone(file)).catch((error) => (optional ? undefined : Promise.reject(error)));
  });
  return weights.length ? [...others, ...ggufs] : [...ggufs, ...others];
}

/** The models that a set of dropped or named files holds. Of weights, only the headers are read. */
export async function readFiles(given: SourceFile[]): Promise<ReadModel[]> {
  const files = await withoutCacheParts(given);
  const folders = new Map<string, SourceFile[]>();
  const roots = files.filter((file) => nameOf(file) === "config.json" && folderOf(file)).map(folderOf);
  for (const file of files) {
    const prefix = folderOf(file);
    // A model's subfolders hold other copies of it; "._config.json" is macOS's own.
    const inside = roots.some((root) => prefix !== root && prefix.startsWith(root));
    if (inside || nameOf(file).startsWith("._")) continue;
    if (!folders.get(prefix)?.push(file)) folders.set(prefix, [file]);
  }
  const readings = [...folders].flatMap(([prefix, group]) => readingsOf(group, prefix));
  if (readings.length > MOST_MODELS) throw new Refusal(`There are ${readings.length} models here. Give at most 32.`);
  if (readings.length) return (await Promise.all(readings.map((read) => read()))).flatMap((model) => model ?? []);

  if (files.some((file) => /(?<!adapter_model)\.safetensors$/.test(file.path))) {
    throw new Refusal(
      "A safetensors file does not say what its layers cache. Give its config.json with it, or the folder.",
    );
  }
  const only = files.length === 1 ? files[0] : files.find((file) => nameOf(file) === "adapter_config.json");
  if (!only) throw new Refusal("There is no config.json or GGUF model among these files.");
  return [await named(only.path, readAlone(only))];
}
