// The page's end of worker.ts. The trace never leaves the browser, and never holds up the page.
import { binary } from "#binaries";
import address from "#worker/web/traffic/worker.ts";
import { Refusal } from "../../wasm/src/refusal.js";
import { latestOnly } from "./latest-only.js";
import type { Job, Reply } from "./worker.js";

export class TraceWorker {
  readonly file: File;
  /** Set once the file has been read. */
  summary = "";

  #worker = new Worker(new URL(address, import.meta.url));
  #abandon: (reason: Refusal) => void = () => {};

  constructor(file: File) {
    this.file = file;
  }

  async start(onProgress?: (share: number) => void): Promise<void> {
    this.summary = await this.#run({ binary: await binary("full"), file: this.file }, onProgress);
  }

  readonly answer = latestOnly((question) => this.#run({ question }));

  /** Stops at once, and frees the trace's memory. */
  close(): void {
    this.#worker.terminate();
    this.#abandon(new Refusal("The trace was closed."));
  }

  #run<T>(job: Job, onProgress?: (share: number) => void): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#abandon = reject;
      this.#worker.onerror = () =>
        reject(new Refusal("The browser could not start the trace's worker.", "unavailable"));
      this.#worker.onmessage = ({ data }: MessageEvent<Reply>) => {
        if ("bytesRead" in data) onProgress?.(data.bytesRead / this.file.size);
        else if ("result" in data) resolve(data.result as T);
        else reject(new Refusal(data.refusal.message, data.refusal.code, data.refusal.subject));
      };
      this.#worker.postMessage(job);
    });
  }
}
