// Whatever is pasted or dropped goes to its own view. The core tells what it is; models are left to their readers.
import { LOG_BYTES } from "../../wasm/src/answers.js";
import { type Pasted, readPaste } from "../../wasm/src/deployments.js";
import type { Changes } from "../../wasm/src/report.js";
import { decoderFor } from "../../wasm/src/text.js";
import type { Models, Store } from "../state/store.js";
import { offerTrace } from "./offered-trace.js";
import { PERMALINK, seemsConfig } from "./recognise.js";

const HUB_ADDRESS = /^https?:\/\/(?:huggingface\.co|hf\.co)\/([\w.-]+\/[\w.-]+)(?:\/(?:tree|blob|raw)\/main\S*)?\/?$/;
const MODEL_FILE = /\.(gguf|safetensors|safetensors\.index\.json)$/i;
const TABLE_FILE = /\.(csv|tsv|jsonl|ndjson)$/i;
/** Enough of a table to tell a trace from a benchmark or a container's log. */
const TABLE_START = 1 << 16;

/** A header, and rows of numbers. */
const TABLE = /^[^{\n]*\n([^\n]*\d\s*[,;\t|][^\n]*(\n|$)){2}/;
const ASSIGNMENT = /^(?:export\s+)?(\w+)=/;

let latest = 0;

/** Those lines of a .env file that the open launch uses. */
function variablesIn(text: string, launch = ""): string {
  const lines = text
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("#"));
  if (!lines.every((line) => ASSIGNMENT.test(line))) return "";
  const isUsed = (line: string): boolean => new RegExp(`\\$[{(]?${ASSIGNMENT.exec(line)?.[1]}\\b`).test(launch);
  return lines
    .filter((line) => isUsed(line) && !/\s--?[a-z]/.test(line.replace(/(["']).*\1/, "")))
    .map((line) => line.replace(/\s+#.*/, ""))
    .join("; ");
}

const modelsAfter = (store: Store, model: string | null): Models =>
  model === null ? store.models : model ? [model] : [];

function apply(store: Store, { changes, model, notice }: Pasted, source = ""): void {
  store.step(changes, modelsAfter(store, model), source);
  if (notice) store.tell(notice);
}

function openTrace(store: Store, file: File): true {
  if (store.viewName !== "traffic") store.step({ view: "traffic" });
  offerTrace(file);
  return true;
}

/** False for what may be a model's config. Keystrokes in a row from one `source` are one step. */
export async function takeText(store: Store, text: string, source = "", file?: File): Promise<boolean> {
  const turn = ++latest;
  if (seemsConfig(text)) return false;
  const [, fragment] = PERMALINK.exec(text.trim()) ?? [];
  const [, hubId] = HUB_ADDRESS.exec(text.trim()) ?? [];
  if (fragment) location.hash = fragment;
  if (hubId) store.step({}, [hubId]);
  if (fragment || hubId) return true;

  const variables = source ? "" : variablesIn(text, store.settings.source);
  if (variables) return rereadFile(store, { variables }).then(() => true);

  const pasted = await readPaste(store.question, text);
  if (pasted.kind === "other" && store.viewName === "traffic" && TABLE.test(text.slice(0, 1000))) pasted.kind = "trace";
  if (pasted.kind === "other") return false;
  if (turn !== latest) return true;
  if (pasted.kind === "trace") return openTrace(store, file ?? new File([text], "the pasted trace"));
  apply(store, pasted, source);
  return true;
}

async function startOf(file: File, most: number): Promise<string> {
  const bytes = new Uint8Array(await file.slice(0, most).arrayBuffer());
  return decoderFor(bytes).decode(bytes);
}

/** False for what may be a model's file. */
export async function takeFile(store: Store, file: File): Promise<boolean> {
  if (MODEL_FILE.test(file.name)) return false;
  const isTable = TABLE_FILE.test(file.name);
  if (isTable || file.size > LOG_BYTES) {
    // A start alone may be refused for ending early.
    const start = await readPaste(store.question, await startOf(file, TABLE_START)).catch(() => undefined);
    if (start?.kind === "trace" || (start?.kind === "other" && isTable)) return openTrace(store, file);
    if (start?.kind === "other") return false;
  }
  return takeText(store, await startOf(file, LOG_BYTES), "", file);
}

/** Reads the scenario's own file again, after a change to its text, its variables or the server chosen. */
export async function rereadFile(
  store: Store,
  { source = store.settings.source ?? "", ...given }: Changes,
): Promise<void> {
  const turn = ++latest;
  const { models, settings } = store.question;
  const pasted = await readPaste({ models, settings: { ...settings, ...given } }, source, "edit");
  if (turn !== latest) return;
  // The model that the user has chosen for this server stays.
  const isAnswered = pasted.model === "" && !given.server && !store.error;
  apply(store, isAnswered ? { ...pasted, model: null, notice: "" } : pasted, given.server ? "" : "file");
}
