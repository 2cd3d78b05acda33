import type { JSX } from "preact";
import { models, plan } from "../../wasm/src/answers.js";
import { ComparedDevices } from "../inputs/compared-devices.js";
import { Field, Row } from "../inputs/field.js";
import { FileInputs } from "../inputs/file-inputs.js";
import { Fold } from "../inputs/fold.js";
import { LoadInputs } from "../inputs/load-inputs.js";
import { Chart } from "../report/chart.js";
import type { Store } from "../state/store.js";
import type { View } from "./view.js";

function FirstInputs({ store }: { store: Store }): JSX.Element {
  const hasModel = store.models.length > 0;
  return (
    <Row>
      <Field store={store} name="context" placeholder={hasModel ? "the model's" : "8k"} />
      <Field store={store} name="users" />
      {hasModel ? <Field store={store} name="tp" /> : <Field store={store} name="ram" />}
    </Row>
  );
}

function Inputs({ store }: { store: Store }): JSX.Element {
  if (!store.models.length && !store.settings.log) return <Field store={store} name="tokens-per-second" explained />;
  return (
    <div>
      <FileInputs store={store} />
      <LoadInputs store={store} />
      <Fold title="Devices and prices" summary={store.settings.prices || store.settings.devices}>
        <ComparedDevices store={store} />
      </Fold>
    </div>
  );
}

export const view: View = {
  answer: (question) => (question.models.length || question.settings?.log ? plan(question) : models(question)),
  Chart,
  Inputs,
  FirstInputs,
};
