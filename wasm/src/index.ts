// The library. docs/using.md is its manual.
export { catalog, compareLog, fit, grid, inspect, models, plan, readConfig } from "./answers.js";
export { type CheckedServer, check, type Launch, readLaunch } from "./deployments.js";
export { readFiles, type SourceFile } from "./files.js";
export { type HubOptions, lookUp } from "./hub.js";
export { type LinkState, readLink, writeLink } from "./link.js";
export { Refusal, type RefusalCode } from "./refusal.js";
export { toHtml, toMarkdown } from "./render/markup.js";
export { toText } from "./render/text.js";
export type * from "./report.js";
export type { Settings } from "./settings.generated.js";
export { readTrace, type TraceInput, type TraceOptions, workload, workloadPresets } from "./traffic.js";
export type { WorkloadData } from "./traffic-types.js";
export type * from "./types.js";
