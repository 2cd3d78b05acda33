// The page's end of service-worker.ts.
import { isStored } from "./link-needs.js";

/** Long enough for the rest of the page to load first. */
const STORE_AFTER_MS = 2000;

/** Resolved now, since a preset's page moves to the site's root at the first edit. */
const path = document.getElementById("app")?.dataset.serviceWorker;
const script = path && new URL(path, location.href);

let isAsked = false;

/** Has the site stored for the next visit. Only a page that names the worker does: an embed leaves storage alone. */
export function storeSite(): void {
  if (isAsked) return;
  isAsked = true;
  if (!script || window !== top || !navigator.serviceWorker) return;
  // A newer release may correct the numbers, so a page that nobody has touched gives way to it at once.
  if (isStored()) {
    navigator.serviceWorker.addEventListener("controllerchange", () => {
      if (!navigator.userActivation?.hasBeenActive) location.reload();
    });
  }
  setTimeout(() => navigator.serviceWorker.register(script).catch(() => {}), STORE_AFTER_MS);
}
