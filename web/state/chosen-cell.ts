// The `cell` setting counts rows and columns, which edits move. This remembers what was chosen, and finds it again.
import type { Answer, GridData } from "../../wasm/src/types.js";
import { listed } from "./listed.js";

interface Row {
  model: string;
  /** The model's place among the grid's models. */
  place: number;
  variant: string;
  /** The row's place among its model's rows. */
  order: number;
}

export interface Choice extends Row {
  context: number;
}

function shapeOf(answer: Answer): { rows: Row[]; contexts: number[] } {
  const cells = (answer.data as Partial<GridData>).rows ?? [];
  const rows: Row[] = [];
  const contexts: number[] = [];
  for (const { model, variant, context } of cells) {
    const last = rows.at(-1);
    if (last?.model !== model) rows.push({ model, place: (last?.place ?? -1) + 1, variant, order: 0 });
    else if (last.variant !== variant) rows.push({ ...last, variant, order: last.order + 1 });
    if (rows.length === 1) contexts.push(context);
  }
  return { rows, contexts };
}

export function choiceAt(grid: Answer, cell: string | undefined): Choice | undefined {
  if (!cell) return undefined;
  const { rows, contexts } = shapeOf(grid);
  const [rowNumber = 0, columnNumber = 0] = listed(cell).map(Number);
  const [row, context] = [rows[rowNumber - 1], contexts[columnNumber - 1]];
  return row && context ? { ...row, context } : undefined;
}

/** The same cell or the nearest to it, as the setting's value. Empty once its model is gone. */
export function cellOf(grid: Answer, choice: Choice): string {
  const { rows, contexts } = shapeOf(grid);
  const byName = rows.filter(({ model }) => model === choice.model);
  const own = byName.length ? byName : rows.filter(({ place }) => place === choice.place);
  const row = own.find(({ variant }) => variant === choice.variant) ?? own[choice.order] ?? own[0];
  const distances = contexts.map((context) => Math.abs(Math.log(context / choice.context)));
  return row ? `${rows.indexOf(row) + 1},${distances.indexOf(Math.min(...distances)) + 1}` : "";
}
