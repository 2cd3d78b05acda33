import { readFiles, type SourceFile } from "../../wasm/src/files.js";
import { Refusal } from "../../wasm/src/refusal.js";
import type { ReadModel } from "../../wasm/src/types.js";
import { takeFile } from "../paste/paste.js";
import type { Store } from "../state/store.js";

const sourceFile = (file: File, path: string): SourceFile => ({
  path,
  size: file.size,
  read: async (start, end) => new Uint8Array(await file.slice(start, end).arrayBuffer()),
});

const fileOf = (entry: FileSystemFileEntry): Promise<File> =>
  new Promise((resolve, reject) => entry.file(resolve, reject));

async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  // Each call gives the next batch.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return entries;
    entries.push(...batch);
  }
}

/** A model's files lie directly in its folder. */
async function filesOf(dropped: File | FileSystemEntry): Promise<SourceFile[]> {
  if (dropped instanceof File) return [sourceFile(dropped, dropped.name)];
  const entries = dropped.isDirectory ? await entriesOf(dropped as FileSystemDirectoryEntry) : [dropped];
  const files = entries.filter((entry): entry is FileSystemFileEntry => entry.isFile);
  return Promise.all(files.map(async (entry) => sourceFile(await fileOf(entry), entry.fullPath.slice(1))));
}

/** A model's own files come together, and some of them would pass for something else. */
const isOfModel = ({ name }: File | FileSystemEntry): boolean => /config\.json$|\.(gguf|safetensors)$/i.test(name);
const followsLaunch = ({ name }: File | FileSystemEntry): boolean => /log|\.(env|txt|out|prom)$/i.test(name);

/** Gives the models among what was dropped. Anything else goes to its own view, a launch before its log or variables. */
export async function takeDropped(store: Store, dropped: (File | FileSystemEntry)[]): Promise<ReadModel[]> {
  try {
    const rest: (File | FileSystemEntry)[] = [];
    const holdsModel = dropped.length > 1 && dropped.some(isOfModel);
    for (const item of dropped.toSorted((one, other) => Number(followsLaunch(one)) - Number(followsLaunch(other)))) {
      const file = item instanceof File ? item : item.isFile && (await fileOf(item as FileSystemFileEntry));
      if (holdsModel || !file || !(await takeFile(store, file))) rest.push(item);
    }
    return rest.length ? await readFiles((await Promise.all(rest.map(filesOf))).flat()) : [];
  } catch (error) {
    throw error instanceof DOMException ? new Refusal(`The browser could not read the file: ${error.message}`) : error;
  }
}
