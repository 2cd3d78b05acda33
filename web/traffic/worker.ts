// Holds at most one trace. It is sent its file once, and then one question at a time.
import { Refusal, type RefusalCode } from "../../wasm/src/refusal.js";
import { readTrace, workload } from "../../wasm/src/traffic.js";
import type { Question } from "../../wasm/src/types.js";

export type Job = { binary: BufferSource; file: File } | { question: Question };

export type Reply =
  { bytesRead: number } | { result: unknown } | { refusal: { message: string; code?: RefusalCode; subject?: string } };

const reply = (message: Reply): void => postMessage(message);

addEventListener("message", async ({ data: job }: MessageEvent<Job>) => {
  try {
    const onProgress = (bytesRead: number): void => reply({ bytesRead });
    reply({
      result: await ("question" in job ? workload(job.question) : readTrace(job.file, { onProgress })),
    });
  } catch (error) {
    const refusal = error instanceof Refusal ? error : new Refusal(`The browser could not read the file (${error}).`);
    reply({ refusal: { message: refusal.message, code: refusal.code, subject: refusal.subject } });
  }
});
