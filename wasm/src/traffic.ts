// Workloads: a typed mix, a public trace's summary, or a trace of the caller's own.
import { ask, askBinding, callFull } from "./core.js";
import { decoderFor } from "./text.js";
import type { WorkloadData } from "./traffic-types.js";
import type { Answer, Question } from "./types.js";

/** A trace file (a table or JSON, in UTF-8 or marked UTF-16): its text or bytes, a File, or a stream of its pieces. */
export type TraceInput = string | Uint8Array | Blob | AsyncIterable<Uint8Array>;

export interface TraceOptions {
  signal?: AbortSignal;
  /** Called with the number of bytes read so far. */
  onProgress?: (bytes: number) => void;
}

const PIECE_BYTES = 1 << 20;

let turn: Promise<unknown> = Promise.resolve();
/** Of the trace that the module holds. */
let heldSummary: string | undefined;

/** The module holds one trace, so calls that overlap must not feed it at once. */
function inTurn<T>(job: () => Promise<T>): Promise<T> {
  const result = turn.then(job);
  turn = result.catch(() => {});
  return result;
}

async function* piecesOf(trace: TraceInput): AsyncIterable<Uint8Array> {
  if (typeof trace === "string") yield new TextEncoder().encode(trace);
  else if (trace instanceof Uint8Array) yield trace;
  else if (trace instanceof Blob) {
    for (let at = 0; at < trace.size; at += PIECE_BYTES) {
      yield new Uint8Array(await trace.slice(at, at + PIECE_BYTES).arrayBuffer());
    }
  } else yield* trace;
}

/** Pieces in UTF-8, which the core reads. */
async function* inUtf8(
  pieces: AsyncIterable<Uint8Array>,
  onProgress?: (bytes: number) => void,
): AsyncIterable<Uint8Array> {
  let decoder: TextDecoder | undefined;
  let bytes = 0;
  for await (const piece of pieces) {
    decoder ??= decoderFor(piece);
    for (let at = 0; at < piece.length; at += PIECE_BYTES) {
      const part = piece.subarray(at, at + PIECE_BYTES);
      yield decoder.encoding === "utf-8" ? part : new TextEncoder().encode(decoder.decode(part, { stream: true }));
    }
    bytes += piece.length;
    onProgress?.(bytes);
  }
}

async function load(trace: TraceInput, { signal, onProgress }: TraceOptions): Promise<string> {
  heldSummary = undefined;
  await callFull("openTrace");
  for await (const piece of inUtf8(piecesOf(trace), onProgress)) {
    signal?.throwIfAborted();
    await callFull("feedTrace", piece);
  }
  heldSummary = await callFull<string>("closeTrace");
  return heldSummary;
}

const answer = (question: Question): Promise<Answer<WorkloadData>> =>
  heldSummary === undefined ? ask("workload", question) : askBinding("answerWorkload", question);

/**
 * Reads a trace and returns its summary, a value for the `workload` setting that fits in a link.
 * Until the next trace is read, answers for that summary come from the trace itself.
 */
export const readTrace = (trace: TraceInput, options: TraceOptions = {}): Promise<string> =>
  inTurn(() => load(trace, options));

/** One deployment under the workload that the settings name, or under `trace`. */
export function workload({
  trace,
  models,
  settings,
}: Question & { trace?: TraceInput }): Promise<Answer<WorkloadData>> {
  return inTurn(async () =>
    answer({ models, settings: trace === undefined ? settings : { ...settings, workload: await load(trace, {}) } }),
  );
}

/** The public traces that the `workload` setting can name. */
export const workloadPresets = (): Promise<{ id: string; name: string }[]> => ask("workload_presets", {});
