// Lets the user correct what was read. The table travels in the model's config, as kvcalc_layers.
import type { JSX } from "preact";
import { ask } from "../../wasm/src/core.js";
import type { CachePart, Config, InspectData, LayerRow } from "../../wasm/src/types.js";
import { givenName, isOwn, presetOf, settingsOf } from "../state/models.js";
import type { Store } from "../state/store.js";
import { typedNumber } from "./shape-form.js";

const HOLDS: Record<CachePart["holds"], { label: string; fields: Partial<Record<keyof CachePart, string>> }> = {
  kv: {
    label: "Keys and values",
    fields: { heads: "KV heads", key_width: "Key size", value_width: "Value size", window: "Window" },
  },
  latent: { label: "A latent", fields: { key_width: "Width", window: "Window", stride: "Tokens an entry" } },
  indexer: { label: "Indexer keys", fields: { key_width: "Width", stride: "Tokens an entry" } },
  state: { label: "A recurrent state", fields: { heads: "Heads", key_width: "Elements a head", bits: "Bits" } },
  convolution: { label: "A convolution", fields: { heads: "Channels", key_width: "Kernel − 1", bits: "Bits" } },
};

const newPart = (holds: CachePart["holds"]): CachePart =>
  holds === "kv" ? { holds, heads: 8, key_width: 128, value_width: 128 } : { holds, heads: 1, key_width: 128 };

function NumberField({
  label,
  value,
  onChange,
}: {
  label: string;
  value: unknown;
  onChange(value: unknown): void;
}): JSX.Element {
  return (
    <label class="field">
      {label}
      <input
        value={String(value ?? "")}
        onInput={({ currentTarget: { value } }) => onChange(value ? typedNumber(value) : undefined)}
      />
    </label>
  );
}

function PartFields({
  part,
  onChange,
}: {
  part: CachePart | undefined;
  onChange(...parts: CachePart[]): void;
}): JSX.Element {
  return (
    <>
      <label class="field whole">
        {part ? "Holds" : "Also holds"}
        <select
          value={part?.holds ?? ""}
          onInput={({ currentTarget: { value } }) =>
            value ? onChange(newPart(value as CachePart["holds"])) : onChange()
          }
        >
          <option value="">Nothing</option>
          {Object.entries(HOLDS).map(([holds, { label }]) => (
            <option key={holds} value={holds}>
              {label}
            </option>
          ))}
        </select>
      </label>
      {part &&
        Object.entries(HOLDS[part.holds]?.fields ?? {}).map(([key, label]) => (
          <NumberField
            key={key}
            label={label}
            value={part[key as keyof CachePart]}
            onChange={(value) => onChange({ ...part, [key]: value })}
          />
        ))}
    </>
  );
}

function KindFields({ row, onChange }: { row: LayerRow; onChange(row: LayerRow): void }): JSX.Element {
  const parts = Array.isArray(row.parts) ? row.parts : [];
  return (
    <fieldset class="panel pairs">
      <legend>{row.name}</legend>
      <NumberField label="Layers" value={row.layers} onChange={(layers) => onChange({ ...row, layers } as LayerRow)} />
      <NumberField
        label="Query heads"
        value={row.query_heads}
        onChange={(heads) => onChange({ ...row, query_heads: heads } as LayerRow)}
      />
      {[...parts, undefined].map((part, index) => (
        <PartFields
          key={index}
          part={part}
          onChange={(...changed) => onChange({ ...row, parts: parts.toSpliced(index, 1, ...changed) })}
        />
      ))}
    </fieldset>
  );
}

export function LayerTable({ store, slot }: { store: Store; slot: number }): JSX.Element {
  const model = store.models[slot] ?? "";
  const data = store.answer?.data as Partial<InspectData> | undefined;
  const typed = isOwn(model) ? model.config.kvcalc_layers : undefined;
  const rows: LayerRow[] = Array.isArray(typed)
    ? typed.filter(Boolean)
    : ((data?.models?.[slot] ?? data)?.layers ?? []);

  async function change(table: LayerRow[] | undefined): Promise<void> {
    const { name, config } = isOwn(model)
      ? model
      : {
          name: givenName(model) || `${presetOf(model)} (edited)`,
          config: await ask<Config>("preset", { id: presetOf(model) }),
        };
    const corrected = { name, config: { ...config, kvcalc_layers: table }, settings: settingsOf(model) };
    await store.step({}, store.models.with(slot, corrected), `layers ${slot}`);
  }

  const added: LayerRow = {
    layers: 1,
    name: "your layers",
    query_heads: rows[0]?.query_heads ?? 0,
    parts: [newPart("kv")],
  };
  return (
    <>
      {rows.map((row, index) => (
        <KindFields key={index} row={row} onChange={(changed) => change(rows.with(index, changed))} />
      ))}
      <div class="links">
        <button type="button" onClick={() => change([...rows, added])}>
          Add a kind of layer
        </button>
        <button type="button" onClick={() => change(typed ? undefined : rows)}>
          {typed ? "Back to what was read" : "These are right"}
        </button>
      </div>
    </>
  );
}
