// Deployment files in and out. Each sample starts Qwen3-32B on two devices, with requests of 8,192 tokens.
import assert from "node:assert/strict";
import { test } from "node:test";
import { parse, parseAllDocuments } from "yaml";
import { check, fit, readLaunch } from "../../dist/lib/node.js";
import { FILES, LLAMA_FILES } from "./deployment-files.js";

const ON_H100 = { device: "h100-sxm" };
const answer = async (settings, models = []) => (await fit({ models, settings: { ...ON_H100, ...settings } })).data;
const figures = ({ devices, context, concurrent_requests, per_device }) => ({
  devices,
  context,
  concurrent_requests,
  per_device,
});
const changedLines = (diff) => diff.split("\n").filter((line) => /^[+-]/.test(line));

for (const [kind, command] of Object.entries(FILES)) {
  test(`${kind}: it is read, also as Windows saves it`, async () => {
    for (const text of [command, `\ufeff${command.replaceAll("\n", "\r\n")}`]) {
      const { model, devices, context, confidence } = await answer({ command: text });
      assert.deepEqual([model, devices, context, confidence], ["Qwen/Qwen3-32B", 2, 8192, "exact"]);
    }
  });

  test(`${kind}: it comes back untouched, or changed in a few lines that read back`, async () => {
    assert.equal((await answer({ command })).command, command);
    for (const changes of [{ context: 4096, "kv-dtype": "fp8", "max-requests": 16 }, { tp: 4 }, { tp: 1 }]) {
      const wanted = await answer({ command, ...changes });
      const { text, diff, notes } = wanted.launch;
      assert.deepEqual(figures(await answer({ command: text })), figures(wanted), text);
      assert.ok(changedLines(diff).length <= 8 && text.includes("hermes"), text);
      if (!/Helm/.test(kind)) assert.deepEqual([notes, text.includes("kvcalc:")], [[], false], text);
    }
  });
}

for (const [kind, command] of Object.entries(LLAMA_FILES)) {
  test(`${kind}: llama.cpp's flags are read, and changed in place`, async () => {
    const { model, settings } = await readLaunch(command);
    assert.deepEqual([model, settings.engine, settings["ctx-size"]], ["Qwen/Qwen3-32B", "llama.cpp", "8192"]);
    const wanted = await answer({ command, "ctx-size": 4096, context: 4096, "kv-dtype": "q8_0" });
    assert.doesNotMatch(wanted.command, /8192|kvcalc:/);
    assert.deepEqual(figures(await answer({ command: wanted.command })), figures(wanted));
  });
}

test("PowerShell passes 3,1 as one word", async () => {
  const { settings } = await readLaunch("$m = 'x.gguf'\n& .\\llama-server.exe -m $m -ts 3,1");
  assert.equal(settings["tensor-split"], "3,1");
});

test("a remedy is a diff of the user's own text", async () => {
  const command = "vllm serve Qwen/Qwen3-32B \\\n  --max-model-len 32768 \\\n  --trust-remote-code";
  const { remedies } = await answer({ command, users: 4 });
  const { diff } = remedies.find(({ settings }) => settings.tp === "2");
  assert.equal(
    diff,
    "@@ -2,2 +2,3 @@\n   --max-model-len 32768 \\\n+  --tensor-parallel-size 2 \\\n   --trust-remote-code",
  );
});

test("a manifest's request and limit follow its flags", async () => {
  const { command } = await answer({ command: FILES.Kubernetes, tp: 4, replicas: 3 });
  const { spec } = parse(command);
  const { limits, requests } = spec.template.spec.containers[0].resources;
  assert.deepEqual([spec.replicas, limits["nvidia.com/gpu"], requests["nvidia.com/gpu"]], [3, 4, 4]);
});

const SETUPS = [
  { tp: 2, replicas: 2, context: 8192 },
  { "weight-dtype": "int4", context: 4096 },
  { "kv-pool": "9GiB", context: 4096 },
  { replicas: 12, context: 4096, users: 3, "kv-heads": 4 },
];
for (const engine of ["vllm", "sglang", "trtllm", "llama.cpp"]) {
  test(`whatever is written for ${engine} reads back to the same answer`, async () => {
    for (const form of ["command", "compose", "kubernetes"]) {
      for (const setup of SETUPS) {
        const own = engine === "llama.cpp" && {
          tp: 1,
          pp: setup.tp,
          "weight-dtype": setup["weight-dtype"] && "q4_k_m",
        };
        const wanted = await answer({ engine, "launch-as": form, ...setup, ...own }, ["Qwen/Qwen3-8B"]);
        assert.equal(wanted.launch.form, form);
        const back = await answer({ command: wanted.command, users: setup.users });
        assert.deepEqual(figures(back), figures(wanted), wanted.command);
      }
    }
  });
}

test("a model's name stays one word of text in every form", async () => {
  const name = `a"b'c $(x) \${HOME}: #d`;
  const write = async (form) =>
    (await answer({ engine: "vllm", "launch-as": form }, [{ preset: "Qwen/Qwen3-8B", name }])).command;
  assert.ok(parse(await write("compose")).services.llm.command.includes(name.replaceAll("$", "$$$$")));
  const [deployment] = parseAllDocuments(await write("kubernetes"));
  assert.ok(deployment.toJS().spec.template.spec.containers[0].args.includes(name.replaceAll("$", "$$$$")));
  assert.equal((await readLaunch(await write("command"))).named_model, name);
});

test("what goes unread is named, or refused", async () => {
  const serve = "vllm serve Qwen/Qwen3-8B";
  for (const [command, named] of [
    [`${serve} $EXTRA_ARGS`, /EXTRA_ARGS/],
    [`${serve} --config /etc/vllm.yaml`, /--config/],
    [`${serve}\nother-tool --max-model-len 4096`, /--max-model-len \(line 2/],
    [`if [ -f big ]; then X="--enforce-eager"; fi\n${serve} $X`, /--enforce-eager \(set in a branch/],
  ]) {
    const { confidence, assumptions } = await answer({ command });
    assert.equal(confidence, "assumed");
    assert.match(assumptions.join(), named);
  }
  await assert.rejects(answer({ command: `${serve} -tp $TP` }), /\$TP/);
  assert.equal((await answer({ command: `${serve} -tp $TP`, variables: "TP=2" })).devices, 2);
  await assert.rejects(answer({ command: "vllm serve /models/ours" }), /does not tell which model/);
});

test("input past the limits is refused", async () => {
  const levels = Array.from(
    { length: 12 },
    (_, level) => `l${level + 1}: &l${level + 1} [${`*l${level}, `.repeat(9)}]`,
  );
  await assert.rejects(readLaunch(`l0: &l0 [vllm]\n${levels.join("\n")}`), /aliases/);
  await assert.rejects(readLaunch(`vllm serve x ${"#".repeat(256 << 10)}`), /256 KiB/);
  await assert.rejects(readLaunch(`a: ${"[".repeat(20_000)}`), { name: "Refusal" });
});

test("check judges each server of a file", async () => {
  const service = (name, flags, gpus = 1) =>
    `  ${name}:\n    image: vllm/vllm-openai\n    gpus: ${gpus}\n    command: ${flags}\n`;
  const file = `services:\n${[
    service("fine", "Qwen/Qwen3-8B --max-model-len 8192"),
    service("crowded", "Qwen/Qwen3-8B --max-model-len 32768"),
    service("heavy", "/m/Llama-3.3-70B-Instruct"),
    service("starved", "Qwen/Qwen3-8B -tp 2 --max-model-len 8192"),
    service("long", "Qwen/Qwen3-0.6B --max-model-len 50000"),
    service("odd", "Qwen/Qwen3-8B --max-model-len 8192 --no-such-flag"),
    service("nameless", "/m/ours"),
  ].join("")}`;
  // An H100 holds some 50 GB of this model's cache: 40 requests of 8k, and 10 of 32k.
  const servers = await check({ settings: { ...ON_H100, users: 20 } }, file);
  assert.equal(servers.map(({ status }) => status).join(), "ok,short,fails,fails,fails,unread,unread");
  await assert.rejects(check({}, file), /needs the device/);
  await assert.rejects(answer({ command: file }), /more than one server.*"crowded"/);
});

test("a written container names an image as its publisher tags it", async () => {
  for (const [engine, version, image] of [
    ["llama.cpp", "v0.4.1", "ghcr.io/ggml-org/llama.cpp:server-cuda-v0.4.1"],
    ["llama.cpp", "9222", "ghcr.io/ggml-org/llama.cpp:server-cuda-b9222"],
    ["vllm", "0.29", "vllm/vllm-openai:v0.29.0"],
    ["ollama", "0.24.0", "ollama/ollama:0.24.0"],
  ]) {
    const settings = { engine, "engine-version": version, device: "rtx-4090", context: "8k", "launch-as": "compose" };
    const { data } = await fit({ models: ["Qwen/Qwen3-8B"], settings });
    assert.ok(data.command.includes(`"${image}"`), data.command);
  }
});

test("an NVFP4 checkpoint's own GGUF file weighs what the checkpoint does", async () => {
  const models = ["nvidia/Qwen3-235B-A22B-NVFP4"];
  const { data } = await fit({ models, settings: { engine: "llama.cpp", device: "mi300x", context: "8k" } });
  const read = await fit({ models, settings: { command: data.command, device: "mi300x" } });
  assert.equal(read.data.per_device.weight_bytes, data.per_device.weight_bytes);
});

test("sums in Python are worked out, or else refused", async () => {
  const script = (length) => `from vllm import LLM\nK = 1024\nllm = LLM("Qwen/Qwen3-8B", max_model_len=${length})`;
  for (const length of ["8 * 1024", "4096+4096", "K * 6 + 2 * K", "16384 // 2"]) {
    assert.equal((await answer({ command: script(length) })).context, 8192, length);
  }
  for (const length of ["(4096) + 4096", "unknown * 8", "K ** 2", "16384 / 3"]) {
    await assert.rejects(answer({ command: script(length) }), /max_model_len/, length);
  }
  const changed = await answer({ command: script("8 * K"), context: 4096 });
  assert.equal((await answer({ command: changed.command })).context, 4096);
});

test("a value that a command prints is refused by that command's name", async () => {
  const command = "N=$(nvidia-smi -L | wc -l)\nvllm serve Qwen/Qwen3-8B -tp $N";
  await assert.rejects(answer({ command }), /as the script runs, by "\$\(nvidia-smi\)"/);
});

test("KServe's least replicas are counted", async () => {
  const command = `apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: llm}
spec:
  predictor:
    minReplicas: 3
    containers:
      - {image: vllm/vllm-openai, args: [Qwen/Qwen3-8B, -tp, "2"]}`;
  assert.equal((await answer({ command })).devices, 6);
});

test("an -ot pattern is read by the tensors that it matches", async () => {
  const read = async (flags) => {
    const command = `llama-server -m Qwen3-30B-A3B-Q4_K_M.gguf -c 8192 ${flags}`;
    const { per_device, assumptions } = await answer({ command });
    return [per_device.weight_bytes, assumptions.some((sentence) => sentence.includes("--override-tensor"))];
  };
  for (const [pattern, same] of [
    ["exps", "--cpu-moe"],
    [String.raw`blk\.\d+\.ffn_(up|down|gate)_exps\.weight`, "--cpu-moe"],
    [String.raw`blk\.([0-9]|1[0-9])\.ffn_.*_exps\.`, "--n-cpu-moe 20"],
  ]) {
    assert.deepEqual(await read(`-ot '${pattern}=CPU'`), await read(same), pattern);
  }
  for (const pattern of ["ffn_(up|down)_exps", "ffn_", String.raw`\.[2-9][0-9]\.ffn_.*_exps`, "[0-9].ffn_.*_exps{1}"]) {
    assert.equal((await read(`-ot '${pattern}=CPU'`))[1], true, pattern);
  }
});
