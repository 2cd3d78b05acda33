import assets from "#assets";
import type { ModuleName } from "../instance.js";
import { fetchAsset } from "../site/fetch-asset.js";

export const binary = async (name: ModuleName): Promise<BufferSource> =>
  (await fetchAsset(assets.modules[name] as string)).arrayBuffer();
