import { render } from "preact";
import { prefetch } from "../../wasm/src/core.js";
import { Store } from "../state/store.js";
import { colourScheme } from "../state/theme.js";
import { loadView } from "../views/views.js";
import { App } from "./app.js";
import { followAddress, showLink } from "./history.js";

const root = document.getElementById("app") as HTMLElement;
// A preset's page lies in a folder of its own, and stands for a link.
const { root: wayToSite = "", link: ownLink = "" } = root.dataset;
const address = new URL(wayToSite, location.href).href.replace(/#.*/s, "");
const store = new Store(loadView);
let drawn = false;

store.onChange = () => {
  if (!drawn) root.replaceChildren();
  drawn = true;
  root.hidden = false;
  document.documentElement.classList.remove("linked");
  document.documentElement.style.colorScheme = colourScheme(store.settings.theme);
  render(<App store={store} address={address} />, root);
};
// The address stays as it came until the first edit, so that a preset's page can be passed on as such.
store.onLink = (link, isStep) => (store.isEdited || location.hash) && showLink(address, link, isStep);
const ownTitle = document.title;
store.onPending = (isPending) => {
  root.setAttribute("aria-busy", String(isPending));
  if (isPending) return;
  document.title = location.hash ? (!store.error && store.answer?.report.headline) || "kvcalc" : ownTitle;
};

// A host's own Content-Security-Policy may have blocked the inline style, and the script that hides the example.
if (!document.styleSheets.length) {
  document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href: root.dataset.styles }));
}
root.hidden = location.hash.length > 1 && location.hash !== root.dataset.shows;

followAddress((fragment) => store.open(fragment || ownLink));
for (const sign of ["pointerdown", "focusin"]) addEventListener(sign, prefetch, { once: true });
