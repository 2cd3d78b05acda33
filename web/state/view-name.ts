const VIEW_NAMES = ["capacity", "model", "plan", "traffic"] as const;

export type ViewName = (typeof VIEW_NAMES)[number];

export const viewName = (setting = ""): ViewName => VIEW_NAMES.find((name) => name === setting) ?? "capacity";
