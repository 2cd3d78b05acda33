import { binary } from "#binaries";
import { compile, Instance } from "./instance.js";

/** The whole core, on this thread. */
export const full = new Instance(() => compile(() => binary("full")));
