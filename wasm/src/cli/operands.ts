// What each MODEL on the command line stands for.
import { existsSync } from "node:fs";
import { readConfig } from "../answers.js";
import { readFiles } from "../files.js";
import { type LinkState, readLink } from "../link.js";
import { Refusal } from "../refusal.js";
import type { ReadModel } from "../types.js";
import { filesAt } from "./disk.js";
import { hubToken } from "./hub-token.js";

export interface Operands extends LinkState {
  /** The ids that the user typed. Only these may be looked up on the Hub: opening a link contacts nobody. */
  typedIds: Set<string>;
}

const MOST_INPUT_BYTES = 64 << 20;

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
