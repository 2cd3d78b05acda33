// Deployment files, and whatever else people paste.
import { LOG_BYTES } from "./answers.js";
import { ask } from "./core.js";
import type { Changes } from "./report.js";
import { asUtf8 } from "./text.js";
import type { Question } from "./types.js";

export interface CheckedServer {
  /** Empty if the file could not be read at all. */
  server: string;
  /** "tight" fits as predicted, but not at the low end of the pool's range. "fails" would not start. */
  status: "ok" | "tight" | "short" | "fails" | "unread";
  passes: boolean;
  reason: string;
  concurrent_requests: number | null;
}

/** Whether each server of a file starts on the question's device, and holds its users. */
export const check = (question: Partial<Question>, file: string | Uint8Array): Promise<CheckedServer[]> =>
  ask("check", question, asUtf8(file.slice(0, LOG_BYTES)));

export interface Launch {
  servers: string[];
  /** The one that the rest is about: the first, unless the settings choose one. */
  server: string;
  /** Why that server cannot be read. It then has no model and no settings. */
  problem?: string;
  /** As the file has it. */
  named_model?: string;
  /** A preset's id, where the name is clearly one. */
  model?: string;
  settings?: Changes;
}

/** The servers of a command or deployment file, and the settings that one of them comes to. */
export const readLaunch = (file: string | Uint8Array, beside: Partial<Question> = {}): Promise<Launch> =>
  ask("read_launch", beside, asUtf8(file.slice(0, LOG_BYTES)));

export interface Pasted {
  kind: "launch" | "log" | "metrics" | "benchmark" | "trace" | "other";
  changes: Changes;
  /** Null if the models stay, and empty if the user must choose one. */
  model: string | null;
  notice: string;
}

/** What a text is, and how it changes the question. An "edit" is the question's own file again. */
export const readPaste = (question: Question, text: string | Uint8Array, as?: "log" | "edit"): Promise<Pasted> =>
  ask("read_paste", { ...question, as }, asUtf8(text.slice(0, LOG_BYTES)));

/** For a link, which others may open. */
export async function withoutSecrets<T extends object>(settings: T): Promise<T> {
  const blanked = Object.entries(settings).map(async ([name, value]) => [
    name,
    ["command", "source", "variables", "log"].includes(name) && value ? await ask("blank_secrets", {}, value) : value,
  ]);
  return Object.fromEntries(await Promise.all(blanked));
}
