// Each answer on a warm core, through the library and through Python.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import type { Question } from "../../wasm/src/types.js";
import { library } from "../library.js";
import { CONFIG, fileOf, ggufHeader } from "./model-files.js";
import type { Table } from "./table.js";
import { timeJobs } from "./timing.js";

/** Where scripts/test-python.sh installs the package. */
const PYTHON = "build/venv/bin/python";
const ROUNDS = 21;

type Asked = [answer: "grid" | "inspect" | "fit" | "plan" | "models" | "workload", question: Question];

async function questions(): Promise<Record<string, Asked>> {
  const { presets } = await library.catalog();
  const gguf = await library.readFiles([fileOf("model.gguf", ggufHeader(32_000, 126))]);
  const many = presets
    .filter((id) => /^(Qwen\/Qwen[\d.]+|meta-llama\/Llama-[\d.]+)-[\d.]+B(-\w+)?$/.test(id))
    .slice(0, 20);
  const qwen = ["Qwen/Qwen3-8B"];
  const deepseek = ["deepseek-ai/DeepSeek-V3"];
  const hybrid = ["Qwen/Qwen3.5-397B-A17B"];
  const crowd = (models: Question["models"], settings: Question["settings"]): Question => ({
    models,
    settings: { users: 500, context: "32k", ...settings },
  });
  const h100 = { device: "h100-sxm" };
  const command = "vllm serve Qwen/Qwen3-8B -tp 2 --max-model-len 32K --kv-cache-dtype fp8";
  return {
    "`grid` of a preset": ["grid", { models: qwen }],
    "`grid` of a config's text": ["grid", { models: [{ config: CONFIG }] }],
    "`grid` on an H100, with speeds": ["grid", { models: qwen, settings: h100 }],
    "`grid` of DeepSeek-V3, where nothing fits, with remedies": ["grid", { models: deepseek }],
    [`\`grid\` of ${many.length} models`]: ["grid", { models: many, settings: { memory: "2000GB" } }],
    "`inspect` of one model": ["inspect", { models: qwen }],
    [`\`inspect\` of ${many.length} models, with charts`]: ["inspect", { models: many }],
    "`fit` of a launch command, with speed": ["fit", { models: [], settings: { command, ...h100 } }],
    "`fit`, DeepSeek-V3 for 500 users under vLLM": ["fit", crowd(deepseek, { engine: "vllm" })],
    "`plan`, the same, over the usual 10 devices": ["plan", crowd(deepseek, { engine: "vllm" })],
    "`plan`, the same, over every device": ["plan", crowd(deepseek, { engine: "vllm", devices: "all" })],
    "`plan`, Qwen3.5-397B under SGLang": ["plan", crowd(hybrid, { engine: "sglang" })],
    "`plan`, Qwen3-32B at 20 requests a second": [
      "plan",
      { models: ["Qwen/Qwen3-32B"], settings: { engine: "vllm", rate: 20, prompt: "2k", output: "300" } },
    ],
    "`plan`, DeepSeek-V3 at 30 tokens/s for each of 100 users": [
      "plan",
      crowd(deepseek, { engine: "vllm", users: 100, "tokens-per-second": 30 }),
    ],
    "`plan`, a GGUF of 126 layers under llama.cpp": ["plan", crowd(gguf, { engine: "llama.cpp", users: 32 })],
    "`models` that run on an RTX 4090": ["models", { models: [], settings: { device: "rtx-4090" } }],
    "`workload`, a public trace's summary": ["workload", { models: qwen, settings: h100 }],
  };
}

function timeInPython(asked: Record<string, Asked>): Record<string, number> {
  if (!existsSync(PYTHON)) return {};
  const input = JSON.stringify(asked);
  return JSON.parse(execFileSync(PYTHON, ["scripts/bench/answers.py", String(ROUNDS)], { input, encoding: "utf8" }));
}

export async function benchAnswers(): Promise<Table[]> {
  const asked = await questions();
  const jobs = Object.entries(asked).map(([name, [answer, question]]) => [name, () => library[answer](question)]);
  const times = await timeJobs(Object.fromEntries(jobs), ROUNDS);
  const python = timeInPython(asked);
  const rows = [...times].map(([name, time]) => [name, time, python[name]]);
  return [{ headings: ["Answer", "Library, ms", "Python, ms"], rows }];
}
