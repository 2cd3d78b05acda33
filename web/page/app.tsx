import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { HardwareInputs } from "../inputs/hardware-inputs.js";
import { lazy } from "../inputs/lazy.js";
import { ModelInputs } from "../inputs/model-inputs.js";
import { KeptForOtherViews, MoreSettings } from "../inputs/more-settings.js";
import { Brand } from "../report/brand.js";
import { CopyButton } from "../report/copy-button.js";
import { Result } from "../report/result.js";
import { downloadCsv } from "../share/download.js";
import { EXAMPLE, onlyLooks, type Store } from "../state/store.js";
import { loadedViews, VIEWS } from "../views/views.js";
import { Drawer } from "./drawer.js";

const EmbedDialog = lazy(async () => (await import("../embed/dialog.js")).EmbedDialog);

interface Props {
  store: Store;
  /** The calculator's, without a fragment. Empty in the HTML that is written at build time, where nothing works yet. */
  address: string;
}

function Header({ store }: { store: Store }): JSX.Element {
  const binary = store.settings.units === "gib";
  // Plan alone has an answer without a model.
  const show = (name: string): unknown =>
    store.step(
      { view: name === "capacity" ? "" : name },
      store.models.length || name === "plan" ? store.models : EXAMPLE.models,
    );
  return (
    <header>
      <h1>
        <Brand />
      </h1>
      <nav aria-label="Views">
        {Object.entries(VIEWS).map(([name, { label }]) => (
          <button
            key={name}
            type="button"
            aria-current={name === store.viewName}
            disabled={store.unopened}
            onClick={() => show(name)}
          >
            {label}
          </button>
        ))}
      </nav>
      <fieldset class="units" disabled={store.unopened} aria-label="Units">
        <button type="button" aria-pressed={!binary} onClick={() => store.set({ units: "" })}>
          GB
        </button>
        <button type="button" aria-pressed={binary} onClick={() => store.set({ units: "gib" })}>
          GiB
        </button>
      </fieldset>
    </header>
  );
}

function Share({ store, address }: Props): JSX.Element {
  const [embedding, setEmbedding] = useState(false);
  const stale = !!(store.error ?? store.inputError) || !store.answer;
  async function currentLink(): Promise<string> {
    await store.settled();
    if (!store.link) store.tell("This scenario is too large for a link. Download its CSV instead.");
    return store.link ? address + store.link : Promise.reject(new RangeError());
  }
  return (
    <fieldset class="share" disabled={stale} aria-label="Share">
      <CopyButton label="Copy link" text={currentLink} primary />
      <button type="button" class="button" onClick={() => downloadCsv(store)}>
        Download CSV
      </button>
      <button type="button" class="button" onClick={() => setEmbedding(true)}>
        Embed
      </button>
      {embedding && <EmbedDialog store={store} address={address} onClose={() => setEmbedding(false)} />}
    </fieldset>
  );
}

/** A way out of the error. */
function WayOut({ store }: { store: Store }): JSX.Element | null {
  const { code, subject = "" } = store.error ?? {};
  const button = (label: string, onClick: () => unknown): JSX.Element => (
    <button type="button" class="button" onClick={onClick}>
      {label}
    </button>
  );
  if (store.inputError) return button("Discard that text", store.discardInput);
  if (code === "unavailable") return button("Reload", () => location.reload());
  if (store.unopened) return button("Start from the example", () => store.step(EXAMPLE.settings, EXAMPLE.models));
  const slot = store.models.findIndex((_, place) => store.value(subject, place));
  if (code !== "bad_setting" || (slot < 0 && !store.settings[subject])) return null;
  return button(`Reset ${subject}`, () => store.set({ [subject]: "" }, store.models, slot));
}

function Footer({ address }: { address: string }): JSX.Element {
  const onSite = (path: string): string => (address ? new URL(path, address).href : path);
  return (
    <footer>
      Your configs and traces stay in this browser.
      {!address.startsWith("file:") && (
        <>
          <a href={onSite("guide.html")}>How the KV cache works</a>
          <a href={onSite("models/")}>All models</a>
          <a href={onSite("kvcalc.html")} download>
            Offline copy
          </a>
        </>
      )}
    </footer>
  );
}

export function App({ store, address }: Props): JSX.Element {
  const { Inputs, FirstInputs, Chart, BlockTools } = loadedViews[store.viewName] ?? {};
  return (
    <fieldset class="app" disabled={!address} role="none">
      <Header store={store} />
      <main>
        <div class="side">
          <section class="inputs first" aria-label="Model and hardware">
            <ModelInputs key={store.draftsKey} store={store} />
            {store.viewName !== "model" && <HardwareInputs store={store} />}
            {FirstInputs && <FirstInputs key={`view ${store.draftsKey}`} store={store} />}
          </section>
          <Drawer store={store}>
            {Inputs && <Inputs key={store.draftsKey} store={store} />}
            <MoreSettings store={store} />
          </Drawer>
          <KeptForOtherViews store={store} />
        </div>
        <section class="result" aria-label="Answer">
          <Result
            store={store}
            report={store.answer?.report}
            Chart={Chart}
            toolsFor={BlockTools && ((block) => <BlockTools store={store} block={block} address={address} />)}
            scrollsAfter={(changes) => !onlyLooks(changes)}
            wayOut={<WayOut store={store} />}
          />
          <Share store={store} address={address} />
        </section>
      </main>
      <Footer address={address} />
    </fieldset>
  );
}
