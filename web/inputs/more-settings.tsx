import type { ComponentChildren, JSX } from "preact";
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
};

/** These have a place of their own. */
const ELSEWHERE = ["device", "memory", "devices", "engine", "command", "source", "server", "prices"];

/** Traffic has its own place for these. */
const SPEED = ["prompt", "output", "efficiency", "bandwidth", "tflops"];

interface Props {
  store: Store;
  title: string;
  names: string[];
  children?: ComponentChildren;
}

export function SettingsFold({ store, title, names, children }: Props): JSX.Element {
  const summary = names.flatMap((name) => (store.value(name) ? [`${name} ${store.value(name)}`] : []));
  return (
    <Fold title={title} summary={summary.join(", ")}>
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
  const idle = store.catalog.settings.filter((row) => settings[row.name] && !actsIn(row, store.viewName));
  if (!idle.length) return null;
  return (
    <small class="kept">Kept for other views, with no effect here: {idle.map(({ label }) => label).join("; ")}.</small>
  );
}

export function MoreSettings({ store }: { store: Store }): JSX.Element {
  const namesIn = (group: string): string[] =>
    store.catalog.settings
      .filter((setting) => setting.group === group && !ELSEWHERE.includes(setting.name))
      // With several models, each has these behind its own row.
      .filter(({ name, owner }) => isOnOffer(store, name) && (owner !== "model" || store.models.length === 1))
      .map(({ name }) => name);
  const speed = store.viewName === "traffic" ? [] : SPEED.filter((name) => isOnOffer(store, name));
  return (
    <div class="more">
      {Object.entries(GROUPS).map(([group, title]) => {
        const names = namesIn(group);
        return (
          names.length > 0 && (
            <SettingsFold key={group} store={store} title={title} names={names}>
              {group === "memory" && <Cards store={store} />}
            </SettingsFold>
          )
        );
      })}
      {speed.length > 0 && <SettingsFold store={store} title="Speed" names={speed} />}
      <KeptForOtherViews store={store} />
    </div>
  );
}
