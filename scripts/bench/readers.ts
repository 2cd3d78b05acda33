// The readers of configs, headers and logs, on usual inputs and on the largest.
import { readFileSync } from "node:fs";
import { library } from "../library.js";
import { CONFIG, EXPERT_MODULES, EXPERT_SHAPE, fileOf, ggufHeader, SHAPE, safetensorsHeader } from "./model-files.js";
import { type Table, timesTable } from "./table.js";
import { type Jobs, timeJobs } from "./timing.js";

const SERVING = "(APIServer pid=1) INFO Engine 000: Running: 1 reqs, Waiting: 0 reqs, GPU KV cache usage: 0.8%\n";

const COMPOSE =
  "services:\n  llm:\n    image: vllm/vllm-openai\n    command: Qwen/Qwen3-32B -tp 2 --max-model-len 8192\n";

const sized = (name: string, { length }: { length: number }): string =>
  `${name}, ${Math.ceil(length / 1000).toLocaleString("en")} kB`;

export async function benchReaders(): Promise<Table[]> {
  const configs = {
    "A config": CONFIG,
    "A config that lists every expert": JSON.stringify({
      ...EXPERT_SHAPE,
      quantization_config: { quant_method: "fp8", ignore: EXPERT_MODULES.flat() },
    }),
    "A config of labels": JSON.stringify({
      ...SHAPE,
      id2label: Array.from({ length: 600_000 }, (_, index) => `label number ${index}`),
    }),
  };
  const shards = EXPERT_MODULES.map((modules, index, all) =>
    fileOf(`model-${index + 1}-of-${all.length}.safetensors`, safetensorsHeader(modules)),
  );
  const folder = [fileOf("config.json", Buffer.from(JSON.stringify(EXPERT_SHAPE))), ...shards];
  const startUp = readFileSync("tests/fuzz/seeds/log/vllm", "utf8");

  const jobs: Jobs = {};
  for (const [name, text] of Object.entries(configs)) jobs[sized(name, text)] = () => library.readConfig(text);
  const endless = `{${Array.from({ length: 1_200_000 }, (_, index) => `"k${index}":1`)}}`;
  jobs[sized("A config of 1.2 million keys, refused", endless)] = () => library.readConfig(endless).catch(() => {});
  jobs[`${shards.length} safetensors headers of ${(EXPERT_MODULES.flat().length * 2).toLocaleString("en")} tensors`] =
    () => library.readFiles(folder);
  for (const header of [ggufHeader(32_000, 32), ggufHeader(400_000, 126)]) {
    jobs[sized("A GGUF header", header)] = () => library.readFiles([fileOf("model.gguf", header)]);
  }
  for (const log of [startUp, startUp + SERVING.repeat(300_000)]) {
    jobs[sized("A log", log)] = () => library.compareLog({ models: [] }, log);
  }
  for (const others of [0, 2000]) {
    const command =
      COMPOSE + Array.from({ length: others }, (_, index) => `  web-${index}:\n    image: nginx\n`).join("");
    const question = { models: [], settings: { command, users: 99 } };
    jobs[sized("A compose file, answered with its diffs", command)] = () => library.fit(question);
  }
  return [timesTable("Reading", await timeJobs(jobs, 3))];
}
