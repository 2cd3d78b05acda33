// The page inside an article's iframe. It leaves history, focus and storage alone.
import { render } from "preact";
import { Store } from "../state/store.js";
import { colourScheme } from "../state/theme.js";
import { loadView } from "../views/views.js";
import { Embed } from "./embed.js";

const root = document.getElementById("app") as HTMLElement;
const store = new Store(loadView, { embedded: true });
const BORDERS = 2;

// A height is no secret, and the article's origin is not known here.
function offerHeight(): void {
  const height = Math.ceil((root.firstElementChild as Element).getBoundingClientRect().height) + BORDERS;
  parent.postMessage({ kvcalc: "height", height, failed: !store.answer }, "*");
}

// An embed has no example to fall back on: without a fragment it is a link that was cut off.
const open = (): Promise<void> => store.open(location.hash.length > 1 ? location.hash : "#v=1");

let drawn = false;
store.onChange = () => {
  if (!drawn) root.replaceChildren();
  document.documentElement.style.colorScheme = colourScheme(store.settings.theme);
  render(<Embed store={store} fullPage={`./${store.pageLink || location.hash}`} onReset={open} />, root);
  if (!drawn) new ResizeObserver(offerHeight).observe(root.firstElementChild as Element);
  // Browsers do not run observers in a frame that is out of view.
  offerHeight();
  drawn = true;
};
store.onLink = () => drawn && store.changed();

addEventListener("hashchange", open);
open();
