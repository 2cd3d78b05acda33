// Every fact has an owner: the scenario, a model, a measured run, a device or an embed. It lapses when its owner goes.
import type { LinkState } from "../../wasm/src/link.js";
import type { Changes } from "../../wasm/src/report.js";
import type { SettingInfo } from "../../wasm/src/types.js";
import { followedCell } from "./chosen-cell.js";
import { isOwn, type Models, nameOf, presetOf, settingsOf, withSettings } from "./models.js";
import { viewName } from "./view-name.js";

/** The core's table of settings. */
type Table = SettingInfo[];

const OF_THE_DEVICE = ["memory", "bandwidth", "tflops", "price"];
const OF_THE_ENGINE = ["engine-version", "unmodelled"];
/** Each engine takes it of something else. */
const MEANT_BY_THE_ENGINE = "memory-share";

/** A pool is measured on a model, a device and these groups of settings, less the few that leave it as it is. */
const GROUPS_MEASURED_ON = ["weights", "layout", "engine"];
const ABOUT_THE_TEXT = ["unmodelled", "source", "server", "variables", "launch-as", "log"];
const LEAVE_THE_POOL = ["pipelines", "max-requests", "prefix-caching", ...ABOUT_THE_TEXT];

const GROUPS_IN_A_LOG = ["engine", "layout", "cache"];

/** A pasted text or a count of bytes is named, not quoted. */
const UNQUOTED = /^.{41}|^\d{8}/s;

const rowOf = (table: Table, name: string): SettingInfo | undefined => table.find((row) => row.name === name);

export const ownedBy = (table: Table, owner: SettingInfo["owner"]): string[] =>
  table.filter((row) => row.owner === owner).map(({ name }) => name);

function parted(settings: Changes, names: string[]): [among: Changes, rest: Changes] {
  const where = (among: boolean): Changes =>
    Object.fromEntries(Object.entries(settings).filter(([name]) => names.includes(name) === among));
  return [where(true), where(false)];
}

/** In a link, a plain `weights` belongs to the models that come with it. */
export function givenToModels({ models, settings }: LinkState, table: Table): LinkState {
  const [own, rest] = parted(settings, ownedBy(table, "model"));
  if (!Object.keys(own).length) return { models, settings };
  return { models: models.map((model) => withSettings(model, { ...own, ...settingsOf(model) })), settings: rest };
}

/** The reverse for a lone model, whose link then reads as the command's flags do. */
export function plainForm({ models, settings }: LinkState): LinkState {
  const [lone] = models;
  const own = settingsOf(lone);
  if (models.length > 1 || !lone || !own) return { models, settings };
  const cleared = Object.fromEntries(Object.keys(own).map((name) => [name, ""]));
  return { models: [withSettings(lone, cleared)], settings: { ...settings, ...own } };
}

export const withoutEmbedSettings = ({ models, settings }: LinkState, table: Table): LinkState => ({
  models,
  settings: parted(settings, ownedBy(table, "embed"))[1],
});

/** Plan with no model and no log asks another question: which models run here? */
export const actsIn = ({ views }: SettingInfo, { models, settings }: LinkState): boolean => {
  const view = viewName(settings.view);
  return (views as string[]).includes(view === "plan" && !models.length && !settings.log ? "models" : view);
};

/** Less the settings that do nothing in its view. A name that the table lacks stays, to be refused. */
export function acting(state: LinkState, table: Table): LinkState {
  const idle = table.filter((row) => !actsIn(row, state)).map(({ name }) => name);
  return { models: state.models, settings: parted(state.settings, idle)[1] };
}

/** Names aside. */
function areSameModels(before: Models, after: Models): boolean {
  const facts = (models: Models): string =>
    JSON.stringify(models.map((model) => [isOwn(model) ? model.config : presetOf(model), settingsOf(model)]));
  return before === after || facts(before) === facts(after);
}

const listOf = (settings: Changes, table: Table): string =>
  Object.entries(settings)
    .map(([name, value]) => (rowOf(table, name)?.label ?? name) + (UNQUOTED.test(value) ? "" : ` (${value})`))
    .join(", ");

function leftWithTheirModels(before: Models, after: Models, table: Table): string[] {
  if (after.length < before.length && after.every((model) => before.includes(model))) return [];
  return before.flatMap((model) => {
    const own = settingsOf(model);
    const stays = !own || after.some((other) => settingsOf(other) === own);
    return stays ? [] : [`Cleared, as it belonged to ${nameOf(model)}: ${listOf(own, table)}.`];
  });
}

export interface Edit {
  /** An empty value puts a setting back to its default. */
  changes: Changes;
  models: Models;
  /** The place of the model that takes those of the changes that a model owns. */
  slot: number;
}

/** The scenario after an edit, and a sentence for whatever lapsed with it. What the edit itself sets never lapses. */
export function edited(before: LinkState, edit: Edit, table: Table): LinkState & { lapsed: string[] } {
  const [own, shared] = parted(edit.changes, ownedBy(table, "model"));
  const owner = Object.keys(own).length ? edit.models[edit.slot] : undefined;
  const models = owner ? edit.models.with(edit.slot, withSettings(owner, own)) : edit.models;
  const settings = { ...before.settings, ...shared };
  const lapsed = leftWithTheirModels(before.models, edit.models, table);

  const changed = Object.keys(shared).filter((name) => {
    const fallback = rowOf(table, name)?.fallback;
    return (before.settings[name]?.trim() || fallback) !== (settings[name]?.trim() || fallback);
  });
  const clear = (names: string[], reason?: string): void => {
    const [gone] = parted(
      settings,
      names.filter((name) => settings[name] && !(name in shared)),
    );
    for (const name of Object.keys(gone)) delete settings[name];
    if (reason && Object.keys(gone).length) lapsed.push(`Cleared, as it ${reason}: ${listOf(gone, table)}.`);
  };
  if (changed.includes("engine")) {
    const foreign = table.filter(({ engines }) => engines.length && !engines.includes(settings.engine ?? ""));
    clear(OF_THE_ENGINE);
    clear([MEANT_BY_THE_ENGINE, ...foreign.map(({ name }) => name)], "belonged to the last engine");
  }
  if (changed.includes("device")) clear(OF_THE_DEVICE, "belonged to the last device");

  const shapesThePool = (name: string): boolean =>
    name === "device" ||
    name === "memory" ||
    (GROUPS_MEASURED_ON.includes(rowOf(table, name)?.group ?? "") && !LEAVE_THE_POOL.includes(name));
  if (!areSameModels(before.models, models)) clear(ownedBy(table, "run"), "was measured on another model");
  else if (changed.some(shapesThePool)) clear(ownedBy(table, "run"), "was measured on another set-up");
  // A log often names no model or device, which the user then picks; it does name the rest.
  const isInALog = (name: string): boolean =>
    name === "context" || (GROUPS_IN_A_LOG.includes(rowOf(table, name)?.group ?? "") && !ABOUT_THE_TEXT.includes(name));
  if (changed.some(isInALog)) clear(["log"], "was of another set-up");
  if (settings.cell && !("cell" in shared))
    settings.cell = followedCell(before, { models: edit.models, settings }, table);
  return { models, settings, lapsed };
}
