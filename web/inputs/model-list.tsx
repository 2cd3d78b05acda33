// A row for each model, and behind each row what is that model's own: name, config, weights and file.
import { Fragment, type JSX } from "preact";
import { useState } from "preact/hooks";
import { givenName, isOwn, type Models, named, nameOf, type OwnModel, presetOf, settingsOf } from "../state/models.js";
import { ownedBy } from "../state/ownership.js";
import type { Store } from "../state/store.js";
import { ConfigBox } from "./config-box.js";
import { Field, isOnOffer } from "./field.js";
import { ModelSearch } from "./model-search.js";

export function NameField({ store, slot }: { store: Store; slot: number }): JSX.Element {
  const model = store.models[slot] ?? "";
  return (
    <input
      aria-label="Its name"
      placeholder={presetOf(model) || "Name it (optional)"}
      value={givenName(model)}
      onInput={(event) => store.set({}, store.models.with(slot, named(model, event.currentTarget.value)))}
    />
  );
}

/** For the chart by release date. */
function ReleaseField({ store, slot, model }: { store: Store; slot: number; model: OwnModel }): JSX.Element {
  const change = (date: string): unknown =>
    store.set(
      {},
      store.models.with(slot, { ...model, config: { ...model.config, kvcalc_released: date || undefined } }),
    );
  return (
    <label class="field">
      Released
      <input
        placeholder="2025-04-29"
        value={String(model.config.kvcalc_released ?? "")}
        onInput={(event) => change(event.currentTarget.value)}
      />
    </label>
  );
}

interface Props {
  store: Store;
  /** Puts these in the place of the model at `slot`. */
  put(slot: number, incoming: Models): void;
  onLookUp(id: string, slot: number): void;
}

function OwnFacts({ store, slot, put }: Pick<Props, "store" | "put"> & { slot: number }): JSX.Element {
  const model = store.models[slot] ?? "";
  const names = ownedBy(store.catalog.settings, "model").filter((name) => isOnOffer(store, name, slot));
  return (
    <fieldset class="panel" aria-label={`Details of model ${slot + 1}`}>
      <div class="field">
        Name
        <NameField store={store} slot={slot} />
      </div>
      {isOwn(model) && (
        <ConfigBox
          store={store}
          label="Its config"
          slot={slot}
          onAnother={(config) => put(slot, [{ name: "", config }])}
        />
      )}
      {isOwn(model) && store.viewName === "model" && <ReleaseField store={store} slot={slot} model={model} />}
      {names.map((name) => (
        <Field key={name} store={store} name={name} slot={slot} explained />
      ))}
    </fieldset>
  );
}

export function ModelList({ store, put, onLookUp }: Props): JSX.Element {
  const { models } = store;
  const [open, setOpen] = useState<number>();
  const several = models.length > 1;
  return (
    <>
      {models.map((model, slot) => (
        <Fragment key={slot}>
          <div class="model">
            <ModelSearch
              label={several ? `Model ${slot + 1}` : "Model"}
              value={nameOf(model)}
              presets={store.catalog.presets}
              onPick={(id) => put(slot, [id])}
              onLookUp={(id) => onLookUp(id, slot)}
            />
            {(several || (givenName(model) && !isOwn(model))) && (
              <button
                type="button"
                class={settingsOf(model) ? "button remove set" : "button remove"}
                aria-label={`Name and weights of ${nameOf(model)}`}
                title="Name and weights"
                aria-expanded={open === slot}
                onClick={() => setOpen(open === slot ? undefined : slot)}
              >
                …
              </button>
            )}
            {several && (
              <button
                type="button"
                class="button remove"
                aria-label={`Remove ${nameOf(model)}`}
                onClick={() => {
                  setOpen(undefined);
                  put(slot, []);
                }}
              >
                ×
              </button>
            )}
          </div>
          {open === slot && <OwnFacts store={store} slot={slot} put={put} />}
        </Fragment>
      ))}
    </>
  );
}
