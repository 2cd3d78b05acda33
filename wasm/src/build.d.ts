// Modules that scripts/bundle.ts resolves.

/** Emscripten's glue for each of the two modules. */
declare module "#glue/*" {
  const instantiate: import("./core.js").Glue;
  export default instantiate;
}

declare module "#url/*" {
  const address: string;
  export default address;
}

declare module "#bytes/*" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

/** One of binaries/*.ts, by where the bundle will run. */
declare module "#binaries" {
  export function binary(name: import("./core.js").ModuleName): Promise<BufferSource>;
}

/** The address of a script bundled to run as a worker; the rest of the name is its path from the project's root. */
declare module "#worker/*" {
  const address: string;
  export default address;
}
