import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Config } from "../../wasm/src/types.js";

const FIELDS: [key: string, label: string, example: string][] = [
  ["num_hidden_layers", "Layers", "32"],
  ["hidden_size", "Hidden size", "4096"],
  ["num_attention_heads", "Query heads", "32"],
  ["num_key_value_heads", "KV heads", "8"],
  ["head_dim", "Head size", "128"],
  ["intermediate_size", "MLP width", "14336"],
  ["vocab_size", "Vocabulary", "128256"],
  ["sliding_window", "Window, if any", ""],
];

/** What is no plain number goes to the core as typed, to be refused by name. */
export const typedNumber = (text: string): number | string => (/^\s*\d+\s*$/.test(text) ? Number(text) : text);

type Shape = Record<string, string>;

function configOf(shape: Shape): Config {
  const given = Object.entries(shape).filter(([key, text]) => text || key !== "sliding_window");
  return {
    model_type: shape.sliding_window ? "mistral" : "llama",
    ...Object.fromEntries(given.map(([key, text]) => [key, typedNumber(text)])),
  };
}

interface Props {
  /** Opening the form changes nothing: its shape becomes a model when it is edited or accepted. */
  isInUse: boolean;
  onChange(config: Config): void;
}

/** Writes the config of a Llama-like model. Other kinds of layer are set in the Model view. */
export function ShapeForm({ isInUse, onChange }: Props): JSX.Element {
  const [shape, setShape] = useState<Shape>(Object.fromEntries(FIELDS.map(([key, , example]) => [key, example])));
  function change(next: Shape): void {
    setShape(next);
    onChange(configOf(next));
  }
  return (
    <div class="panel pairs">
      {FIELDS.map(([key, label]) => (
        <label key={key} class="field">
          {label}
          <input
            inputMode="numeric"
            value={shape[key]}
            onInput={(event) => change({ ...shape, [key]: event.currentTarget.value })}
          />
        </label>
      ))}
      {!isInUse && (
        <button type="button" class="button whole" onClick={() => change(shape)}>
          Use this shape
        </button>
      )}
    </div>
  );
}
