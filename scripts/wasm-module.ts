import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import type { CoreResponse, Glue, ModuleName } from "../wasm/src/instance.js";

export type Respond = <T>(request: object, bytes?: string) => CoreResponse<T>;

/** One module straight from the linker's folder. */
export async function openModule(name: ModuleName, folder = "build/wasm/modules"): Promise<Respond> {
  const glue: Glue = createRequire(import.meta.url)(resolve(folder, "full.cjs"));
  const module = new WebAssembly.Module(readFileSync(resolve(folder, `${name}.wasm`)));
  const { respond } = await glue({
    instantiateWasm: (imports, ready) => ready(new WebAssembly.Instance(module, imports)),
  });
  return (request, bytes = "") => JSON.parse(respond?.(JSON.stringify(request), bytes) ?? "");
}
