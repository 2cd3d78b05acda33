import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { FILES } from "./deployment-files.js";
import { kvcalc } from "./fixtures.js";

const folder = mkdtempSync(join(tmpdir(), "kvcalc-"));
after(() => rmSync(folder, { recursive: true }));

function saved(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const compose = saved("compose.yaml", Buffer.from(`\ufeff${FILES.compose}`, "utf16le"));
const json = (args, input) => JSON.parse(kvcalc([...args, "--json"], input).stdout);

test("check prints a line for each deployment, and fails if one does", () => {
  const check = (...args) => kvcalc(["check", ...args, "--device", "h100-sxm"]);
  const good = check(compose, saved("serve.sh", FILES["a script"]), "--users", "20");
  assert.equal(good.status, 0);
  assert.match(good.stdout, /^ok .*compose\.yaml \(llm\): room for .*\nok .*serve\.sh.*\n$/);
  assert.equal(check(compose, "--users", "200").status, 1);
  assert.equal(check(compose, saved("notes.txt", "no server here")).status, 1);
  assert.equal(check(join(folder, "missing.yaml")).status, 2);
});

test("a comment does not talk a check past the flags", () => {
  const line = "# kvcalc: ctx-size='' slots=''\nllama-server -m Qwen3-8B-Q4_K_M.gguf -c 8192 -np 1";
  assert.match(kvcalc(["check", "-", "--device", "h100-sxm", "--users", "4"], line).stdout, /^short/);
});

test("an empty value clears a flag, in the answer and in the file", () => {
  const { devices, command } = json(["fit", compose, "--device", "h200", "--tp", ""]);
  assert.equal(devices, 1);
  assert.doesNotMatch(command, /tensor-parallel|\}\n.*\}\n {4}deploy/);
  const line = "vllm serve Qwen/Qwen3-8B --kv-cache-memory-bytes 10G --port 1";
  assert.equal(json(["fit", "--command", line, "--kv-pool="]).command, "vllm serve Qwen/Qwen3-8B --port 1");
});

test("with --csv, warnings go to standard error", () => {
  const { stdout, stderr } = kvcalc(["--command", "vllm serve Qwen/Qwen3-8B --no-such-flag", "--csv"]);
  assert.match(stdout, /^model,/);
  assert.match(stderr, /--no-such-flag/);
});

test("a log's link opens on the same answer", () => {
  const log = `${"INFO nothing of note\n".repeat(500)}${readFileSync("tests/fuzz/seeds/log/vllm", "utf8")}`;
  const [link] = /http:[^)\s]+/.exec(kvcalc(["fit", "--log", "-", "--markdown"], log).stdout);
  assert.deepEqual(json([link]).lines, json(["fit", "--log", "-"], log).lines);
});

test("a link leaves out a command's keys", () => {
  const link = kvcalc([
    "link",
    "--command",
    "vllm serve Qwen/Qwen3-8B --api-key hunter2 --max-num-batched-token 512",
  ]).stdout.trim();
  assert.equal(json(["fit", link]).command, "vllm serve Qwen/Qwen3-8B --api-key REDACTED --max-num-batched-token 512");
});

test("Ollama's tags, Modelfiles and variables are read", () => {
  assert.equal(json(["fit", "qwen3:8b"]).engine, "ollama");
  assert.equal(json(["fit", saved("Modelfile", "FROM qwen3:8b\nPARAMETER num_ctx 16384\n")]).context, 16_384);
  const { command } = json(["fit", "Qwen3-8B", "--command", "export OLLAMA_CONTEXT_LENGTH=8192", "--kv-dtype", "q8_0"]);
  assert.match(command, /^export OLLAMA_KV_CACHE_TYPE=q8_0$/m);
});

test("a .log file needs no flag", () => {
  const log = saved("server.log", readFileSync("tests/fuzz/seeds/log/vllm"));
  assert.deepEqual(json([log]), json(["fit", "--log", log]));
  assert.equal(json([log]).model, "Qwen/Qwen3-8B");
  assert.match(kvcalc([log, "--log", log]).stderr, /one log/);
});
