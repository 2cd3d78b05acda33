// What a plan must serve, beyond a number of users at full length.
import type { JSX } from "preact";
import { useEffect, useId, useState } from "preact/hooks";
import { workloadPresets } from "../../wasm/src/traffic.js";
import type { Store } from "../state/store.js";
import { Field, Row } from "./field.js";
import { Fold } from "./fold.js";
import { SettingsFold, summaryOf } from "./more-settings.js";

const TARGETS = ["tokens-per-second", "ttft"];
const LENGTHS = ["prompt", "output", "shared-prefix", "turns", "turn-gap", "typical"];

function WorkloadChoice({ store }: { store: Store }): JSX.Element {
  const id = useId();
  const [presets, setPresets] = useState<{ id: string; name: string }[]>([]);
  const { workload = "" } = store.settings;
  useEffect(() => {
    workloadPresets().then(setPresets, () => {});
  }, []);
  return (
    <div class="field">
      <label for={id}>Lengths from a trace</label>
      <select id={id} value={workload} onInput={(event) => store.step({ workload: event.currentTarget.value })}>
        <option value="">none</option>
        {workload && !presets.some((preset) => preset.id === workload) && <option value={workload}>Your trace</option>}
        {presets.map((preset) => (
          <option key={preset.id} value={preset.id}>
            {preset.name}
          </option>
        ))}
      </select>
      <small>Open a trace of your own in Traffic, and it is used here too.</small>
    </div>
  );
}

export function LoadInputs({ store }: { store: Store }): JSX.Element {
  const lengths = [store.settings.workload && "a trace", summaryOf(store, ["rate", ...LENGTHS])];
  return (
    <>
      <SettingsFold store={store} title="Speed targets" names={TARGETS} />
      <Fold title="Rate and typical lengths" summary={lengths.filter(Boolean).join(" · ")}>
        <Field store={store} name="rate" placeholder="none: users are always active" explained />
        <Field store={store} name="prompt" placeholder="from the context" explained />
        <Row>
          <Field store={store} name="output" placeholder="from the context" />
          <Field store={store} name="shared-prefix" />
        </Row>
        <Row>
          <Field store={store} name="turns" />
          <Field store={store} name="turn-gap" />
        </Row>
        <WorkloadChoice store={store} />
        <Field store={store} name="typical" placeholder="auto" explained />
      </Fold>
    </>
  );
}
