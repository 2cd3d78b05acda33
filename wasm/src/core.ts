// Passes requests to the core, and throws its refusals.
import { respond } from "#host";
import { full } from "./full.js";
import type { CoreResponse, Input } from "./instance.js";
import { Refusal, type RefusalCode } from "./refusal.js";

/** Starts to download all that any question could need. */
export { prefetch } from "#host";

function unwrap<T>({ result, error }: CoreResponse): T {
  if (error) throw new Refusal(error.message, error.code as RefusalCode, error.subject);
  return result as T;
}

/** The core has no YAML parser, so it hands back each text that needs one, and is asked again. */
async function exchange<T>(send: (body: object) => Promise<CoreResponse>, body: object): Promise<T> {
  const yaml: unknown[] = [];
  for (;;) {
    const response = await send(yaml.length ? { ...body, yaml } : body);
    if (response.error?.code !== "needs_yaml") return unwrap(response);
    yaml.push((await import("./yaml.js")).parseYaml(response.error.subject));
  }
}

/** Asks the core. `name` is a route of core/api/routes.cpp. */
export const ask = <T>(name: string, body: object, bytes: Input = ""): Promise<T> =>
  exchange((fields) => respond({ ...fields, ask: name }, bytes), body);

/** Calls a binding of the full module on this thread, where it keeps its trace. */
export const callFull = async <T>(binding: string, ...inputs: Input[]): Promise<T> =>
  unwrap(JSON.parse(await full.call(binding, ...inputs)));

/** Asks a binding of that module which takes a question. */
export const askBinding = <T>(binding: string, body: object): Promise<T> =>
  exchange(async (fields) => JSON.parse(await full.call(binding, JSON.stringify(fields))), body);
