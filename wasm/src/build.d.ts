// Modules that scripts/bundle/options.ts resolves.

/** Emscripten's glue for the full module, which runs the others too. */
declare module "#glue" {
  const instantiate: import("./instance.js").Glue;
  export default instantiate;
}

declare module "#bytes/*" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

/** The names that the site's modules and data were given. */
declare module "#assets" {
  const assets: import("./site/link-needs.js").Assets;
  export default assets;
}

/** One of binaries/*.ts, by where the bundle will run. */
declare module "#binaries" {
  export function binary(name: import("./instance.js").ModuleName): Promise<BufferSource>;
}

/** One of hosts/*.ts, likewise. */
declare module "#host" {
  export const respond: typeof import("./hosts/direct.js").respond;
  export const prefetch: typeof import("./hosts/direct.js").prefetch;
}

/** The address of a script bundled to run as a worker; the rest of the name is its path from the project's root. */
declare module "#worker/*" {
  const address: string;
  export default address;
}
