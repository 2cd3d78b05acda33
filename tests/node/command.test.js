import assert from "node:assert/strict";
import { test } from "node:test";
import { writeLink } from "../../dist/lib/node.js";
import { HOSTILE_NAME, kvcalc, SMALL_CONFIG } from "./fixtures.js";

test("two presets give the 24-row grid as CSV", () => {
  const lines = kvcalc(["Qwen/Qwen3-8B", "Qwen/Qwen3-32B", "--csv"]).stdout.trimEnd().split("\n");
  assert.equal(lines.length, 25);
  assert.equal(lines[0], "model,variant,kv_bytes_per_token,context,kv_gb_per_request,concurrent_requests_80gb,note");
  assert.equal(lines[3], "Qwen/Qwen3-8B,As shipped,147456,32768,4.831838,12,");
});

test("the count's column is named for the memory in use", () => {
  const header = (...flags) => kvcalc(["Qwen/Qwen3-8B", "--csv", ...flags]).stdout.split(",")[5];
  assert.equal(header("--memory", "24GiB"), "concurrent_requests_24gib");
  assert.equal(header("--device", "h100-sxm", "--tp", "2"), "concurrent_requests_2xh100_sxm");
});

test("a link made from standard input answers as the config did", () => {
  const flags = ["--context", "10000", "--overhead", "5%+1GB"];
  const direct = kvcalc(["-", "--json", ...flags], JSON.stringify(SMALL_CONFIG)).stdout;
  assert.equal(JSON.parse(direct).rows[0].kv_bytes_per_request, 245_760_000);
  const link = kvcalc(
    ["link", "-", "--site", "https://example.org/kv/", ...flags],
    JSON.stringify(SMALL_CONFIG),
  ).stdout.trim();
  assert.match(link, /^https:\/\/example\.org\/kv\/#v=1&/);
  assert.equal(kvcalc([link, "--json"]).stdout, direct);
});

test("a short preset id is written out in links and launch commands", () => {
  assert.match(kvcalc(["link", "qwen3-8b"]).stdout, /model=Qwen\/Qwen3-8B&/);
  assert.match(kvcalc(["fit", "qwen3-8b", "--engine", "vllm"]).stdout, /vllm serve Qwen\/Qwen3-8B /);
});

for (const [args, cause] of [
  [["fit", "Qwen/Qwen3-8B", "--contxt", "8k"], /Did you mean context/],
  [["Qwen/Qwen3-8B", "--context"], /needs a value/],
  [["Qwen/Qwen3-8B", "--tp", "2", "--tp", "4"], /twice/],
  [["Qwen/Qwen3-8B", "--memory", "80"], /unit/],
  [["Qwen/Qwen3-8B", "--tp", "-2"], /tp cannot be "-2"/],
  [["Qwen/Qwen3-8B", "--device", "h100-sxn"], /h100-sxm/],
  [["fit"], /Name a model/],
  [["#v=1&model=some/other"], /itself as the MODEL/],
  [["#v=1&begin&model=Qwen/Qwen3-8B&context=3"], /cut off/],
]) {
  test(`${args.join(" ")} is refused, with the cause`, () => {
    const { status, stdout, stderr } = kvcalc(args);
    assert.deepEqual({ status, stdout }, { status: 2, stdout: "" });
    assert.match(stderr, cause);
  });
}

test("a stranger's model name stays text in every form of output", async () => {
  const link = await writeLink({ models: [{ name: HOSTILE_NAME, config: SMALL_CONFIG }] });
  for (const form of [[], ["--csv"], ["--json"], ["--markdown"]]) {
    const { stdout } = kvcalc([link, ...form]);
    assert.ok(stdout.includes("cmd") && !stdout.includes("\u001b"), `with ${form}`);
  }
  assert.match(kvcalc([link, "--csv"]).stdout, /^"'=cmd/m);
  assert.doesNotMatch(kvcalc([link, "--markdown"]).stdout, /<img|[^\\]\[a\]|cmd\|/);
});
