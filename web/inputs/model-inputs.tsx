// The models being compared, and every way to bring one in.
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Config } from "../../wasm/src/types.js";
import { overflowsField } from "../paste/recognise.js";
import { distinctFrom, isOwn, type Models, namedIfSeveral, nameOf, presetOf } from "../state/models.js";
import { asRefusal, type Store } from "../state/store.js";
import { ConfigBox } from "./config-box.js";
import { Fold } from "./fold.js";
import { lazy } from "./lazy.js";
import { ModelList, NameField } from "./model-list.js";
import { ModelSearch } from "./model-search.js";

const ShapeForm = lazy(async () => (await import("./shape-form.js")).ShapeForm);
const HubLookUp = lazy(async () => (await import("./hub-look-up.js")).HubLookUp);

/** A longer list in a link starts folded, so that the answer stays near. */
const MOST_UNFOLDED = 5;

/** Cleared with the models, as they would narrow the list of those that can run. */
const OF_THE_LAST_MODEL = { "weight-dtype": "", cell: "", log: "", source: "", server: "" };

type Dropped = (File | FileSystemEntry)[];

/** Files may be dropped anywhere on the page. */
function useDrops(onDrop: (dropped: Dropped) => void): void {
  useLayoutEffect(() => {
    const hasFiles = (event: DragEvent): boolean => !!event.dataTransfer?.types.includes("Files");
    document.ondragover = (event) => (hasFiles(event) && event.preventDefault()) || undefined;
    document.ondrop = (event) => {
      if (!hasFiles(event) || event.defaultPrevented) return;
      event.preventDefault();
      onDrop(
        [...(event.dataTransfer?.items ?? [])].flatMap((item) => item.webkitGetAsEntry() ?? item.getAsFile() ?? []),
      );
    };
  });
}

/** Text may be pasted anywhere too, unless it is meant for the field that has the focus. */
function usePastes(onPaste: (pasted: Dropped) => void): void {
  useLayoutEffect(() => {
    document.onpaste = (event) => {
      const text = event.clipboardData?.getData("text") ?? "";
      const files = [...(event.clipboardData?.files ?? [])];
      const { target } = event;
      const isForField =
        target instanceof HTMLTextAreaElement ||
        (target instanceof HTMLInputElement && (!overflowsField(text) || "takesLines" in target.dataset));
      if (isForField || (!text.trim() && !files.length)) return;
      event.preventDefault();
      onPaste(files.length ? files : [new File([text], "config.json")]);
    };
  });
}

export function ModelInputs({ store }: { store: Store }): JSX.Element {
  const { models } = store;
  const [isFolded] = useState(models.length > MOST_UNFOLDED);
  const [adding, setAdding] = useState(false);
  const [shaping, setShaping] = useState(false);
  // A look-up is for the models as they stood, and is called off when they change.
  const [lookUp, setLookUp] = useState<{ id: string; slot: number; among: Models }>();
  // The place of the model that was last pasted or typed.
  const [typedSlot, setTypedSlot] = useState<number>();
  const picker = useRef<HTMLInputElement>(null);

  const shownSlot = typedSlot ?? (models.length === 1 && !adding ? 0 : -1);
  const boxSlot = isOwn(models[shownSlot]) ? shownSlot : undefined;

  /** A lone preset is only an example to replace; anything else is the user's, and is kept. */
  const freeSlot = (): number =>
    !adding && store.models.length === 1 && !isOwn(store.models[0]) ? 0 : store.models.length;

  function put(slot: number, incoming: Models, source = ""): void {
    const others = store.models.toSpliced(slot, 1);
    setAdding(false);
    setTypedSlot(undefined);
    if (!source) setShaping(false);
    store.step({}, namedIfSeveral(store.models.toSpliced(slot, 1, ...distinctFrom(others, incoming))), source);
  }

  function putTyped(slot: number, config: Config, source = ""): void {
    put(slot, [{ name: "", config }], source);
    setTypedSlot(slot);
  }

  function putShape(config: Config): void {
    const shaped = store.models[typedSlot ?? -1];
    if (typedSlot === undefined || !isOwn(shaped)) putTyped(freeSlot(), config, "shape");
    else
      store.step(
        {},
        store.models.with(typedSlot, { ...shaped, config: { ...config, kvcalc_layers: shaped.config.kvcalc_layers } }),
        "shape",
      );
  }

  async function readDropped(dropped: Dropped): Promise<void> {
    if (!dropped.length) return;
    try {
      const found = await (await import("./dropped-files.js")).takeDropped(store, dropped);
      if (found.length) put(freeSlot(), found);
    } catch (error) {
      store.tell(`Nothing was changed. ${asRefusal(error).message}`);
    }
  }
  useDrops((dropped) => store.track(readDropped(dropped)));
  usePastes((pasted) => store.track(readDropped(pasted)));

  const unknownId = store.error?.code === "unknown_model" ? store.error.subject : "";
  const unknownSlot = unknownId ? models.map(presetOf).indexOf(unknownId) : -1;
  const asked = lookUp?.among === models ? lookUp : undefined;
  const offered = asked ?? (unknownSlot >= 0 ? { id: unknownId, slot: unknownSlot } : undefined);
  const onLookUp = (id: string, slot: number): void => setLookUp({ id, slot, among: models });
  const list = <ModelList store={store} put={put} onLookUp={onLookUp} />;
  return (
    <fieldset class="field models">
      <legend>{models.length > 1 ? "Models" : "Model"}</legend>
      {isFolded ? (
        <Fold title={`${models.length} to compare`} summary={models.map(nameOf).join(", ")}>
          {list}
        </Fold>
      ) : (
        list
      )}
      {(adding || models.length !== 1) && (
        <ModelSearch
          label={models.length ? "Add a model" : "Model"}
          value=""
          placeholder={models.length ? "Add a model by name or Hub id" : "Any model, or search for one"}
          takesFocus={adding}
          presets={store.catalog.presets}
          onPick={(id) => put(models.length, [id])}
          onLookUp={(id) => onLookUp(id, models.length)}
        />
      )}
      {offered && (
        <HubLookUp key={offered.id} id={offered.id} asked={!!asked} onFound={(model) => put(offered.slot, [model])} />
      )}
      <ConfigBox
        store={store}
        label="Paste a config.json, a launch command, a deployment file, a log or a trace"
        slot={boxSlot}
        onAnother={(config) => putTyped(boxSlot ?? freeSlot(), config)}
      />
      {boxSlot !== undefined && <NameField store={store} slot={boxSlot} />}
      <div class="links">
        <button type="button" onClick={() => picker.current?.click()}>
          Upload
        </button>
        <button
          type="button"
          aria-expanded={shaping}
          onClick={() => {
            setTypedSlot(undefined);
            setShaping(!shaping);
          }}
        >
          Type a shape
        </button>
        {models.length > 0 && store.viewName === "plan" && (
          <button type="button" onClick={() => store.step(OF_THE_LAST_MODEL, [])}>
            What can I run?
          </button>
        )}
        {models.length > 0 && store.viewName !== "plan" && store.viewName !== "traffic" && (
          <button
            type="button"
            onClick={() => {
              setTypedSlot(undefined);
              setShaping(false);
              setAdding(true);
            }}
          >
            Compare another
          </button>
        )}
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ currentTarget: input }) => {
            store.track(readDropped([...(input.files ?? [])]));
            input.value = "";
          }}
        />
      </div>
      {shaping && <ShapeForm isInUse={typedSlot !== undefined} onChange={putShape} />}
    </fieldset>
  );
}
