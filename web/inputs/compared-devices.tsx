import type { JSX } from "preact";
import { listed } from "../state/listed.js";
import type { Store } from "../state/store.js";
import { DevicePicker, deviceName } from "./device-picker.js";
import { Field } from "./field.js";

/** A price may hold a comma too, so only one that a name and a colon follow parts the list. */
const pricesIn = (setting = ""): Map<string, string> =>
  new Map(
    setting
      .split(/,(?=[^,:]*:)/)
      .filter(Boolean)
      .map((item) => item.trimStart().split(":") as [string, string]),
  );

export const comparedSummary = ({ settings, catalog }: Store): string =>
  listed(settings.devices)
    .map((id) => deviceName(catalog.devices, id))
    .join(", ");

/** Writes the `devices` setting, and in Plan `prices` too. */
export function ComparedDevices({ store }: { store: Store }): JSX.Element {
  const { devices } = store.catalog;
  const isPlan = store.viewName === "plan";
  const prices = pricesIn(store.settings.prices);
  const all = store.settings.devices === "all";
  const chosen = [...new Set([...(all ? [] : listed(store.settings.devices)), ...(isPlan ? prices.keys() : [])])];
  const own = devices.filter(({ id }) => id === store.settings.device).map(({ id }) => id);

  function change(ids: string[]): void {
    const priced = ids.filter((id) => prices.get(id)).map((id) => `${id}:${prices.get(id)}`);
    store.set({ devices: [...new Set(ids)].join(","), ...(isPlan && { prices: priced.join(",") }) });
  }

  const remove = (name: string, rest: string[]): JSX.Element => (
    <button type="button" class="button remove" aria-label={`Remove ${name}`} onClick={() => change(rest)}>
      ×
    </button>
  );
  const first = isPlan ? "Now comparing commonly rented devices" : "Give the grid a row for each device";
  return (
    <>
      {all && (
        <div class="model listed">
          <span>Every device</span>
          {remove("every device", chosen)}
        </div>
      )}
      {chosen.map((id) => (
        <div key={id} class={isPlan ? "model" : "model listed"}>
          {isPlan ? (
            <label class="field">
              {deviceName(devices, id)}
              <input
                inputMode="decimal"
                placeholder="Price an hour (optional)"
                value={prices.get(id) ?? ""}
                onInput={(event) => {
                  prices.set(id, event.currentTarget.value);
                  change(chosen);
                }}
              />
            </label>
          ) : (
            <span>{deviceName(devices, id)}</span>
          )}
          {remove(
            deviceName(devices, id),
            chosen.filter((other) => other !== id),
          )}
        </div>
      ))}
      {isPlan && store.settings.price !== undefined && <Field store={store} name="price" explained />}
      <DevicePicker
        label={chosen.length || all ? "Add another" : first}
        devices={devices}
        onPick={(id) =>
          id === "all" ? store.set({ devices: id }) : change([...(chosen.length || isPlan ? chosen : own), id])
        }
      >
        <option value="all">Every device</option>
      </DevicePicker>
    </>
  );
}
