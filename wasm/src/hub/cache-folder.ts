// The folder that the Hub's clients keep for a model: models--Owner--Name, with blobs/, refs/ and snapshots/COMMIT/.
import type { SourceFile } from "../files.js";
import { Refusal } from "../refusal.js";

const IN_CACHE = /^(?<root>(?:.*\/)?models--[^/]+)\/(?<part>[^/]+)\/(?<entry>[^/]+)/;
const CLIENTS_PARTS = ["blobs", "refs", "snapshots", "trees", ".no_exist"];
const COMMIT_BYTES = 64;

const placeOf = (file: SourceFile): Record<string, string> | undefined => IN_CACHE.exec(file.path)?.groups;

async function chosenCommit(files: SourceFile[]): Promise<string | undefined> {
  const commits = new Set(files.map(placeOf).flatMap((place) => (place?.part === "snapshots" ? place.entry : [])));
  if (commits.size < 2) return [...commits][0];
  const branch = files.find((file) => file.path.endsWith("/refs/main"));
  const main = branch && new TextDecoder().decode(await branch.read(0, Math.min(branch.size, COMMIT_BYTES))).trim();
  if (commits.has(main)) return main;
  throw new Refusal(`There are ${commits.size} revisions in snapshots/, and none is main. Give one of those folders.`);
}

/** Of each cache folder, keeps the files of one revision: the only one, or that of the main branch. */
export async function withoutCacheParts(files: SourceFile[]): Promise<SourceFile[]> {
  const roots = new Map<string, SourceFile[]>();
  const kept: SourceFile[] = [];
  for (const file of files) {
    const { root, part = "" } = placeOf(file) ?? {};
    if (!root || !CLIENTS_PARTS.includes(part) || files.length === 1) kept.push(file);
    else if (!roots.get(root)?.push(file)) roots.set(root, [file]);
  }
  for (const [root, group] of roots) {
    const commit = await chosenCommit(group);
    kept.push(...group.filter((file) => file.path.startsWith(`${root}/snapshots/${commit}/`)));
  }
  return kept;
}
