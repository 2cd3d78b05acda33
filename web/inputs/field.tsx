import type { ComponentChildren, JSX } from "preact";
import { useId, useMemo } from "preact/hooks";
import type { Catalog, SettingInfo } from "../../wasm/src/types.js";
import { actsIn } from "../state/ownership.js";
import type { Store } from "../state/store.js";
import { deviceName, deviceOptions } from "./device-picker.js";

function choiceOptions({ choices, fallback }: SettingInfo, { engines }: Catalog): JSX.Element[] {
  return choices
    .filter((choice) => choice !== fallback)
    .map((choice) => (
      <option key={choice} value={choice}>
        {engines.find(({ id }) => id === choice)?.name ?? choice}
      </option>
    ));
}

/** A setting has a field in the views where it acts: with its own engine, or else once it is set. */
export function isOnOffer(store: Store, name: string, slot?: number): boolean {
  const { engine = "" } = store.settings;
  const setting = store.catalog.settings.find((candidate) => candidate.name === name);
  if (!setting || !actsIn(setting, store)) return false;
  if (store.value(name, slot)) return true;
  if (name === "accepted-length") return !!engine;
  return setting.engines.length ? setting.engines.includes(engine) : !!engine || setting.group !== "engine";
}

/** What stands in a field that is not set. */
function unsetText({ models, settings, viewName }: Store, { name, fallback }: SettingInfo): string {
  // Plan looks for hardware until some is chosen, and the grid may compare several devices.
  const unchosen =
    viewName === "plan" && models.length ? "any" : viewName === "capacity" && settings.devices ? "several" : "";
  if (name === "device") return (!settings.memory && unchosen) || "any GPU";
  if (name === "engine" && !models.length) return "auto";
  if (name === "ram" && !models.length) return "not set";
  if (name === "memory") return settings.device ? "its own" : unchosen ? "–" : fallback;
  return name === "context" && (viewName === "plan" || viewName === "traffic") ? "the model's" : fallback;
}

interface Props {
  store: Store;
  name: string;
  /** Shown as text to edit, rather than as a hint, until the setting is changed. */
  prefilled?: string;
  placeholder?: string;
  /** Shows the setting's help under it. */
  explained?: boolean;
  /** For a setting that a model owns: the place of that model. */
  slot?: number;
}

/** The input for any setting of the core's table. */
export function Field({ store, name, prefilled = "", placeholder, explained, slot }: Props): JSX.Element | null {
  const id = useId();
  const { catalog } = store;
  const setting = catalog.settings.find((candidate) => candidate.name === name);
  const options = useMemo(
    () => setting && (name === "device" ? deviceOptions(catalog.devices) : choiceOptions(setting, catalog)),
    [setting],
  );
  if (!setting) return null;

  const value = store.value(name, slot) ?? prefilled;
  const problem = store.error?.subject === name ? store.error.message : "";
  const hint = problem || (explained ? setting.help : "");
  const shared = {
    id,
    name,
    value,
    title: setting.help,
    "aria-invalid": !!problem,
    "aria-describedby": hint ? `${id}-hint` : undefined,
    onInput: (event: { currentTarget: { value: string } }) =>
      store.set({ [name]: event.currentTarget.value }, store.models, slot),
  };
  return (
    <div class={`field field-${name}`}>
      <label for={id}>{setting.label}</label>
      {explained && <code title="Its name in notes, links and the command">{name}</code>}
      {setting.choices.length ? (
        <select {...shared}>
          <option value="">{placeholder ?? unsetText(store, setting)}</option>
          {options}
          {value && (value === setting.fallback || !setting.choices.includes(value)) && (
            <option value={value}>
              {name === "device"
                ? value
                    .split("+")
                    .map((id) => deviceName(catalog.devices, id))
                    .join(" + ")
                : value}
            </option>
          )}
        </select>
      ) : (
        <input
          {...shared}
          placeholder={placeholder ?? unsetText(store, setting)}
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          list={name === "draft-model" ? `${id}-presets` : undefined}
        />
      )}
      {name === "draft-model" && (
        <datalist id={`${id}-presets`}>
          {catalog.presets.map((preset) => (
            <option key={preset} value={preset} />
          ))}
        </datalist>
      )}
      {hint && (
        <small id={`${id}-hint`} class={problem ? "error" : undefined}>
          {hint}
        </small>
      )}
    </div>
  );
}

export const Row = ({ children }: { children: ComponentChildren }): JSX.Element => <div class="row">{children}</div>;
