import type { JSX } from "preact";
import { useState } from "preact/hooks";

const SHOWN_MS = 2000;

interface Props {
  label: string;
  text: string | (() => Promise<string>);
  primary?: boolean;
}

export function CopyButton({ label, text, primary }: Props): JSX.Element {
  const [outcome, setOutcome] = useState("");
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(typeof text === "string" ? text : await text());
      setOutcome("Copied");
    } catch {
      setOutcome("Copy it by hand");
    }
    setTimeout(() => setOutcome(""), SHOWN_MS);
  }
  return (
    <button type="button" class={primary ? "button primary" : "button"} onClick={copy} aria-live="polite">
      {outcome || label}
    </button>
  );
}
