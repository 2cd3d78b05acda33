import type { JSX } from "preact";
import { useReducer, useRef } from "preact/hooks";
import { readConfig } from "../../wasm/src/answers.js";
import type { Config } from "../../wasm/src/types.js";
import { seemsConfig } from "../paste/recognise.js";
import { isOwn } from "../state/models.js";
import type { Store } from "../state/store.js";

/** Corrected layers have a form of their own, in the Model view. */
const textOf = (config: Config): string => JSON.stringify({ ...config, kvcalc_layers: undefined }, null, 2);

interface Draft {
  text: string;
  /** The model's config when the text was typed. Once that changes elsewhere, the text is dropped. */
  over?: Config;
  /** Set from when most of the text was replaced until it has been read: it is then another model's. */
  isAnother: boolean;
}

interface Props {
  store: Store;
  label: string;
  /** The place of the model that the text stands for, if there is one yet. */
  slot?: number;
  onAnother(config: Config): void;
}

/** The one box for any paste. An edit of a config keeps the model's name, layers and weights; a paste over it brings another model. */
export function ConfigBox({ store, label, slot = -1, onAnother }: Props): JSX.Element {
  const model = store.models[slot];
  const config = isOwn(model) ? model.config : undefined;
  const draft = useRef<Draft>(undefined);
  const replacing = useRef(false);
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  if (draft.current?.over !== config) draft.current = undefined;
  const text = draft.current?.text ?? (config ? textOf(config) : "");

  function take(read: Config, typed: Draft): void {
    const old = store.models[slot];
    if (isOwn(old) && !typed.isAnother && read.model_type === old.config.model_type) {
      const { kvcalc_layers } = old.config;
      typed.over = kvcalc_layers ? { kvcalc_layers, ...read } : read;
      store.step({}, store.models.with(slot, { ...old, config: typed.over }), `config ${slot}`);
    } else {
      Object.assign(typed, { over: read, isAnother: false });
      onAnother(read);
    }
  }

  /** Anything but a config moves to its own place, unless it is being typed here. */
  async function takeOther(typed: Draft, isTyping: boolean): Promise<boolean> {
    const isEditOfConfig = config && !typed.isAnother;
    if (isEditOfConfig || seemsConfig(typed.text)) return false;
    if (!(await (await import("../paste/paste.js")).takeText(store, typed.text, isTyping ? "box" : ""))) return false;
    if (draft.current === typed && !isTyping) draft.current = undefined;
    store.refuseInput();
    return true;
  }

  async function read(text: string, isTyping: boolean): Promise<void> {
    const typed = { text, over: config, isAnother: replacing.current || !text.trim() || !!draft.current?.isAnother };
    draft.current = typed;
    redraw(undefined);
    if (!text.trim()) return store.refuseInput();
    try {
      if (await takeOther(typed, isTyping)) return;
      const found = await readConfig(text);
      if (draft.current === typed) take(found, typed);
    } catch (error) {
      if (draft.current === typed) store.refuseInput(error);
    }
  }

  const problem = draft.current && store.inputError;
  return (
    <>
      <textarea
        class={text ? "config filled" : "config"}
        rows={text ? 5 : 1}
        aria-label={label}
        aria-invalid={!!problem}
        placeholder="Paste a config, command, file or log"
        spellcheck={false}
        value={text}
        onBeforeInput={({ currentTarget: box }) => {
          replacing.current = box.selectionEnd - box.selectionStart >= box.value.length / 2;
        }}
        onInput={({ currentTarget: { value } }) => store.track(read(value, Math.abs(value.length - text.length) === 1))}
      />
      {problem && (
        <small class="error">
          {problem.message}{" "}
          <button
            type="button"
            class="link"
            onClick={() => {
              draft.current = undefined;
              store.refuseInput();
            }}
          >
            Discard this text
          </button>
        </small>
      )}
      {!!config?.kvcalc_layers && (
        <small>The layers that you corrected in the Model view count in place of these.</small>
      )}
    </>
  );
}
