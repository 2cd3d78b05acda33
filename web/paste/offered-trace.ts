// A trace may be dropped on any view, before Traffic's inputs have loaded.
import { useEffect } from "preact/hooks";

let waiting: File | undefined;
let taker: ((file: File) => void) | undefined;

export function offerTrace(file: File): void {
  waiting = taker ? undefined : file;
  taker?.(file);
}

export function useOfferedTrace(onTrace: (file: File) => void): void {
  useEffect(() => {
    taker = onTrace;
    if (waiting) offerTrace(waiting);
    return () => {
      taker = undefined;
    };
  }, []);
}
