/** @deprecated Import it from web/views/view.ts. */
export type { View } from "../views/view.js";
