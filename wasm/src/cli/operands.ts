// What each MODEL on the command line stands for.
import { existsSync, statSync } from "node:fs";
import { readConfig } from "../answers.js";
import { readFiles } from "../files.js";
import { type LinkState, readLink } from "../link.js";
import { Refusal } from "../refusal.js";
import { decoderFor } from "../text.js";
import type { ReadModel } from "../types.js";
import { filesAt, readPart } from "./disk.js";
import { hubToken } from "./hub-token.js";

export interface Operands extends LinkState {
  /** The ids that the user typed. Only these may be looked up on the Hub: opening a link contacts nobody. */
  typedIds: Set<string>;
  /** The path of a log that stood among them. */
  log?: string;
}

const MOST_INPUT_BYTES = 64 << 20;
/** Past the core's limit even as UTF-16, so that a longer file is refused and never cut short. */
const DEPLOYMENT_BYTES = 1 << 20;
const DEPLOYMENT_NAME =
  /\.(ya?ml|sh|bash|bat|cmd|ps1|service|container|ipynb|py)$|(Docker|Container|Model)file[^/\\]*$/i;

let standardInput: Promise<Uint8Array> | undefined;

/** It can be read only once, and an answer is asked for again after a Hub look-up. */
export function readStandardInput(): Promise<Uint8Array> {
  standardInput ??= readToEnd();
  return standardInput;
}

async function readToEnd(): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MOST_INPUT_BYTES) break;
  }
  return Buffer.concat(chunks);
}

/** The start of a file, or of standard input for a dash. */
export const readInput = async (path: string, most: number): Promise<Uint8Array> =>
  path === "-" ? readStandardInput() : readPart(path, null, most);

export async function readDeployment(path: string): Promise<string> {
  const bytes = await readInput(path, DEPLOYMENT_BYTES);
  return decoderFor(bytes).decode(bytes);
}

export async function lookUpOnHub(id: string): Promise<ReadModel> {
  const { lookUp } = await import("../hub.js");
  return lookUp(id, { endpoint: process.env.HF_ENDPOINT, token: hubToken() });
}

const looksLikePath = (operand: string): boolean =>
  /^[./~]|^[a-z]:\\/i.test(operand) ||
  (/\.(json|gguf|safetensors)$/i.test(operand) && !/^[^/]+\/[^/]+[/:@].*\.gguf$/i.test(operand));

export async function readOperands(operands: string[]): Promise<Operands> {
  const read: Operands = { models: [], settings: {}, typedIds: new Set() };
  for (const operand of operands) {
    if (operand === "-") {
      read.models.push({ name: "", config: await readConfig(await readStandardInput()) });
    } else if (DEPLOYMENT_NAME.test(operand) && statSync(operand, { throwIfNoEntry: false })?.isFile()) {
      if (read.settings.command) throw new Refusal("Give one deployment file. kvcalc check takes several.");
      read.settings = { ...read.settings, command: await readDeployment(operand) };
    } else if (/\.log$/i.test(operand)) {
      if (read.log) throw new Refusal("Give one log.");
      read.log = operand;
    } else if (existsSync(operand)) {
      read.models.push(...(await readFiles(filesAt(operand))));
    } else if (/#(.*&)?v=|^#/.test(operand)) {
      const link = await readLink(operand);
      read.models.push(...link.models);
      read.settings = { ...read.settings, ...link.settings };
    } else if (/^(https?|hf):|^(huggingface\.co|hf\.co)\//.test(operand)) {
      read.models.push(await lookUpOnHub(operand));
    } else if (looksLikePath(operand)) {
      throw new Refusal(`There is no file or folder ${operand}. Check the path.`);
    } else {
      read.models.push(operand);
      read.typedIds.add(operand);
    }
  }
  return read;
}
