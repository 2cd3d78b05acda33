// Answers on the page's thread only what is sure to take less than a frame, and all else in a worker.
import address from "#worker/wasm/src/site/worker.ts";
import type { CoreRequest, CoreResponse, Input, Instance } from "../instance.js";
import { Refusal } from "../refusal.js";
import type { Job, Reply } from "./worker.js";

const QUICK = /^(grid|inspect|catalog|preset|workload_presets|read_config|read_launch|write_model|\w+_link)$/;
const MOST_QUICK_MODELS = 4;
const MOST_QUICK_BYTES = 64 << 10;
/** Long lists of contexts and variants make a large grid. */
const MOST_QUICK_SETTINGS_BYTES = 500;

let worker: Worker | undefined;
/** Set where the host's Content-Security-Policy allows no worker. The page's own thread then does it all. */
let isBarred = false;
const numbers = new Map<Instance, number>();
const waiting = new Map<number, (reply?: Reply) => void>();
let jobs = 0;

function giveUpWorker(): void {
  isBarred = true;
  for (const settle of waiting.values()) settle();
}

export function startWorker(): void {
  if (worker || isBarred) return;
  try {
    worker = new Worker(new URL(address, import.meta.url));
    worker.onmessage = ({ data }: MessageEvent<Reply>) => waiting.get(data.job)?.(data);
    worker.onerror = giveUpWorker;
  } catch {
    giveUpWorker();
  }
}

async function inWorker(instance: Instance, inputs: Input[]): Promise<string | undefined> {
  startWorker();
  const module = await instance.module();
  if (isBarred) return undefined;
  const job = ++jobs;
  const isNew = !numbers.has(instance);
  if (isNew) numbers.set(instance, numbers.size);
  const reply = await new Promise<Reply | undefined>((settle) => {
    waiting.set(job, settle);
    worker?.postMessage({
      job,
      instance: numbers.get(instance) ?? 0,
      module: isNew ? module : undefined,
      inputs,
    } satisfies Job);
  });
  waiting.delete(job);
  if (reply?.failure) throw new Refusal(reply.failure);
  return reply?.response;
}

export async function run(instance: Instance, request: CoreRequest, bytes: Input): Promise<CoreResponse> {
  const text = JSON.stringify(request);
  const isQuick =
    QUICK.test(request.ask) &&
    (request.models?.length ?? 0) <= MOST_QUICK_MODELS &&
    text.length + bytes.length <= MOST_QUICK_BYTES &&
    (request.ask !== "grid" || JSON.stringify(request.settings ?? {}).length <= MOST_QUICK_SETTINGS_BYTES);
  const fromWorker = isQuick ? undefined : await inWorker(instance, [text, bytes]);
  return JSON.parse(fromWorker ?? (await instance.call("respond", text, bytes)));
}

/** The slow views. A page shows one answer of them, so only the newest question matters. */
const SUPERSEDED = /^(plan|models|workload)$/;

let turn: Promise<unknown> = Promise.resolve();
let newest: CoreRequest | undefined;

/** Of such questions that come while one is being answered, only the last is asked, so typing builds no backlog. */
export function inTurn(request: CoreRequest, answer: () => Promise<CoreResponse>): Promise<CoreResponse> {
  if (!SUPERSEDED.test(request.ask)) return answer();
  newest = request;
  const response = turn.then(() =>
    request === newest ? answer() : Promise.reject(new Refusal("A newer question took this one's place.")),
  );
  turn = response.catch(() => {});
  return response;
}
