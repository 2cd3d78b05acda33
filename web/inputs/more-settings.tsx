import type { ComponentChildren, JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { SettingInfo } from "../../wasm/src/types.js";
import { actsIn } from "../state/ownership.js";
import type { Store } from "../state/store.js";
import { Field, isOnOffer } from "./field.js";
import { Fold } from "./fold.js";
import { Cards } from "./hardware-inputs.js";

const GROUPS = {
  cache: "KV cache",
  weights: "Weights",
  memory: "Memory, RAM and more cards",
  layout: "Parallelism",
  engine: "Engine settings",
  drafts: "Speculative decoding and LoRA",
  speed: "Speed",
};

/** These have a place of their own. */
const ELSEWHERE = [
  "device",
  "memory",
  "devices",
  "engine",
  "tp",
  "command",
  "source",
  "server",
  "variables",
  "log",
  "launch-as",
  "prices",
];

const standsElsewhere = (store: Store, name: string): boolean =>
  ELSEWHERE.includes(name) ||
  (name === "ram" && !store.models.length) ||
  (name === "prefix-caching" && store.viewName === "traffic");

/** Where the view has no place for them, these are a request's lengths for its speed. */
const LENGTHS = ["prompt", "output", "shared-prefix", "turns"];

const OF_DRAFTS = /^(draft-|lora-|accepted-length)/;

interface Props {
  store: Store;
  title: string;
  names: string[];
  children?: ComponentChildren;
}

export const summaryOf = (store: Store, names: string[]): string =>
  names
    .filter((name) => store.value(name))
    .map((name) => `${store.catalog.settings.find((row) => row.name === name)?.label}: ${store.value(name)}`)
    .join(" · ");

export function SettingsFold({ store, title, names, children }: Props): JSX.Element {
  return (
    <Fold title={title} summary={summaryOf(store, names)}>
      {children}
      {names.map((name) => (
        <Field key={name} store={store} name={name} explained />
      ))}
    </Fold>
  );
}

/** The views share one scenario, of which each asks only about its own part. */
export function KeptForOtherViews({ store }: { store: Store }): JSX.Element | null {
  const { settings } = store.question;
  const idle = store.catalog.settings.filter((row) => settings[row.name] && !actsIn(row, store));
  if (!idle.length) return null;
  return (
    <small class="kept">Kept for other views, with no effect here: {idle.map(({ label }) => label).join("; ")}.</small>
  );
}

function foldOf(store: Store, { name, group }: SettingInfo): string {
  if (OF_DRAFTS.test(name)) return "drafts";
  if (name === "typical" && store.viewName === "capacity") return "memory";
  return LENGTHS.includes(name) && (store.viewName === "capacity" || !store.models.length) ? "speed" : group;
}

function namesIn(store: Store, fold: string): string[] {
  const settings = store.catalog.settings
    .filter((setting) => foldOf(store, setting) === fold && !standsElsewhere(store, setting.name))
    // With several models, each has these behind its own row.
    .filter(({ name, owner }) => isOnOffer(store, name) && (owner !== "model" || store.models.length === 1));
  return [...new Set(settings.map(({ name }) => name))];
}

/** The folds that have a field. They change with the view, the engine and which settings are set, but not with values. */
function useFolds(store: Store): { fold: string; title: string; names: string[] }[] {
  const { catalog, viewName, models, settings, question } = store;
  const set = Object.keys(question.settings).filter((name) => question.settings[name]);
  return useMemo(
    () =>
      Object.entries(GROUPS)
        .map(([fold, title]) => ({ fold, title, names: namesIn(store, fold) }))
        .filter(({ names }) => names.length),
    [catalog, viewName, models.length, settings.engine, set.join()],
  );
}

export const SummaryOfMore = ({ store }: { store: Store }): string =>
  summaryOf(
    store,
    useFolds(store).flatMap(({ names }) => names),
  );

export function MoreSettings({ store }: { store: Store }): JSX.Element {
  return (
    <div class="more">
      {useFolds(store).map(({ fold, title, names }) => (
        <SettingsFold key={fold} store={store} title={title} names={names}>
          {fold === "memory" && <Cards store={store} />}
        </SettingsFold>
      ))}
    </div>
  );
}
