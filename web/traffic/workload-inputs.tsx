// Where the requests come from: a public trace, a typed mix, or a file.
import type { JSX } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import { workloadPresets } from "../../wasm/src/traffic.js";
import { Field, Row } from "../inputs/field.js";
import { useOfferedTrace } from "../paste/offered-trace.js";
import type { Store } from "../state/store.js";
import { NO_MIX, traces } from "./traces.js";

const MIX = "mix";
const FIRST_MIX = { prompt: "1k-4k", output: "100-600" };

function Progress({ store }: { store: Store }): JSX.Element | null {
  const { reading, share, problem } = traces;
  if (reading) {
    const cancel = (): void => {
      traces.cancel();
      store.changed();
    };
    return (
      <div class="reading">
        <label>
          {share < 1 ? `Reading ${reading.file.name}` : "Working out its prefix hit rates"}
          <progress value={share < 1 ? share : undefined} />
        </label>
        <button type="button" class="button" onClick={cancel}>
          Cancel
        </button>
      </div>
    );
  }
  return problem ? (
    <small class="error" role="alert">
      {problem}
    </small>
  ) : null;
}

export function WorkloadInputs({ store }: { store: Store }): JSX.Element {
  const id = useId();
  const picker = useRef<HTMLInputElement>(null);
  const [presets, setPresets] = useState<{ id: string; name: string }[]>([]);
  // A summary from a link stays on offer after another workload has been tried.
  const [linked] = useState(store.settings.workload ?? "");
  const { workload = "" } = store.settings;
  const hasMix = Object.keys(NO_MIX).some((name) => store.settings[name]);
  // The mix's fields stay while they are emptied and retyped.
  const [typing, setTyping] = useState(hasMix);
  const mixed = hasMix || (!workload && typing);

  useEffect(() => {
    workloadPresets().then(setPresets, () => {});
  }, []);
  useOfferedTrace((file) => traces.read(file, store));

  function choose(value: string): void {
    traces.cancel();
    setTyping(value === MIX);
    store.step(value === MIX ? { ...FIRST_MIX, workload: "" } : { ...NO_MIX, workload: value });
  }

  const { open } = traces;
  const fromLink = linked && linked !== open?.summary && !presets.some((preset) => preset.id === linked);
  return (
    <>
      <div class="field">
        <label for={id}>Workload</label>
        <div class="model">
          <select
            id={id}
            value={mixed ? MIX : workload || presets[0]?.id}
            onInput={(event) => choose(event.currentTarget.value)}
          >
            {open && <option value={open.summary}>{open.file.name}</option>}
            {fromLink && <option value={linked}>The link's trace summary</option>}
            {presets.map((preset) => (
              <option key={preset.id} value={preset.id}>
                {preset.name}
              </option>
            ))}
            <option value={MIX}>Type your own lengths</option>
          </select>
          <button
            type="button"
            class="button"
            title="A table or JSON with each request's prompt and output tokens. It stays in this browser."
            onClick={() => picker.current?.click()}
          >
            Open a trace
          </button>
        </div>
        <input
          ref={picker}
          name="trace"
          type="file"
          hidden
          onChange={({ currentTarget: input }) => {
            if (input.files?.[0]) traces.read(input.files[0], store);
            input.value = "";
          }}
        />
        <Progress store={store} />
        {open && open.summary === workload && (
          <small>A link carries these figures and a summary of the trace, not its requests.</small>
        )}
      </div>
      {mixed && (
        <>
          <Field store={store} name="prompt" placeholder="2k" explained />
          <Row>
            <Field store={store} name="output" placeholder="300" />
            <Field store={store} name="shared-prefix" />
          </Row>
          <Row>
            <Field store={store} name="turns" />
            {(Number(store.settings.turns) > 1 || store.settings["turn-gap"]) && (
              <Field store={store} name="turn-gap" />
            )}
          </Row>
        </>
      )}
    </>
  );
}
