// On Traffic a dropped file may be a trace. Any other goes on to the rest of the page.
import { useEffect } from "preact/hooks";
import { decoderFor } from "../../wasm/src/text.js";

const ALWAYS_A_TRACE = /\.(csv|tsv|jsonl|ndjson)$/i;
const PERHAPS_A_TRACE = /\.(json|md|txt)$/i;
const OUTPUT_COUNT = /(output|completion|generated|response|decode)[\s_-]*(tokens|len)/i;
const MODEL_FIELD = /"(model_type|hidden_size|n_layers)"/;
const LOOKED_AT_BYTES = 1 << 20;

async function isTrace(file: File): Promise<boolean> {
  if (ALWAYS_A_TRACE.test(file.name)) return true;
  const start = new Uint8Array(await file.slice(0, LOOKED_AT_BYTES).arrayBuffer());
  const text = decoderFor(start).decode(start);
  return OUTPUT_COUNT.test(text) && !MODEL_FIELD.test(text);
}

export function useDroppedTrace(onTrace: (file: File) => void): void {
  useEffect(() => {
    let passedOn: DragEvent | undefined;
    const drop = async (event: DragEvent): Promise<void> => {
      const [file, ...others] = event.dataTransfer?.files ?? [];
      if (event === passedOn || !file || others.length) return;
      if (!ALWAYS_A_TRACE.test(file.name) && !PERHAPS_A_TRACE.test(file.name)) return;
      // The event is over before the file can be read, so one that is no trace is dropped anew.
      event.preventDefault();
      if (await isTrace(file).catch(() => true)) return onTrace(file);
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(file);
      passedOn = new DragEvent("drop", { dataTransfer, cancelable: true });
      document.dispatchEvent(passedOn);
    };
    addEventListener("drop", drop, true);
    return () => removeEventListener("drop", drop, true);
  }, []);
}
