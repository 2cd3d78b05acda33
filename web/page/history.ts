// The address bar follows the scenario: a step adds an entry, and any other edit replaces the last.
const RETRY_MS = 1000;

let retry: ReturnType<typeof setTimeout>;
let owesStep = false;

/** Browsers drop updates that come too fast, so this tries until one has taken. */
export function showLink(address: string, link: string, isStep: boolean): void {
  clearTimeout(retry);
  owesStep ||= isStep;
  if (!link) return;
  if (location.hash !== link) {
    retry = setTimeout(showLink, RETRY_MS, address, link, false);
    history[owesStep ? "pushState" : "replaceState"](null, "", address + link);
  }
  if (location.hash === link) {
    clearTimeout(retry);
    owesStep = false;
  }
}

/** Calls back now, and after each Back, Forward or change of the address by hand. */
export function followAddress(open: (fragment: string) => void): void {
  addEventListener("popstate", () => {
    clearTimeout(retry);
    owesStep = false;
    open(location.hash);
  });
  open(location.hash);
}
