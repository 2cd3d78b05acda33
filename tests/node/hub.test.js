import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { inspect, lookUp } from "../../dist/lib/node.js";
import { COMMIT, startHub } from "./mock-hub.js";
import * as made from "./model-files.js";

const TOKEN = "hf_example";
const configOnly = { "config.json": JSON.stringify(made.CONFIG) };
const small = made.gguf(["token_embd.weight"]);

const hub = await startHub({
  "org/plain": { files: configOnly, revisions: ["main", "v1.0", "refs/pr/3"] },
  "org/sharded": { files: made.shardedFp8() },
  "org/endless": { files: made.shardedFp8(), endless: true },
  "org/modelopt": { files: { ...configOnly, "hf_quant_config.json": made.NVFP4_SETTINGS } },
  "org/gated": { files: made.shardedFp8(), token: TOKEN },
  "org/one": {
    files: {
      "README.md": "#",
      "mmproj.gguf": made.gguf(["v.a.weight"], { "general.architecture": "clip" }),
      "one.gguf": small,
    },
  },
  "org/many-GGUF": {
    files: { ...configOnly, "m-Q4_K_M.gguf": small, "m-IQ4_K_M.gguf": small, ...made.splitGguf("Q8_0/m-Q8_0") },
  },
  "org/long-GGUF": {
    files: { ...Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`${at}.md`, "#"])), "m-Q6_K.gguf": small },
  },
  "org/bad-header": { files: { ...configOnly, "model.safetensors": "<html>Bad gateway</html>" } },
  "org/adapter": { files: { "adapter_config.json": '{"peft_type": "LORA", "base_model_name_or_path": "org/plain"}' } },
  "org/empty": { files: {} },
  "org/busy": { status: 429, headers: { RateLimit: '"resolvers";r=0;t=42' } },
  "org/broken": { status: 503 },
  "org/expired": { status: 401, headers: { "X-Error-Message": "Invalid credentials in Authorization header" } },
});
after(hub.close);

const find = (id, options) => lookUp(id, { endpoint: hub.endpoint, ...options });
const weigh = async (id, options) => (await inspect({ models: [await find(id, options)] })).data.weight_bytes;

test("an id, or the address of any of a model's pages, names the model and the revision", async () => {
  const cases = [
    ["org/plain", "main"],
    [" org/plain@v1.0 ", "v1.0"],
    ["org/plain@refs/pr/3", "refs%2Fpr%2F3"],
    ["hf.co/org/plain/", "main"],
    ["hf://org/plain", "main"],
    ["hf://models/org/plain@v1.0", "v1.0"],
    ["https://huggingface.co/org/plain/discussions/2?x=1#y", "main"],
    ["https://huggingface.co/org/plain/blob/v1.0/config.json", "v1.0"],
    ["https://huggingface.co/org/plain/tree/refs%2Fpr%2F3", "refs%2Fpr%2F3"],
    [`${hub.endpoint}/org/plain/resolve/refs/pr/3/config.json?download=true`, "refs%2Fpr%2F3"],
  ];
  for (const [typed, revision] of cases) {
    hub.requests.length = 0;
    assert.equal(await weigh(typed), 2 * made.PARAMETERS);
    const [first, ...later] = hub.requests.map(({ url }) => url);
    assert.equal(first, `/org/plain/resolve/${revision}/config.json`);
    assert.deepEqual(
      later.filter((url) => !url.includes(COMMIT)),
      [],
    );
  }
});

test("headers and a quantiser's file give the weights", async () => {
  assert.equal(await weigh("org/sharded"), made.FP8_BYTES);
  assert.equal(await weigh("org/endless"), made.FP8_BYTES);
  assert.equal(await weigh("org/modelopt"), made.NVFP4_BYTES);
});

test("a GGUF is chosen by path or quantisation, or from a list", async () => {
  assert.equal(await weigh("org/one"), 2 * 131_072);
  assert.equal((await find("org/many-GGUF:q4_k_m")).name, "m-Q4_K_M");
  assert.equal((await find("huggingface.co/org/many-GGUF?show_file_info=m-IQ4_K_M.gguf")).name, "m-IQ4_K_M");
  for (const id of ["org/many-GGUF:Q8_0", "org/many-GGUF/Q8_0", "org/many-GGUF/Q8_0/m-Q8_0-00001-of-00002.gguf"]) {
    assert.equal(await weigh(id), 3 * 131_072);
  }
  await assert.rejects(find("org/many-GGUF"), ({ message }) => {
    const choices = ["Q8_0/m-Q8_0-00001-of-00002.gguf", "m-IQ4_K_M.gguf", "m-Q4_K_M.gguf"];
    assert.deepEqual(
      message.split("\n").slice(1),
      choices.map((path) => `org/many-GGUF/${path}`),
    );
    return true;
  });
});

test("a GGUF is found on the last of many pages", async () => {
  assert.equal((await find("org/long-GGUF:Q6_K")).name, "m-Q6_K");
});

test("headers that cannot be read leave the weights assumed", async () => {
  const { data } = await inspect({ models: [await find("org/bad-header")] });
  assert.deepEqual([data.weight_bytes, data.confidence], [2 * made.PARAMETERS, "assumed"]);
  assert.match(data.assumptions.join(), /headers could not be read/);
});

test("the command takes the token that the Hub's client saved, unless told not to", async (context) => {
  const home = mkdtempSync(join(tmpdir(), "kvcalc-"));
  context.after(() => rmSync(home, { recursive: true }));
  writeFileSync(join(home, "token"), `${TOKEN}\n`);
  const run = (more) =>
    promisify(execFile)(process.execPath, ["dist/lib/kvcalc.cjs", "inspect", "hf://models/org/gated", "--json"], {
      env: { HF_ENDPOINT: hub.endpoint, HF_HOME: home, ...more },
    });
  assert.equal(JSON.parse((await run()).stdout).weight_bytes, made.FP8_BYTES);
  await assert.rejects(run({ HF_HUB_DISABLE_IMPLICIT_TOKEN: "1" }), /is gated/);
});

test("each failure has its own message", async () => {
  const cases = [
    ["org/gated", /is gated\. Accept the licence/],
    ["org/gated", /this token has no access/, "hf_other"],
    ["org/expired", /invalid or has expired/, "hf_other"],
    ["org/plain", /characters that no token has/, "hf_a\nb"],
    ["org/absent", /not found on the Hub, or is private/],
    ["org/plain@v9", /no revision "v9"/],
    ["org/empty", /no config\.json or GGUF/],
    ["org/one/two.gguf", /no file two\.gguf/],
    ["org/one:Q2_K", /no GGUF file for "Q2_K"/],
    ["org/adapter", /base model, "org\/plain"/],
    ["org/busy", /rate limit.* 42 seconds/],
    ["org/broken", /HTTP 503/],
    ["two words", /not a Hub id/],
    ["https://huggingface.co/datasets/org/plain", /not the page of a model/],
  ];
  for (const [id, message, token] of cases) await assert.rejects(find(id, { token }), { name: "Refusal", message });

  const closed = await startHub({});
  closed.close();
  await assert.rejects(find("org/plain", { endpoint: closed.endpoint }), { code: "unavailable", message: /offline/ });
});

test("a token goes to the endpoint alone", async (context) => {
  const other = await startHub({});
  context.after(other.close);
  await assert.rejects(find(`${other.endpoint}/org/plain`, { token: TOKEN }), /is not the Hugging Face Hub/);
  assert.deepEqual(other.requests, []);

  hub.fileRequests.length = 0;
  assert.equal(await weigh("org/gated", { token: TOKEN }), made.FP8_BYTES);
  await find("org/many-GGUF:Q8_0", { token: TOKEN });
  assert.ok(hub.fileRequests.length > 0);
  assert.ok(!JSON.stringify(hub.fileRequests).includes(TOKEN));
});

test("the command honours HF_ENDPOINT and HF_TOKEN, and a preset or a link contacts nobody", async () => {
  const env = { ...process.env, HF_ENDPOINT: hub.endpoint, HF_TOKEN: TOKEN };
  const run = async (...args) =>
    (await promisify(execFile)(process.execPath, ["dist/lib/kvcalc.cjs", ...args], { env })).stdout;
  const link = (await run("link", "org/gated")).trim();
  hub.requests.length = 0;
  assert.equal(JSON.parse(await run("inspect", link, "--json")).weight_bytes, made.FP8_BYTES);
  await run("Qwen/Qwen3-8B");
  assert.deepEqual(hub.requests, []);
});
