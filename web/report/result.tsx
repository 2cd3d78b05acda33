import type { JSX } from "preact";
import type { Report } from "../../wasm/src/report.js";
import type { Store } from "../state/store.js";
import { type ReportProps, ReportView } from "./report.js";

interface Props extends Omit<ReportProps, "report" | "apply"> {
  store: Store;
  report: Report | undefined;
  /** Shown with an error. */
  wayOut?: JSX.Element;
}

/** The answer, and above it whatever keeps it from being up to date. */
export function Result({ store, report, wayOut, ...drawing }: Props): JSX.Element {
  const { busy, notice } = store;
  const error = store.inputError ?? (busy ? undefined : store.error);
  return (
    <div class={busy ? "busy" : error && "stale"}>
      <div role="status">
        {notice && (
          <div class="word">
            <p>{notice}</p>
            <button type="button" class="remove" aria-label="Close this note" onClick={() => store.tell()}>
              ×
            </button>
          </div>
        )}
      </div>
      {busy && (
        <label class="working">
          Working it out.{report && " The answer below is from before this change."}
          <progress />
        </label>
      )}
      {error && (
        <div class="problem" role="alert">
          <p>{error.message}</p>
          {report && (
            <p>
              <b>The result below is stale:</b> it is from before this change.
            </p>
          )}
          {wayOut}
        </div>
      )}
      {report && <ReportView report={report} apply={store.apply} {...drawing} />}
    </div>
  );
}
