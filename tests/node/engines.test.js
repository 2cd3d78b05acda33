import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { compareLog, fit, grid } from "kvcalc";
import { tsImport } from "tsx/esm/api";
import { kvcalc } from "./fixtures.js";

const LOG = "tests/fuzz/seeds/log/vllm";
const log = readFileSync(LOG, "utf8");

const { quantile, scoreLogs } = await tsImport("../../scripts/accuracy/engine-logs.ts", import.meta.url);
const logs = (await scoreLogs()).filter(({ engine }) => engine === "vllm");

test("a log's own pool gives its tokens", () => {
  const group = logs.filter(({ fromPool }) => fromPool !== undefined);
  assert.ok(group.length >= 85);
  for (const { fromPool, name } of group) assert.ok(Math.abs(fromPool) < 0.01, `${name}: ${fromPool}`);
});

test("vLLM 0.19 on H100 is predicted within 2%, log by log", () => {
  const group = logs.filter(
    ({ name }) => name.includes("on h100-sxm, 0.19.0") && name.includes("--max-model-len 8192"),
  );
  assert.ok(group.length >= 30);
  for (const { pool, tokens, name } of group) assert.ok(Math.abs(pool ?? tokens) < 0.02, name);
});

// The figures of docs/accuracy.md.
for (const [use, isSeveral, count, median, high, outside] of [
  ["fitted", false, 112, 0.005, 0.03, 1],
  ["fitted", true, 36, 0.02, 0.16, 1],
  ["held-out", false, 18, 0.02, 0.38, 0],
  ["held-out", true, 8, 0.04, 0.78, 0],
]) {
  test(`${use} logs on ${isSeveral ? "several devices" : "one device"} are as near as was measured`, () => {
    const group = logs.filter((each) => each.use === use && each.devices > 1 === isSeveral);
    const errors = group.map(({ pool, tokens }) => pool ?? tokens);
    assert.ok(group.length >= count && errors.every(Number.isFinite));
    assert.ok(quantile(errors, 0.5) < median && quantile(errors, 0.9) < high);
    assert.ok(group.filter(({ inRange }) => inRange === false).length <= outside);
  });
}

test("a log's settings give the grid its pool, and clear another deployment's", async () => {
  const settings = { engine: "sglang", tp: "4", "kv-dtype": "fp8", "engine-version": "0.5.20", context: "8k,32k" };
  const { data } = await compareLog({ models: [], settings }, log);
  assert.equal(data.model, "Qwen/Qwen3-8B");
  assert.equal(data.lines.find(({ figure }) => figure === "Tokens").from_measured_pool, 418_688);

  const adopted = { ...settings, ...data.settings, context: settings.context, variants: "shipped" };
  const { rows } = (await grid({ models: [data.model], settings: adopted })).data;
  assert.deepEqual(
    rows.map((row) => row.concurrent_requests),
    [51, 12],
  );
});

test("a pipeline's measured pool is that of its fullest stage", async () => {
  const staged = log
    .replace("'max_model_len'", "'pipeline_parallel_size': 2, 'max_model_len'")
    .replace("418,688", "819,200");
  const { data } = await compareLog({ models: [] }, staged);
  assert.equal(data.lines.find(({ figure }) => figure === "Tokens").from_measured_pool, 819_200);
  assert.match(data.settings["kv-pool"], /^5760[01]MiB$/); // 18 layers of 4,096 B a token
});

test("a log of another model is said to be one", async () => {
  const { data } = await compareLog({ models: ["Qwen/Qwen3-32B"] }, log);
  assert.match(data.warnings.join(" "), /weights are not those of.*does not give the log's tokens/s);
});

test("the command reads a log", () => {
  assert.match(kvcalc(["fit", "--log", LOG]).stdout, /Cache pool 57\.50 GiB in the log, and 57\.\d\d GiB predicted/);
  assert.equal(kvcalc(["fit", "--log", "package.json"]).status, 2);
});

test("a shell hands a written command's model name over unchanged", {
  skip: process.platform === "win32",
}, async () => {
  const name = 'it\'s $(echo x) `echo y`; "z" *';
  const config = { model_type: "llama", hidden_size: 64, num_hidden_layers: 2, num_attention_heads: 4 };
  const { data } = await fit({ models: [{ name, config }], settings: { engine: "vllm", weights: "1GB" } });
  const shell = spawnSync("sh", ["-c", `vllm() { printf %s "$2"; }\n${data.command}`], { encoding: "utf8" });
  assert.equal(shell.stdout, name);
});
