import type { JSX } from "preact";
import type { Store } from "../state/store.js";
import { Field, isOnOffer } from "./field.js";
import { Fold } from "./fold.js";

const GROUPS = {
  cache: "Cache",
  weights: "Weights",
  memory: "Memory",
  layout: "Parallelism",
  engine: "Engine settings",
};

/** These have a place of their own. */
const ELSEWHERE = ["device", "memory", "engine", "command", "prices"];

export function SettingsFold({ store, title, names }: { store: Store; title: string; names: string[] }): JSX.Element {
  const summary = names.flatMap((name) => (store.value(name) ? [`${name} ${store.value(name)}`] : []));
  return (
    <Fold title={title} summary={summary.join(", ")}>
      {names.map((name) => (
        <Field key={name} store={store} name={name} explained />
      ))}
    </Fold>
  );
}

export function MoreSettings({ store }: { store: Store }): JSX.Element {
  const namesIn = (group: string): string[] =>
    store.catalog.settings
      .filter((setting) => setting.group === group && !ELSEWHERE.includes(setting.name))
      .filter(({ owner }) => owner !== "model" || store.models.length === 1)
      .filter(({ name }) => isOnOffer(store, name))
      .map(({ name }) => name);
  return (
    <div class="more">
      {Object.entries(GROUPS).map(([group, title]) => {
        const names = namesIn(group);
        return names.length > 0 && <SettingsFold key={group} store={store} title={title} names={names} />;
      })}
    </div>
  );
}
