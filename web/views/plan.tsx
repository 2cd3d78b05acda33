import type { JSX } from "preact";
import { plan } from "../../wasm/src/answers.js";
import { ComparedDevices } from "../inputs/compared-devices.js";
import { Field, Row } from "../inputs/field.js";
import { FileInputs } from "../inputs/file-inputs.js";
import { Fold } from "../inputs/fold.js";
import type { Store } from "../state/store.js";
import type { View } from "./view.js";

function FirstInputs({ store }: { store: Store }): JSX.Element {
  return (
    <Row>
      <Field store={store} name="context" placeholder="the model's" />
      <Field store={store} name="users" />
      <Field store={store} name="tp" />
    </Row>
  );
}

function Inputs({ store }: { store: Store }): JSX.Element {
  return (
    <div>
      <FileInputs store={store} />
      <Fold title="Devices and prices" summary={store.settings.prices || store.settings.devices}>
        <ComparedDevices store={store} />
      </Fold>
    </div>
  );
}

export const view: View = { answer: plan, Inputs, FirstInputs };
