import type { JSX } from "preact";
import { useLayoutEffect, useReducer, useRef, useState } from "preact/hooks";
import type { Report } from "../../wasm/src/report.js";
import { Field } from "../inputs/field.js";
import { CopyButton } from "../report/copy-button.js";
import { isDrawable, PictureButtons } from "../share/picture-buttons.js";
import { listed } from "../state/listed.js";
import { Store } from "../state/store.js";
import type { ViewName } from "../state/view-name.js";
import { loadView } from "../views/views.js";
import { Embed, partsShown } from "./embed.js";
import { SNIPPETS } from "./snippets.js";

const HARDWARE = ["device", "memory", "engine", "tp", "kv-dtype", "weight-dtype"];
const OFFERED_CONTROLS: Record<ViewName, string[]> = {
  capacity: ["model", "context", "users", ...HARDWARE],
  model: ["model", "context", "kv-dtype"],
  plan: ["model", "context", "users", ...HARDWARE],
  traffic: ["model", ...HARDWARE],
};
const PARTS_AT_FIRST = 2;

interface TicksProps {
  legend: string;
  options: [id: string, label: string][];
  ticked: string[];
  onChange(ticked: string[]): void;
}

function Ticks({ legend, options, ticked, onChange }: TicksProps): JSX.Element {
  const toggled = (id: string): string[] =>
    options.map(([other]) => other).filter((other) => ticked.includes(other) !== (other === id));
  return (
    <fieldset class="field ticks">
      <legend>{legend}</legend>
      {options.map(([id, label]) => (
        <label key={id}>
          <input type="checkbox" checked={ticked.includes(id)} onChange={() => onChange(toggled(id))} />
          {label}
        </label>
      ))}
    </fieldset>
  );
}

function Pictures({ report, link, themed }: { report: Report; link: string; themed(): Element }): JSX.Element {
  return (
    <>
      {report.blocks.filter(isDrawable).map((block) => (
        <div key={block.id} class="model">
          <span class="field">Picture: {block.title}</span>
          <PictureButtons report={report} block={block} link={() => link} themed={themed} buttonClass="button" />
        </div>
      ))}
    </>
  );
}

/** The preview is a scenario of its own, opened from the page's link just as a reader's would be. */
function usePreview(store: Store): Store {
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const [preview] = useState(() => new Store(loadView, { embedded: true }));
  useLayoutEffect(() => {
    preview.onChange = () => redraw(undefined);
    preview.onLink = preview.onChange;
    preview.catalog = store.catalog;
    const parts = store.answer?.report.blocks.filter(({ type }) => type !== "actions").slice(0, PARTS_AT_FIRST);
    store
      .settled()
      .then(() => preview.open(store.link || "#v=1"))
      .then(() => preview.set({ show: `${parts?.map(({ id }) => id)}` }));
  }, []);
  return preview;
}

export function EmbedDialog({
  store,
  address,
  onClose,
}: {
  store: Store;
  address: string;
  onClose(): void;
}): JSX.Element {
  const preview = usePreview(store);
  const dialog = useRef<HTMLDialogElement>(null);
  const measured = useRef<HTMLDivElement>(null);
  const [height, setHeight] = useState(0);
  const [kind, setKind] = useState("element");
  const [typedSite, setTypedSite] = useState(address.startsWith("http") ? new URL(".", address).href : "");
  useLayoutEffect(() => dialog.current?.showModal(), []);
  useLayoutEffect(() => setHeight(measured.current?.offsetHeight ?? 0));

  const site = /^https?:\/\/[^\s#?]+$/.test(typedSite) ? typedSite.replace(/\/?(index\.html)?$/, "/") : "";
  const whole = preview.error ? undefined : preview.answer?.report;
  const report = whole && partsShown(whole, preview.settings.show);
  const snippet =
    (report &&
      site &&
      SNIPPETS[kind]?.write({ site, fragment: preview.link, pageFragment: preview.pageLink, report, height })) ||
    "";
  const labelOf = (name: string): string =>
    store.catalog.settings.find((setting) => setting.name === name)?.label ?? "Model";
  const isLocal = /^https?:\/\/(localhost|127\.)/.test(site);

  return (
    <dialog ref={dialog} class="dialog" aria-label="Embed this view" onClose={onClose}>
      <div class="title">
        <h2>Embed this view</h2>
        <button type="button" class="button" onClick={() => dialog.current?.close()}>
          Close
        </button>
      </div>
      <div class="halves">
        <div class="fields">
          <Ticks
            legend="Show"
            options={preview.answer?.report.blocks.map(({ id, title }) => [id, title]) ?? []}
            ticked={listed(preview.settings.show)}
            onChange={(ids) => preview.set({ show: ids.join(",") || "none" })}
          />
          <Ticks
            legend="Readers may change"
            options={OFFERED_CONTROLS[store.viewName].map((name) => [name, labelOf(name)])}
            ticked={listed(preview.settings.controls)}
            onChange={(names) => preview.set({ controls: names.join(",") })}
          />
          <Field store={preview} name="theme" />
          <label class="field">
            Where kvcalc is hosted
            <input
              value={typedSite}
              placeholder="https://…"
              aria-invalid={!site}
              onInput={(event) => setTypedSite(event.currentTarget.value.trim())}
            />
            {(!site || isLocal) && (
              <small>Readers need an address that they can reach: put dist/site on any static host.</small>
            )}
          </label>
          <label class="field">
            Form
            <select value={kind} onInput={(event) => setKind(event.currentTarget.value)}>
              {Object.entries(SNIPPETS).map(([id, { label }]) => (
                <option key={id} value={id}>
                  {label}
                </option>
              ))}
            </select>
          </label>
          <textarea
            class="filled"
            rows={5}
            readOnly
            aria-label="Snippet"
            value={snippet}
            onFocus={(event) => event.currentTarget.select()}
          />
          {snippet && <CopyButton label="Copy the snippet" text={snippet} primary />}
          {whole && (
            <Pictures
              report={whole}
              link={site + preview.pageLink}
              themed={() => measured.current?.firstElementChild as Element}
            />
          )}
        </div>
        <Embed store={preview} fullPage={address + preview.pageLink} />
      </div>
      <div ref={measured} class="measured">
        <Embed store={preview} fullPage="" />
      </div>
    </dialog>
  );
}
