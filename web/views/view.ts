import type { FunctionComponent } from "preact";
import type { Block } from "../../wasm/src/report.js";
import type { Chart } from "../report/chart.js";
import type { Answerer, Store } from "../state/store.js";

export interface View extends Answerer {
  Chart?: typeof Chart;
  /** Stands under each block on the full page. `address` is the page's own. */
  BlockTools?: FunctionComponent<{ store: Store; block: Block; address: string }>;
  /** The inputs that belong to this view alone. */
  Inputs?: FunctionComponent<{ store: Store }>;
  /** Those of them without which its answer makes no sense. On a phone the others are folded away. */
  FirstInputs?: FunctionComponent<{ store: Store }>;
}
