// The `cell` setting counts a model, a variant and a column from 1. Edits move them, and the setting moves with them.
import type { LinkState } from "../../wasm/src/link.js";
import type { Changes, Report } from "../../wasm/src/report.js";
import type { SettingInfo } from "../../wasm/src/types.js";
import { listed } from "./listed.js";

function placesIn(cell: string | undefined): [model: number, variant: number, column: number] | undefined {
  const [model, variant, column] = listed(cell).map(Number);
  return model && variant && column ? [model - 1, variant - 1, column - 1] : undefined;
}

export const chosenPlace = (cell: string | undefined): number => placesIn(cell)?.[0] ?? 0;

/** Where the item at `place` has gone. One that was changed or removed leaves its place to the next. */
function followed<T>(place: number, before: T[], after: T[]): number {
  const found = after[place] === before[place] ? place : after.indexOf(before[place] as T);
  return found >= 0 ? found : Math.max(0, Math.min(place, after.length - 1));
}

export function followedCell(before: LinkState, after: LinkState, table: SettingInfo[]): string {
  const places = placesIn(before.settings.cell);
  if (!places) return before.settings.cell ?? "";
  const inList = (place: number, name: string): number => {
    const items = ({ settings }: LinkState): string[] =>
      listed(settings[name] || table.find((row) => row.name === name)?.fallback);
    return before.settings[name] === after.settings[name] ? place : followed(place, items(before), items(after));
  };
  const [model, variant, column] = places;
  const rows = before.settings.devices && after.settings.devices ? "devices" : "variants";
  return [followed(model, before.models, after.models), inList(variant, rows), inList(column, "context")]
    .map((place) => place + 1)
    .join(",");
}

/** Older links give a row and a column. The answer's chosen cell says which model and variant that is. */
export function inLastingForm(settings: Changes, report: Report): Changes {
  if (!settings.cell || placesIn(settings.cell)) return settings;
  const cells = report.blocks.flatMap((block) =>
    block.type === "table" ? block.rows.flatMap((row) => row.cells) : [],
  );
  return { ...settings, cell: cells.find((cell) => cell.chosen)?.apply?.cell ?? settings.cell };
}
