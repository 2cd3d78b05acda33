import { grid } from "../../wasm/src/answers.js";
import { GridInputs } from "../inputs/grid-inputs.js";
import type { View } from "./view.js";

export const view: View = { answer: grid, Inputs: GridInputs };
