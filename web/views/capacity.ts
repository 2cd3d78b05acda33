import { grid } from "../../wasm/src/answers.js";
import { GridColumns, GridRows } from "../inputs/grid-inputs.js";
import type { View } from "./view.js";

export const view: View = { answer: grid, FirstInputs: GridColumns, Inputs: GridRows };
