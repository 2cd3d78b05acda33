import type { ComponentChildren, JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Catalog } from "../../wasm/src/types.js";

type Devices = Catalog["devices"];

const VENDORS: Record<string, string> = {
  nvidia: "NVIDIA",
  amd: "AMD",
  intel: "Intel",
  google: "Google",
  apple: "Apple",
};

const lessVendor = (name: string): string =>
  name.replace(/^(NVIDIA|AMD|Google|Intel|Apple) (GeForce |Instinct |Radeon (?=RX))?/, "");

/** A link may name a device in other words than its id; those are shown as they are. */
export const deviceName = (devices: Devices, id: string): string =>
  lessVendor(devices.find((device) => device.id === id)?.name ?? id);

export const deviceOptions = (devices: Devices): JSX.Element[] =>
  [...new Set(devices.map(({ vendor }) => vendor))].map((vendor) => (
    <optgroup key={vendor} label={VENDORS[vendor] ?? vendor}>
      {devices
        .filter((device) => device.vendor === vendor)
        .map(({ id, name }) => (
          <option key={id} value={id}>
            {lessVendor(name)}
          </option>
        ))}
    </optgroup>
  ));

/** In a closed menu these keys would choose at once, and so add the first item that they pass. */
export function openOnKey(event: KeyboardEvent & { currentTarget: HTMLSelectElement }): void {
  if (!/^(Arrow\w+|\w)$/.test(event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
  // Safari lacks it, and opens the menu on these keys by itself.
  if (!event.currentTarget.showPicker) return;
  event.preventDefault();
  event.currentTarget.showPicker();
}

interface Props {
  label: string;
  devices: Devices;
  onPick(id: string): void;
  /** Options to put before the devices. */
  children?: ComponentChildren;
}

/** Adds a device to a list. */
export function DevicePicker({ label, devices, onPick, children }: Props): JSX.Element {
  const options = useMemo(() => deviceOptions(devices), [devices]);
  function pick({ currentTarget: select }: { currentTarget: HTMLSelectElement }): void {
    onPick(select.value);
    select.value = "";
  }
  return (
    <label class="field">
      {label}
      <select onChange={pick} onKeyDown={openOnKey}>
        <option value="">Choose a device…</option>
        {children}
        {options}
      </select>
    </label>
  );
}
