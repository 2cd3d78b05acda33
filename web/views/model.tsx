import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { inspect } from "../../wasm/src/answers.js";
import type { Block } from "../../wasm/src/report.js";
import { Field } from "../inputs/field.js";
import { Fold } from "../inputs/fold.js";
import { DEFAULT_CONTEXTS } from "../inputs/grid-inputs.js";
import { LayerTable } from "../inputs/layer-table.js";
import { lazy } from "../inputs/lazy.js";
import { SettingsFold } from "../inputs/more-settings.js";
import { Chart } from "../report/chart.js";
import { isOwn, nameOf } from "../state/models.js";
import type { Store } from "../state/store.js";
import type { View } from "./view.js";

const COMPARED_CONTEXT = "32k";

const FirstInputs = ({ store }: { store: Store }): JSX.Element => (
  <Field store={store} name="context" prefilled={store.models.length > 1 ? COMPARED_CONTEXT : DEFAULT_CONTEXTS} />
);

function Inputs({ store }: { store: Store }): JSX.Element {
  const { models } = store;
  const several = models.length > 1;
  const [picked, setPicked] = useState(0);
  const slot = picked < models.length ? picked : 0;
  const corrected = models.filter((model) => isOwn(model) && model.config.kvcalc_layers).map(nameOf);
  return (
    <div>
      <SettingsFold store={store} title="Title and charts" names={["title", "formula"]} />
      <Fold
        title="Correct the layers"
        summary={several ? corrected.join(", ") : corrected.length ? "as you typed them" : ""}
      >
        {several && (
          <select
            aria-label="The model to correct"
            value={slot}
            onInput={(event) => setPicked(Number(event.currentTarget.value))}
          >
            {models.map((model, place) => (
              <option key={place} value={place}>
                {nameOf(model)}
              </option>
            ))}
          </select>
        )}
        <LayerTable store={store} slot={slot} />
      </Fold>
    </div>
  );
}

const Pictures = lazy(async () => (await import("../share/picture-buttons.js")).PagePictures);

const BlockTools = (props: { store: Store; block: Block; address: string }): JSX.Element | null =>
  props.store.models.length > 1 ? <Pictures {...props} /> : null;

export const view: View = { answer: inspect, Chart, FirstInputs, Inputs, BlockTools };
