// The trace that is open, and the one being read. They outlast the view, which is redrawn from them.
import { workload } from "../../wasm/src/traffic.js";
import type { Answer, Question } from "../../wasm/src/types.js";
import { asRefusal, type Store } from "../state/store.js";
import { latestOnly } from "./latest-only.js";
import { TraceWorker } from "./trace-worker.js";

export const NO_MIX = { prompt: "", output: "", "shared-prefix": "", turns: "", "turn-gap": "" };

const answerWithoutTrace = latestOnly(workload);

class Traces {
  open?: TraceWorker;
  reading?: TraceWorker;
  /** Of the file being read. */
  share = 0;
  /** Why the last file could not be read. */
  problem = "";

  answer = (question: Question): Promise<Answer> => {
    const { open } = this;
    return open && open.summary === question.settings?.workload ? open.answer(question) : answerWithoutTrace(question);
  };

  /** The workload stays as it is until the whole file has been read. */
  async read(file: File, store: Store): Promise<void> {
    let worker: TraceWorker | undefined;
    try {
      this.cancel();
      worker = new TraceWorker(file);
      this.reading = worker;
      const show = (share: number): void => {
        this.share = share;
        store.changed();
      };
      show(0);
      await worker.start(show);
      this.open?.close();
      this.open = worker;
      this.reading = undefined;
      await store.step({ ...NO_MIX, rate: "", replayed: "", workload: worker.summary });
    } catch (error) {
      if (worker !== this.reading) return;
      this.cancel();
      this.problem = `${file.name} was not opened. ${asRefusal(error).message}`;
      store.changed();
    }
  }

  cancel(): void {
    this.reading?.close();
    this.reading = undefined;
    this.problem = "";
  }
}

export const traces = new Traces();
