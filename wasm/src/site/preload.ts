// Runs before the page is drawn, so that what its link needs downloads beside the page's script, not after it.
import assets from "#assets";
import { barePreset, filesOfLink, isStored, presetFileNumber, screenFile } from "./link-needs.js";

const { folder, link } = (document.currentScript as HTMLElement).dataset;
const isLinked = location.hash.length > 1;

// A link must never show the numbers that the HTML was written with.
if (isLinked) document.documentElement.className = "linked";

/** A link that names a preset and nothing else was answered at build time. That screen stands until the page runs. */
async function showWrittenScreen(fragment: string, id: string): Promise<void> {
  const parsed = new Promise((resolve) => document.addEventListener("readystatechange", resolve));
  const screens = await (await fetch(screenFile(presetFileNumber(id)))).json();
  await parsed;
  const root = document.getElementById("app") as HTMLElement;
  const isAwaited = document.documentElement.className === "linked" && location.hash === fragment;
  if (!isAwaited || !Object.hasOwn(screens, id)) return;
  Object.assign(root, { innerHTML: screens[id], hidden: false }).dataset.shows = fragment;
  document.documentElement.className = "";
}

// An embed has no link of its own, and a preset's page lies in another folder.
const preset = link && folder === "assets" && !isStored() && barePreset(location.hash);
if (preset) showWrittenScreen(location.hash, preset).catch(() => {});

for (const file of filesOfLink(isLinked ? location.hash : (link ?? ""), assets)) {
  const preload = { rel: "preload", as: "fetch", crossOrigin: "", href: `${folder}/${file}` };
  document.head.append(Object.assign(document.createElement("link"), preload));
}
