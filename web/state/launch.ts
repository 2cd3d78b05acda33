// A launch line becomes ordinary settings, so that each shows in its own field and can be changed there.
import { readLaunch } from "../../wasm/src/deployments.js";
import type { LinkState } from "../../wasm/src/link.js";

export async function absorbCommand({ models, settings: { command = "", ...own } }: LinkState): Promise<LinkState> {
  const { servers, server, model, settings } = await readLaunch(command, { models, settings: own });
  return {
    models: models.length || !model ? models : [model],
    settings: { ...settings, ...own, source: command, ...(servers.length > 1 && { server }) },
  };
}
