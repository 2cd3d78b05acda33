import type { JSX } from "preact";
import type { Changes } from "../../wasm/src/report.js";
import type { WorkloadData } from "../../wasm/src/traffic-types.js";
import { Field, Row } from "../inputs/field.js";
import { SettingsFold } from "../inputs/more-settings.js";
import { Chart } from "../report/chart.js";
import type { Store } from "../state/store.js";
import { traces } from "../traffic/traces.js";
import { WorkloadInputs } from "../traffic/workload-inputs.js";
import type { View } from "./view.js";

const PREFIX_CACHE = ["cpu-cache", "ssd-cache", "prefix-caching", "cache-tokens", "cpu-link", "ssd-link"];
const LIMITS = ["context", "network-link"];

function FirstInputs({ store }: { store: Store }): JSX.Element {
  return (
    <>
      <WorkloadInputs store={store} />
      <Row>
        <Field store={store} name="rate" placeholder={store.settings.prompt ? "none" : undefined} />
        <Field store={store} name="tp" />
      </Row>
    </>
  );
}

function Inputs({ store }: { store: Store }): JSX.Element {
  return (
    <div>
      <SettingsFold store={store} title="Cost" names={["price"]} />
      <SettingsFold store={store} title="Prefix cache and offload" names={PREFIX_CACHE} />
      <SettingsFold store={store} title="Longest request and network" names={LIMITS} />
    </div>
  );
}

export const view: View = {
  answer: traces.answer,
  linkSettings({ data }): Changes {
    const { replayed } = data as Partial<WorkloadData>;
    return replayed ? { replayed } : {};
  },
  Chart,
  Inputs,
  FirstInputs,
};
