// Loads the wasm module and passes requests to it.
import { binary } from "#binaries";
import glue from "#glue/full.cjs";
import { Refusal, type RefusalCode } from "./refusal.js";

export type ModuleName = "full";

/** The functions that wasm/*binding.cpp registers. Each takes text or bytes, and returns JSON text. */
export type Bindings = Record<string, (...inputs: (string | Uint8Array)[]) => string>;

export type Glue = (hooks: {
  instantiateWasm(imports: WebAssembly.Imports, ready: (instance: WebAssembly.Instance) => void): void;
}) => Promise<Bindings>;

interface Response<T> {
  result: T;
  error?: { code: RefusalCode; message: string; subject: string };
}

/** Whether asking the full module costs no download. */
export const hasFull = (): boolean => true;

let loaded: Promise<Bindings> | undefined;

async function instantiate(): Promise<Bindings> {
  if (typeof WebAssembly === "undefined") {
    throw new Refusal("kvcalc needs WebAssembly, which this browser lacks or has turned off.", "unavailable");
  }
  try {
    const bytes = await binary("full");
    return await new Promise((resolve, reject) => {
      glue({
        instantiateWasm: (imports, ready) => {
          WebAssembly.instantiate(bytes, imports).then(({ instance }) => ready(instance), reject);
        },
      }).then(resolve, reject);
    });
  } catch (cause) {
    loaded = undefined;
    throw new Refusal(
      `The calculator could not be loaded (${cause}). Check the connection and try again.`,
      "unavailable",
    );
  }
}

/** Calls a binding of the module. */
export async function callFull<T>(binding: string, ...inputs: (string | Uint8Array)[]): Promise<T> {
  loaded ??= instantiate();
  const bindings = await loaded;
  let response: Response<T>;
  try {
    response = JSON.parse(bindings[binding]?.(...inputs) ?? "");
  } catch (cause) {
    // A trap leaves the instance's stack and heap in doubt, so the next call gets a new one.
    loaded = undefined;
    throw new Refusal(`The calculator stopped on this input (${cause}). It may be too large for the memory here.`);
  }
  if (response.error) throw new Refusal(response.error.message, response.error.code, response.error.subject);
  return response.result;
}

/** Asks the core. `name` is a route of core/api/routes.cpp. */
export function ask<T>(name: string, body: object, bytes: string | Uint8Array = ""): Promise<T> {
  return callFull("respond", JSON.stringify({ ...body, ask: name }), bytes);
}

export const askFull = ask;
