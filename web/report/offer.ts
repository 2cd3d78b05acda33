import type { Changes } from "../../wasm/src/report.js";

/** The click handler that makes these changes, if there are any and the reader may make them. */
export type Offer = (changes: Changes | undefined) => (() => void) | undefined;
