import { asRefusal, type Store } from "../state/store.js";

export function download(name: string, blob: Blob): void {
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(blob);
  anchor.download = name;
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
}

export async function downloadCsv(store: Store): Promise<void> {
  try {
    download(`kvcalc-${store.viewName}.csv`, new Blob([await store.csv()], { type: "text/csv" }));
  } catch (error) {
    store.tell(`No CSV was written. ${asRefusal(error).message}`);
  }
}
