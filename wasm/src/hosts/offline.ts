// The page as one file, which holds the full module.
import { full } from "../full.js";
import type { CoreRequest, CoreResponse, Input } from "../instance.js";
import { inTurn, run } from "../site/threads.js";

export { prefetch } from "./direct.js";

export const respond = (request: CoreRequest, bytes: Input): Promise<CoreResponse> =>
  inTurn(request, () => run(full, request, bytes));
