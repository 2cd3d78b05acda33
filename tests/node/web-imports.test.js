// The page's folders import one way. Biome's noImportCycles does the same for the files within each.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

/** Each may import those before it. */
const FOLDERS = ["state", "report", "paste", "inputs", "share", "traffic", "views", "embed", "guide", "page"];

const sourcesIn = (root) =>
  readdirSync(root, { recursive: true })
    .filter((path) => /\.tsx?$/.test(path))
    .map((path) => join(root, path));

const importsOf = (path) =>
  [...readFileSync(path, "utf8").matchAll(/(?:from |import ?\(?)"(\.[^"]+)"/g)].map(([, target]) =>
    join(dirname(path), target),
  );

const rankOf = (path) => (path.startsWith("web/") ? FOLDERS.indexOf(path.split("/")[1]) : -1);

test("a folder of web/ imports only those before it, and the library imports none", () => {
  const page = sourcesIn("web");
  assert.deepEqual(
    page.filter((path) => rankOf(path) < 0),
    [],
  );
  const edges = [...page, ...sourcesIn("wasm/src")].flatMap((path) => importsOf(path).map((target) => [path, target]));
  assert.ok(edges.some(([path, target]) => rankOf(target) >= 0 && rankOf(target) < rankOf(path)));
  assert.deepEqual(
    edges.filter(([path, target]) => rankOf(target) > rankOf(path)),
    [],
  );
});
