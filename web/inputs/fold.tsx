import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";

interface Props {
  title: string;
  /** What is set inside, so that folding it away hides nothing. */
  summary?: string;
  children: ComponentChildren;
}

/** Draws its contents only once opened. */
export function Fold({ title, summary, children }: Props): JSX.Element {
  const [wasOpened, setWasOpened] = useState(false);
  return (
    <details class="fold" onToggle={() => setWasOpened(true)}>
      <summary>
        {title} {summary && <small>{summary}</small>}
      </summary>
      {wasOpened && <div class="fields">{children}</div>}
    </details>
  );
}
