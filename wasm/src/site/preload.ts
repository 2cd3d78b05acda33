// Runs before the page is drawn, so that what its link needs downloads beside the page's script, not after it.
import assets from "#assets";
import { filesOfLink } from "./link-needs.js";

const { folder, link = "" } = (document.currentScript as HTMLElement).dataset;
const isLinked = location.hash.length > 1;

// A link must never show the numbers that the HTML was written with.
if (isLinked) document.documentElement.className = "linked";

for (const file of filesOfLink(isLinked ? location.hash : link, assets)) {
  const preload = { rel: "preload", as: "fetch", crossOrigin: "", href: `${folder}/${file}` };
  document.head.append(Object.assign(document.createElement("link"), preload));
}
