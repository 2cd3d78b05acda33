// A launch line becomes ordinary settings, so that each shows in its own field and can be changed there.
import { ask } from "../../wasm/src/core.js";
import type { LinkState } from "../../wasm/src/link.js";
import type { Changes } from "../../wasm/src/report.js";

/** It has no model and no settings if the server chosen cannot be read. */
interface Launch {
  servers: string[];
  server: string;
  model?: string;
  settings?: Changes;
}

export const readLaunch = (text: string, beside: LinkState): Promise<Launch> => ask("read_launch", beside, text);

export async function absorbCommand({ models, settings: { command = "", ...own } }: LinkState): Promise<LinkState> {
  const { servers, server, model, settings } = await readLaunch(command, { models, settings: own });
  return {
    models: models.length || !model ? models : [model],
    settings: { ...settings, ...own, source: command, ...(servers.length > 1 && { server }) },
  };
}
