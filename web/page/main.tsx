import { render } from "preact";
import { Store } from "../state/store.js";
import { colourScheme } from "../state/theme.js";
import { loadView } from "../views/views.js";
import { App } from "./app.js";
import { followAddress, showLink } from "./history.js";

const root = document.getElementById("app") as HTMLElement;
const address = location.href.replace(/#.*/s, "");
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
store.onLink = showLink;
store.onPending = (isPending) => root.setAttribute("aria-busy", String(isPending));

// A host's own Content-Security-Policy may have blocked the inline style, and the script that hides the example.
if (!document.styleSheets.length) {
  document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href: root.dataset.styles }));
}
root.hidden = location.hash.length > 1;

followAddress(store.open);
