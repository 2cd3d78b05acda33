// What Enter picks in the page's model box.
import assert from "node:assert/strict";
import { test } from "node:test";
import { catalog } from "../../dist/lib/node.js";
import { searchPresets } from "../../web/inputs/preset-search.ts";

const { presets } = await catalog();
const nameOf = (id) => id.split("/")[1].toLowerCase();

test("a preset typed by its id or its name comes first", () => {
  for (const id of presets) {
    assert.equal(searchPresets(presets, id)[0], id);
    assert.equal(nameOf(searchPresets(presets, nameOf(id))[0]), nameOf(id));
  }
});

test("a name is found however it is spaced, before the models made from it", () => {
  for (const [typed, first] of Object.entries({
    "llama-2-7b": /^meta-llama\/Llama-2-7b/,
    llama3: /^meta-llama\/.*Llama-3/,
    "llama3:8b": /^meta-llama\/Meta-Llama-3-8B/,
    "llama 8b": /^meta-llama\//,
    qwen3: /^Qwen\/Qwen3-/,
    "qwen 32b": /^Qwen\/.*-32B$/,
    "gemma3 27": /^google\/gemma-3-27b/,
  })) {
    assert.match(searchPresets(presets, typed)[0], first, typed);
  }
});
