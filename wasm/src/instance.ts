// A running wasm module. Requests and responses cross as JSON text.
import glue from "#glue";
import { Refusal, type RefusalCode } from "./refusal.js";

/** The files of wasm/modules. */
export type ModuleName = "full" | "reader" | "capacity" | "model" | "plan" | "engines";

export type Input = string | Uint8Array;

/** The functions that a module registers. */
export type Bindings = Record<string, (...inputs: Input[]) => string>;

export type Glue = (hooks: {
  instantiateWasm(imports: WebAssembly.Imports, ready: (instance: WebAssembly.Instance) => void): void;
}) => Promise<Bindings>;

export interface CoreRequest {
  ask: string;
  models?: unknown[];
  [field: string]: unknown;
}

export interface CoreResponse<T = unknown> {
  result: T;
  error?: { code: RefusalCode | "needs_yaml"; message: string; subject: string };
}

/** Remembers what `load` gives, but not a failure, so that the next call tries again. */
export function once<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  return () => {
    loading ??= load().catch((cause) => {
      loading = undefined;
      if (cause instanceof Refusal) throw cause;
      throw new Refusal(
        `The calculator could not be loaded (${cause}). Check the connection and try again.`,
        "unavailable",
      );
    });
    return loading;
  };
}

export async function compile(binary: () => Promise<BufferSource>): Promise<WebAssembly.Module> {
  if (typeof WebAssembly === "undefined") {
    throw new Refusal("kvcalc needs WebAssembly, which this browser lacks or has turned off.", "unavailable");
  }
  return WebAssembly.compile(await binary());
}

const instantiate = (module: WebAssembly.Module): Promise<Bindings> =>
  new Promise((resolve, reject) => {
    glue({
      instantiateWasm: (imports, ready) => void WebAssembly.instantiate(module, imports).then(ready, reject),
    }).then(resolve, reject);
  });

export class Instance {
  readonly module: () => Promise<WebAssembly.Module>;
  #bindings: () => Promise<Bindings>;

  constructor(load: () => Promise<WebAssembly.Module>) {
    this.module = once(load);
    this.#bindings = this.#fresh();
  }

  async call(binding: string, ...inputs: Input[]): Promise<string> {
    const bindings = await this.#bindings();
    try {
      return (bindings[binding] as Bindings[string])(...inputs);
    } catch (cause) {
      // A trap leaves the stack and the heap in doubt, so the next call gets new ones.
      this.#bindings = this.#fresh();
      throw new Refusal(`The calculator stopped on this input (${cause}). It may be too large for the memory here.`);
    }
  }

  #fresh(): () => Promise<Bindings> {
    return once(async () => instantiate(await this.module()));
  }
}
