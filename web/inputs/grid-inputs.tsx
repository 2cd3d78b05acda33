// The grid's columns and rows.
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { GridData } from "../../wasm/src/types.js";
import { listed } from "../state/listed.js";
import type { Store } from "../state/store.js";
import { ComparedDevices, comparedSummary } from "./compared-devices.js";
import { openOnKey } from "./device-picker.js";
import { Field, Row } from "./field.js";
import { Fold } from "./fold.js";

export const DEFAULT_CONTEXTS = "4k, 8k, 32k, 128k";

const WHOLE: Record<string, string> = { shipped: "As shipped", "no-gqa": "No GQA", "tp:1/dp:8": "DP attention on 8" };

/** How a variant that changes each setting is named, and values to offer where the setting lists none. */
const KINDS: Record<string, [label: string, values?: string]> = {
  "kv-dtype": ["% cache"],
  "weight-dtype": ["% weights"],
  "kv-heads": ["KV heads: %", "1 2 4 8 16"],
  window: ["% window", "1k 4k 8k 32k"],
  evict: ["%", "streaming:4+2044 h2o:20% scissorhands:25%"],
  tp: ["TP %", "2 4 8"],
};

function variantName(id: string): string {
  const [, name = "", value = ""] = /^([^:]*):([^/]*)$/.exec(id) ?? [];
  return Object.hasOwn(KINDS, name)
    ? (KINDS[name]?.[0].replace("%", () => value) ?? id)
    : Object.hasOwn(WHOLE, id)
      ? `${WHOLE[id]}`
      : id;
}

const option = (id: string): JSX.Element => (
  <option key={id} value={id}>
    {variantName(id)}
  </option>
);

function Variants({ store }: { store: Store }): JSX.Element {
  const [typing, setTyping] = useState(false);
  const answered = (store.answer?.data as Partial<GridData> | undefined)?.variants ?? [];
  const ids = [...new Set(store.settings.variants ? listed(store.settings.variants) : answered)];
  const change = (next: string[]): unknown => store.set({ variants: next.join(",") });
  const { settings } = store.catalog;
  const offered = useMemo(
    () =>
      settings
        .filter(({ name }) => name in KINDS)
        .map(({ name, label, choices }) => (
          <optgroup key={name} label={label}>
            {(KINDS[name]?.[1]?.split(" ") ?? choices).map((value) => option(`${name}:${value}`))}
          </optgroup>
        )),
    [settings],
  );
  if (typing || store.error?.subject === "variants")
    return <Field store={store} name="variants" prefilled={ids.join(",")} explained />;

  const add = ({ currentTarget: select }: { currentTarget: HTMLSelectElement }): void => {
    if (select.value === "other") setTyping(true);
    else change([...ids, select.value]);
    select.value = "";
  };
  return (
    <fieldset class="field chips">
      <legend>Variants</legend>
      {ids.map((id) => (
        <button
          key={id}
          type="button"
          class="chip"
          disabled={ids.length === 1}
          aria-label={`Remove ${variantName(id)}`}
          onClick={() => change(ids.filter((other) => other !== id))}
        >
          {variantName(id)}
        </button>
      ))}
      <select aria-label="Add a variant" onChange={add} onKeyDown={openOnKey}>
        <option value="">Add…</option>
        {Object.keys(WHOLE).map(option)}
        {offered}
        <option value="other">Type another…</option>
      </select>
    </fieldset>
  );
}

export const GridColumns = ({ store }: { store: Store }): JSX.Element => (
  <Row>
    <Field store={store} name="context" prefilled={DEFAULT_CONTEXTS} />
    <Field store={store} name="users" />
    <Field store={store} name="tp" />
  </Row>
);

export function GridRows({ store }: { store: Store }): JSX.Element {
  return (
    <>
      <Variants store={store} />
      <div>
        <Fold title="Compare devices" summary={comparedSummary(store)}>
          <ComparedDevices store={store} />
        </Fold>
      </div>
    </>
  );
}
