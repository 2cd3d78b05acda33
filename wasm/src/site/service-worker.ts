// Keeps one release of the calculator, whole, so that a second visit waits for no network.
// The browser looks for a new copy of this script at each visit, and each release changes it.

/** Set by the build: a hash of the release, and its files relative to this script. */
declare const RELEASE: string;
declare const FILES: string[];

interface WorkerEvent extends Event {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

// TypeScript's types for a page and for a service worker cannot be loaded together.
const worker = self as unknown as {
  registration: ServiceWorkerRegistration;
  skipWaiting(): Promise<void>;
  addEventListener(type: string, listener: (event: WorkerEvent) => void): void;
};

const { scope } = worker.registration;
const PREFIX = `kvcalc ${scope} `;
const OWN = PREFIX + RELEASE;

const releases = async (): Promise<string[]> => (await caches.keys()).filter((name) => name.startsWith(PREFIX));

async function install(): Promise<void> {
  const cache = await caches.open(OWN);
  await cache.addAll(
    FILES.map((file) => new Request(file, { cache: file.startsWith("assets/") ? "default" : "no-cache" })),
  );
  await worker.skipWaiting();
}

/** The release before this one stays, for the pages that are still open on it. */
async function dropOldReleases(): Promise<void> {
  const older = (await releases()).filter((name) => name !== OWN);
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
}

/** If the address now serves something else, as a local port soon does, this must not go on standing in for it. */
async function leaveIfReplaced(): Promise<void> {
  const response = await fetch(location.href, { cache: "no-cache" }).catch(() => undefined);
  if (!response || response.status >= 500 || response.headers.get("Content-Type")?.includes("javascript")) return;
  await worker.registration.unregister();
  await Promise.all((await releases()).map((name) => caches.delete(name)));
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(dropOldReleases()));
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const path = request.url.startsWith(scope) ? request.url.slice(scope.length).replace(/[?#].*/s, "") : undefined;
  if (path === "" || path === "index.html") {
    event.respondWith(caches.match(scope, { cacheName: OWN, ignoreVary: true }).then((page) => page ?? fetch(request)));
    event.waitUntil(leaveIfReplaced());
  } else if (path?.startsWith("assets/")) {
    event.respondWith(caches.match(request, { ignoreVary: true }).then((asset) => asset ?? fetch(request)));
  }
});

export {};
