// The library and the command: the full module answers everything, on the caller's thread.
import { full } from "../full.js";
import type { CoreRequest, CoreResponse, Input } from "../instance.js";

export const respond = async (request: CoreRequest, bytes: Input): Promise<CoreResponse> =>
  JSON.parse(await full.call("respond", JSON.stringify(request), bytes));

export const prefetch = (): void => void full.module().catch(() => {});
