// Permalinks. The core reads and writes their fields; this file compresses the long ones.
import { readConfig } from "./answers.js";
import { ask } from "./core.js";
import { Refusal } from "./refusal.js";
import type { Settings } from "./settings.generated.js";
import type { Config, ModelInput, Question, ReadModel } from "./types.js";

interface Field {
  name: string;
  value: string;
}

/** A preset or a model that was read, with the settings that are its own. */
export type ModelEntry =
  string | (({ preset: string; name?: string } | ReadModel) & { settings?: Record<string, string> });

/** What a link restores. */
export interface LinkState {
  models: ModelEntry[];
  settings: Record<string, string>;
}

const LONGEST_PLAIN = 300;
const MOST_INFLATED_BYTES = 1 << 20;
const PACKED = ".z";
/** Starts the name of a field that belongs to the model before it. */
const OWN = "model.";
const TOO_LARGE = "A link cannot hold a model or setting of more than 1 MB.";

/** A Blob's stream would make a round trip to the browser's main process. */
const streamOf = (bytes: BufferSource): ReadableStream => new Response(bytes).body as ReadableStream;

async function pack(text: string): Promise<string> {
  const plain = new TextEncoder().encode(text);
  if (plain.length > MOST_INFLATED_BYTES) throw new Refusal(TOO_LARGE);
  const bytes = await new Response(streamOf(plain).pipeThrough(new CompressionStream("deflate-raw"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("=", "");
}

async function unpack(packed: string): Promise<string> {
  const bytes = Uint8Array.from(atob(packed.replaceAll("-", "+")), (letter) => letter.charCodeAt(0));
  const reader = streamOf(bytes).pipeThrough(new DecompressionStream("deflate-raw")).getReader();
  const decoder = new TextDecoder();
  let text = "";
  let size = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    size += next.value.length;
    if (size > MOST_INFLATED_BYTES) throw new Refusal(TOO_LARGE);
    text += decoder.decode(next.value, { stream: true });
  }
  return text;
}

/** A config that came out of a link, and so is frozen, goes back into the next as it was. */
const packedConfigs = new WeakMap<object, { name: string; packed: string }>();

async function packModel(name: string, config: string | Config): Promise<string> {
  const known = typeof config === "object" ? packedConfigs.get(config) : undefined;
  if (known?.name === name) return known.packed;
  const reduced = await readConfig(typeof config === "string" ? config : JSON.stringify(config));
  return pack(JSON.stringify({ name, config: reduced }));
}

async function settingFields(settings: Settings, prefix = ""): Promise<Field[]> {
  const fields: Field[] = [];
  for (const [name, given] of Object.entries(settings)) {
    const value = Array.isArray(given) ? given.join(", ") : String(given ?? "");
    if (value.length > LONGEST_PLAIN) fields.push({ name: prefix + name + PACKED, value: await pack(value) });
    // Beside a command, an empty value clears one of its flags.
    else if (value || (given === "" && settings.command)) fields.push({ name: prefix + name, value });
  }
  return fields;
}

async function modelFields(model: ModelInput): Promise<Field[]> {
  if (typeof model === "string") return [{ name: "model", value: model }];
  const { name = "", settings = {} } = model;
  return "config" in model
    ? [{ name: "config", value: await packModel(name, model.config) }, ...(await settingFields(settings, OWN))]
    : [
        { name: "model", value: model.preset },
        ...(name ? [{ name: `${OWN}name`, value: name }] : []),
        ...(await settingFields(settings, OWN)),
      ];
}

/** The fragment, # included, that restores this question on any copy of the page. */
export async function writeLink({ models, settings = {} }: Question): Promise<string> {
  const fields = (await Promise.all([...models.map(modelFields), settingFields(settings)])).flat();
  return `#${await ask<string>("write_link", { fields, settings })}`;
}

async function unpackModel(packed: string): Promise<ReadModel> {
  const { name = "", config } = JSON.parse(await unpack(packed), (_, value) => Object.freeze(value));
  if (typeof name !== "string" || typeof config !== "object" || !config) throw new TypeError();
  packedConfigs.set(config, { name, packed });
  return { name, config };
}

function withOwnField(model: ModelEntry | undefined, name: string, value: string): ModelEntry {
  if (!model) throw new Refusal(`This link gives ${OWN}${name} before any model. Put it after the one it belongs to.`);
  const entry = typeof model === "string" ? { preset: model } : model;
  return name === "name" ? { ...entry, name: value } : { ...entry, settings: { ...entry.settings, [name]: value } };
}

/** Reads an address or its fragment. It contacts nobody. */
export async function readLink(link: string): Promise<LinkState> {
  const models: ModelEntry[] = [];
  const settings = new Map<string, string>();
  for (const field of await ask<Field[]>("read_link", {}, link)) {
    try {
      const isPacked = field.name.endsWith(PACKED);
      const name = isPacked ? field.name.slice(0, -PACKED.length) : field.name;
      const value = isPacked ? await unpack(field.value) : field.value;
      if (name === "model") models.push(value);
      else if (name === "config") models.push(await unpackModel(value));
      else if (name.startsWith(OWN)) models.push(withOwnField(models.pop(), name.slice(OWN.length), value));
      else settings.set(name, value);
    } catch (error) {
      throw error instanceof Refusal ? error : new Refusal("This link is damaged or cut off. Copy all of it again.");
    }
  }
  return { models, settings: Object.fromEntries(settings) };
}
