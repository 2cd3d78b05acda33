import type { ComponentChildren, JSX } from "preact";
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

/** Outside Traffic, which has a place for them, these are a request's lengths for its speed. */
const LENGTHS = ["prompt", "output", "shared-prefix", "turns"];

const OF_DRAFTS = /^(draft-|lora-|accepted-length)/;

interface Props {
  store: Store;
  title: string;
  names: string[];
  children?: ComponentChildren;
}

const summaryOf = (store: Store, names: string[]): string =>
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
function KeptForOtherViews({ store }: { store: Store }): JSX.Element | null {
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
  return LENGTHS.includes(name) && store.viewName !== "traffic" ? "speed" : group;
}

function namesIn(store: Store, fold: string): string[] {
  const settings = store.catalog.settings
    .filter((setting) => foldOf(store, setting) === fold && !standsElsewhere(store, setting.name))
    // With several models, each has these behind its own row.
    .filter(({ name, owner }) => isOnOffer(store, name) && (owner !== "model" || store.models.length === 1));
  return [...new Set(settings.map(({ name }) => name))];
}

export const summaryOfMore = (store: Store): string =>
  summaryOf(
    store,
    Object.keys(GROUPS).flatMap((group) => namesIn(store, group)),
  );

export function MoreSettings({ store }: { store: Store }): JSX.Element {
  return (
    <div class="more">
      {Object.entries(GROUPS).map(([group, title]) => {
        const names = namesIn(store, group);
        return (
          names.length > 0 && (
            <SettingsFold key={group} store={store} title={title} names={names}>
              {group === "memory" && <Cards store={store} />}
            </SettingsFold>
          )
        );
      })}
      <KeptForOtherViews store={store} />
    </div>
  );
}
