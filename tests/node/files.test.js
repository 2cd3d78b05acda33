import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fit, inspect, readFiles, readLink, writeLink } from "../../dist/lib/node.js";
import * as made from "./model-files.js";

const { CONFIG, ENDS, layer, safetensors } = made;
const config = JSON.stringify(CONFIG);

/** Binary files claim to be 100 GB, and fail the test if more than their start is read. */
const drop = (files) =>
  readFiles(
    Object.entries(files).map(([path, content]) => ({
      path,
      size: typeof content === "string" ? Buffer.byteLength(content) : 100e9,
      read: async (start, end) => {
        assert.ok(end <= 4 << 20, `read ${end} bytes of ${path}`);
        return Buffer.from(content).subarray(start, end);
      },
    })),
  );

const read = async (files) => (await inspect({ models: await drop(files) })).data;
const names = async (files) => (await drop(files)).map((model) => model.name);
const single = (tensors, own = CONFIG) => ({
  "config.json": JSON.stringify(own),
  "model.safetensors": safetensors(tensors),
});

test("headers give the exact bytes, and a link carries them", async () => {
  const models = await drop(made.shardedFp8());
  const { data } = await inspect({ models });
  assert.deepEqual([data.weight_bytes, data.parameters, data.confidence], [made.FP8_BYTES, made.PARAMETERS, "exact"]);
  const link = await writeLink({ models });
  assert.ok(link.length < 1000);
  assert.deepEqual((await inspect(await readLink(link))).data, data);
});

test("weights from headers do not outlive a change of the layers", async () => {
  const [model] = await drop(made.shardedFp8());
  for (const layers of [1, 3]) {
    await assert.rejects(
      inspect({ models: [{ config: { ...model.config, num_hidden_layers: layers } }] }),
      /kvcalc_weights/,
    );
  }
});

test("weights from headers are split and converted as those from the config are", async () => {
  const fromHeaders = await drop(single([...ENDS, ...layer(0), ...layer(1)]));
  for (const settings of [{ tp: 4 }, { pp: 2 }, { "weight-dtype": "q4_k_m" }]) {
    const [found, counted] = await Promise.all([fromHeaders, [{ config }]].map((models) => fit({ models, settings })));
    assert.equal(found.data.per_device.weight_bytes, counted.data.per_device.weight_bytes);
  }
});

test("packed weights keep the config's parameters, whatever the quantiser is called", async () => {
  const packed = (name, [rows, columns]) => [
    [`${name}.qweight`, "I32", [columns / 8, rows]],
    [`${name}.scales`, "BF16", [columns / 64, rows]],
  ];
  const own = { ...CONFIG, quantization_config: { quant_method: "next_year" } };
  const data = await read(single([...ENDS, ...layer(0, packed), ...layer(1, packed)], own));
  const bytes = (made.LAYER_PARAMETERS * 4.25) / 8 + 2 * made.OTHER_PARAMETERS;
  assert.deepEqual([data.weight_bytes, data.parameters, data.confidence], [bytes, made.PARAMETERS, "exact"]);
});

test("draft layers and a tied head stored twice are not counted", async () => {
  const data = await read(
    single([...ENDS, ...layer(0), ...layer(1), ...layer(2)], { ...CONFIG, tie_word_embeddings: true }),
  );
  assert.equal(data.weight_bytes, 2 * (made.PARAMETERS - 256_000));
});

test("an unknown family's parameters come from the headers", async () => {
  const novel = ["model.layers.1.novel.weight", "BF16", [1000, 1000]];
  const data = await read(single([...ENDS, ...layer(0), ...layer(1), novel], { ...CONFIG, model_type: "next_year" }));
  assert.deepEqual([data.parameters, data.weight_bytes], [made.PARAMETERS + 1e6, 2 * (made.PARAMETERS + 1e6)]);
});

test("a header longer than the first read is read whole", async () => {
  const header = safetensors([...ENDS, ...layer(0), ...layer(1)], { note: "x".repeat(300_000) });
  assert.equal((await read({ "config.json": config, "model.safetensors": header })).weight_bytes, 2 * made.PARAMETERS);
});

test("second copies, subfolders and other files of a model's folder are passed over", async () => {
  const { "model.safetensors.index.json": _, ...files } = {
    ...made.shardedFp8(),
    "consolidated.safetensors": safetensors(ENDS),
    "inference/config.json": config,
    "tokenizer_config.json": "{}",
    "trainer_state.json": "{}",
    "README.md": "#",
  };
  const folder = Object.fromEntries(Object.entries(files).map(([name, content]) => [`Tiny/${name}`, content]));
  assert.deepEqual(await names(folder), ["Tiny"]);
  assert.equal((await read(folder)).weight_bytes, made.FP8_BYTES);
});

test("with a shard missing or left in Git LFS, the config's count stands and says so", async () => {
  const { "model-00002-of-00002.safetensors": _, ...partial } = made.shardedFp8();
  const pointer = { "config.json": config, "model.safetensors": "version https://git-lfs.github.com/spec/v1\n" };
  for (const files of [partial, pointer]) {
    const { data, report } = await inspect({ models: await drop(files) });
    assert.equal(data.weight_bytes, 2 * made.PARAMETERS);
    assert.match(JSON.stringify(report.notes), /counted from the config/);
  }
});

test("a quantiser's file beside the config is applied", async () => {
  assert.equal(
    (await read({ "config.json": config, "hf_quant_config.json": made.NVFP4_SETTINGS })).weight_bytes,
    made.NVFP4_BYTES,
  );
  const awq = await read({ "config.json": config, "quant_config.json": '{"w_bit": 4, "q_group_size": 128}' });
  assert.equal(awq.weight_bytes, (made.LAYER_PARAMETERS * (4 + 20 / 128)) / 8 + 2 * made.OTHER_PARAMETERS);
  await assert.rejects(read({ "config.json": config, "hf_quant_config.json": "" }), /hf_quant_config.json.*empty/);
});

test("several configs are several models", async () => {
  assert.deepEqual(await names({ "a--b.json": config, "c.txt": config, "config.json": config }), ["a/b", "c", ""]);
  assert.deepEqual(await names({ "x/one/config.json": config, "x/two/config.json": config }), ["one", "two"]);
  assert.deepEqual(await names({ "hub/models--a--b/snapshots/0f/config.json": config }), ["a/b"]);
});

test("of the Hub's cache folder, the main branch's revision is read", async () => {
  const within = (prefix, files) => Object.entries(files).map(([name, content]) => [`${prefix}/${name}`, content]);
  const cache = (files) => Object.fromEntries(within("models--a--b", files));
  const revisions = {
    "blobs/0a": config,
    "trees/1f.json": '{"files": {}}',
    ".no_exist/1f/adapter_config.json": "",
    "snapshots/0e/config.json": JSON.stringify({ ...CONFIG, num_hidden_layers: 9 }),
    ...Object.fromEntries(within("snapshots/1f", made.shardedFp8())),
  };
  const data = await read(cache({ ...revisions, "refs/main": "1f" }));
  assert.deepEqual([data.model, data.weight_bytes], ["a/b", made.FP8_BYTES]);
  await assert.rejects(drop(cache(revisions)), /2 revisions/);
});

test("a GGUF is read in parts, with one projector and no draft, and under any name", async () => {
  const projector = (...tensors) => made.gguf(tensors, { "general.architecture": "clip" });
  const data = await read({
    ...made.splitGguf("m"),
    "mmproj-Q8_0.gguf": projector("v.a.weight", "v.b.weight"),
    "mmproj-f16.gguf": projector("v.a.weight"),
    "mtp-m.gguf": made.gguf(["token_embd.weight"]),
  });
  assert.deepEqual([data.model, data.weight_bytes], ["m", (3 + 1) * 131_072]);
  const long = made.gguf(["token_embd.weight"], { "tokenizer.chat_template": "x".repeat(1_500_000) });
  assert.equal((await read({ "sha256-0f": long })).weight_bytes, 131_072);
});

test("files that hold no model are refused with the cause", async () => {
  const whole = safetensors([...ENDS, ...layer(0), ...layer(1)]);
  const cases = [
    [{ "model.safetensors": whole }, /config\.json with it/],
    [single([...ENDS, ...layer(0)]), /nothing of layer 1/],
    [{ "config.json": config, "model.safetensors": whole.subarray(0, 100) }, /cut short/],
    [{ "config.json": config, "model.safetensors": "<html>not found</html>" }, /not a safetensors file/],
    [{ "config.json": config, "a.safetensors": whole, "b.safetensors": whole }, /two sets of weights/],
    [{ "a.json": config, "b.json": "{" }, /^b\.json: .*ends too early/],
    [{ "tokenizer_config.json": '{"tokenizer_class": "X"}' }, /tokenizer's file/],
    [
      {
        "adapter_config.json": '{"peft_type": "LORA", "base_model_name_or_path": "a/b"}',
        "adapter_model.safetensors": whole,
      },
      /a\/b/,
    ],
    [{ "README.md": "#", LICENSE: "" }, /no config\.json/],
  ];
  for (const [files, message] of cases) await assert.rejects(drop(files), { name: "Refusal", message });
});

test("the command takes a folder, or any one of its files with those that belong to it", (context) => {
  const root = mkdtempSync(join(tmpdir(), "kvcalc-"));
  context.after(() => rmSync(root, { recursive: true }));
  const folders = {
    fp8: made.shardedFp8(),
    fp4: { "config.json": config, "hf_quant_config.json": made.NVFP4_SETTINGS },
    split: { ...made.splitGguf("m"), "other.gguf": made.gguf(["token_embd.weight"]) },
  };
  for (const [folder, files] of Object.entries(folders)) {
    mkdirSync(join(root, folder));
    for (const [name, content] of Object.entries(files)) writeFileSync(join(root, folder, name), content);
  }
  const weigh = (path) =>
    JSON.parse(execFileSync(process.execPath, ["dist/lib/kvcalc.cjs", "inspect", join(root, path), "--json"]))
      .weight_bytes;
  assert.equal(weigh("fp8"), made.FP8_BYTES);
  assert.equal(weigh("fp8/model-00002-of-00002.safetensors"), made.FP8_BYTES);
  assert.equal(weigh("fp4/config.json"), made.NVFP4_BYTES);
  assert.equal(weigh("split/m-00002-of-00002.gguf"), 3 * 131_072);
});
