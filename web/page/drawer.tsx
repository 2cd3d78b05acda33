// On a phone the rarer settings fold away, so that the answer stands right under the first inputs.
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { SummaryOfMore } from "../inputs/more-settings.js";
import type { Store } from "../state/store.js";

function glanceAt({ answer, busy, error, inputError }: Store): [text: string, tone: string] {
  const problem = inputError ?? error;
  if (busy) return ["Working it out…", ""];
  return problem ? [problem.message, "short"] : [answer?.report.headline ?? "", answer?.report.verdict ?? ""];
}

/** While it is open it pushes the answer out of sight, so its handle stays at the top and repeats the sentence. */
export function Drawer({ store, children }: { store: Store; children: ComponentChildren }): JSX.Element {
  const [isOpen, setIsOpen] = useState<boolean>();
  const handle = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => void (isOpen === false && handle.current?.scrollIntoView({ block: "nearest" })), [isOpen]);
  const [glance, tone] = glanceAt(store);
  return (
    <section class="drawer" aria-label="Settings">
      <button ref={handle} type="button" class="handle" aria-expanded={!!isOpen} onClick={() => setIsOpen(!isOpen)}>
        <span>
          More settings <small>{!isOpen && <SummaryOfMore store={store} />}</small>
        </span>
        {isOpen && (
          <span class={`glance ${tone}`} aria-hidden="true">
            {store.notice && <b>{store.notice} </b>}
            {glance}
          </span>
        )}
      </button>
      <div class="inputs rest">{children}</div>
    </section>
  );
}
