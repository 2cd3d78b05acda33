// Answers as HTML, drawn at build time by the page's own components and module.
import { renderToString } from "preact-render-to-string";
import { inspect } from "../../wasm/src/answers.js";
import { ask } from "../../wasm/src/core.js";
import { Brand } from "../report/brand.js";
import { Store } from "../state/store.js";
import { loadView } from "../views/views.js";
import { App } from "./app.js";

export { catalog } from "../../wasm/src/answers.js";
export { guidePage } from "../guide/guide.js";

export interface Drawn {
  html: string;
  link: string;
  headline: string;
}

/** An empty fragment gives the worked example. */
export async function drawScreen(fragment: string): Promise<Drawn> {
  const store = new Store(loadView);
  await store.open(fragment);
  if (store.error) throw store.error;
  // The long lists of choices are of no use until the page runs.
  store.catalog = { ...store.catalog, devices: [] };
  const html = renderToString(<App store={store} address="" />).replace(/<optgroup.*?<\/optgroup>/gs, "");
  return { html, link: store.link, headline: store.answer?.report.headline ?? "" };
}

/** The scenario that a preset's page opens on, and what the Model view says of it. */
export async function describePreset(id: string): Promise<{ link: string; sentence: string }> {
  const { kvcalc_draft_for: target } = await ask<{ kvcalc_draft_for?: string }>("preset", { id });
  if (!target) return { link: `#v=1&model=${id}`, sentence: (await inspect({ models: [id] })).report.headline };
  // A draft head cannot be served alone.
  return {
    link: `#v=1&model=${target}&model.draft-model=${id}&engine=vllm&device=h200-sxm`,
    sentence: `A draft head for speculative decoding with ${target}.`,
  };
}

export interface Listed {
  id: string;
  path: string;
  sentence: string;
}

export function drawIndex(title: string, presets: Listed[]): string {
  const ownerOf = ({ id }: Listed): string => id.slice(0, id.indexOf("/"));
  const sorted = presets.toSorted((left, right) => left.id.localeCompare(right.id, "en", { numeric: true }));
  const owners = [...new Set(sorted.map(ownerOf))];
  return renderToString(
    <main class="guide">
      <a class="home" href="../">
        <Brand />
      </a>
      <h1>{title}</h1>
      <p>
        Each page shows how many requests of that model fit on a GPU, and lets you change the hardware and the engine.
        For any other model, paste its config.json into <a href="../">the calculator</a>.
      </p>
      <nav aria-label="Publishers">
        {owners.map((owner, place) => [place > 0 && " · ", <a href={`#${owner}`}>{owner}</a>])}
      </nav>
      {owners.map((owner) => (
        <section key={owner}>
          <h2 id={owner}>{owner}</h2>
          <ul>
            {sorted
              .filter((preset) => ownerOf(preset) === owner)
              .map(({ id, path, sentence }) => (
                <li key={id}>
                  <a href={path}>{id.slice(owner.length + 1)}</a>
                  <br />
                  <small>{sentence}</small>
                </li>
              ))}
          </ul>
        </section>
      ))}
    </main>,
  );
}
