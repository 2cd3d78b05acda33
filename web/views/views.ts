import type { Answerer } from "../state/store.js";
import type { ViewName } from "../state/view-name.js";
import { view as capacity } from "./capacity.js";
import type { View } from "./view.js";

/** All but the first load when they are opened. */
export const VIEWS: Record<ViewName, { label: string; load(): Promise<{ view: View }> }> = {
  capacity: { label: "Capacity", load: async () => ({ view: capacity }) },
  model: { label: "Model", load: () => import("./model.js") },
  plan: { label: "Plan", load: () => import("./plan.js") },
  traffic: { label: "Traffic", load: () => import("./traffic.js") },
};

export const loadedViews: Partial<Record<ViewName, View>> = { capacity };

export async function loadView(name: ViewName): Promise<Answerer> {
  loadedViews[name] ??= (await VIEWS[name].load()).view;
  return loadedViews[name];
}
