import type { JSX } from "preact";
import { inspect } from "../../wasm/src/answers.js";
import { Field } from "../inputs/field.js";
import { Fold } from "../inputs/fold.js";
import { DEFAULT_CONTEXTS } from "../inputs/grid-inputs.js";
import { LayerTable } from "../inputs/layer-table.js";
import { Chart } from "../report/chart.js";
import { isOwn, nameOf } from "../state/models.js";
import type { Store } from "../state/store.js";
import type { View } from "./view.js";

function Inputs({ store }: { store: Store }): JSX.Element {
  return (
    <>
      <Field store={store} name="context" prefilled={DEFAULT_CONTEXTS} />
      <div>
        {store.models.map((model, slot) => (
          <Fold
            key={slot}
            title={store.models.length > 1 ? `Correct the layers of ${nameOf(model)}` : "Correct the layers"}
            summary={isOwn(model) && model.config.kvcalc_layers ? "as you typed them" : ""}
          >
            <LayerTable store={store} slot={slot} />
          </Fold>
        ))}
      </div>
    </>
  );
}

export const view: View = { answer: inspect, Chart, Inputs };
