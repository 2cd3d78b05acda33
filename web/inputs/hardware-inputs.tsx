import type { JSX } from "preact";
import type { Store } from "../state/store.js";
import { DevicePicker, deviceName } from "./device-picker.js";
import { Field, Row } from "./field.js";

export const HardwareInputs = ({ store }: { store: Store }): JSX.Element => (
  <Row>
    <Field store={store} name="device" />
    <Field store={store} name="memory" />
    <Field store={store} name="engine" />
  </Row>
);

/** The cards of one machine, which may differ. They are the `device` setting, with a plus between them. */
export function Cards({ store }: { store: Store }): JSX.Element {
  const { devices } = store.catalog;
  const cards = store.settings.device ? store.settings.device.split("+") : [];
  const change = (next: string[]): unknown => store.set({ device: next.join("+") });
  return (
    <>
      {cards.length > 1 &&
        cards.map((id, place) => (
          <div key={place} class="model listed">
            <span>{deviceName(devices, id)}</span>
            <button
              type="button"
              class="button remove"
              aria-label={`Remove card ${place + 1}, ${deviceName(devices, id)}`}
              onClick={() => change(cards.toSpliced(place, 1))}
            >
              ×
            </button>
          </div>
        ))}
      <DevicePicker
        label={cards.length ? "Add a card to the same machine" : "The machine's first card"}
        devices={devices}
        onPick={(id) => change([...cards, id])}
      />
    </>
  );
}
