import type { Answer, Question } from "../../wasm/src/types.js";

type Ask = (question: Question) => Promise<Answer>;

/** Of the questions that come while one is being answered, only the last is asked. All of them get its answer. */
export function latestOnly(ask: Ask): Ask {
  let running: Promise<unknown> = Promise.resolve();
  let latest: Question;
  let waiting: Promise<Answer> | undefined;
  return (question) => {
    latest = question;
    waiting ??= running.then(() => {
      waiting = undefined;
      return ask(latest);
    });
    running = waiting.catch(() => {});
    return waiting;
  };
}
