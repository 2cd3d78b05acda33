// Ollama, run on small models of five families: the last release that has a runner of its own, and the newest.
import { join } from "node:path";
import type { Judge } from "../judge.js";
import { allocated, fitOf, ggufModel, inScratchFolder, type Settings } from "../llamacpp/asking.js";
import { keysOf, type Shape, writeGguf } from "../llamacpp/gguf.js";
import { installBuilt, installFromSource, load } from "./server.js";

interface Row {
  version: string;
  architecture: Shape["architecture"];
  /** The variables and the Modelfile. */
  script: string;
  /** What its own runner allocated, or the flags that it gave llama-server. */
  mebibytes?: number;
  flags?: string;
}

const WITH_OWN_RUNNER = "0.24.0";
const PRINTED_MIB = 0.051;
const SMALL = { layers: 6, hidden: 128, heads: 4, kvHeads: 4, headSize: 128, mlp: 64, vocabulary: 64, context: 40960 };
const SHAPES: Shape[] = [
  { ...SMALL, architecture: "llama" },
  { ...SMALL, architecture: "qwen3" },
  { ...SMALL, architecture: "qwen3moe", experts: [4, 2] },
  { ...SMALL, architecture: "gemma3", window: 1024, tied: true },
  { ...SMALL, architecture: "gpt-oss", window: 128, experts: [4, 2] },
];
const CASES: [variables: Settings, parameters: string][] = [
  [{}, ""],
  [{ OLLAMA_CONTEXT_LENGTH: "9000", OLLAMA_NUM_PARALLEL: "3", OLLAMA_KV_CACHE_TYPE: "q8_0" }, ""],
  [{ OLLAMA_CONTEXT_LENGTH: "65536", OLLAMA_FLASH_ATTENTION: "1", OLLAMA_KV_CACHE_TYPE: "q4_0" }, ""],
  [
    { OLLAMA_CONTEXT_LENGTH: "2048", OLLAMA_NUM_PARALLEL: "2", OLLAMA_FLASH_ATTENTION: "0" },
    "PARAMETER num_ctx 8192\nPARAMETER num_batch 256\nPARAMETER num_gpu 7\n",
  ],
];

const scriptOf = (variables: Settings, modelfile: string): string =>
  `${Object.entries(variables)
    .map(([name, value]) => `${name}=${value} `)
    .join("")}ollama serve &\ncat > Modelfile <<EOF\n${modelfile}EOF`;

function readLog(log: string): Pick<Row, "mebibytes" | "flags"> {
  const flags = /given: .* (-c \d+ .*)/.exec(log)?.[1];
  if (flags) return { flags: flags.match(/(-c|-np|-b|-ub|-ngl|--cache-type-.|--flash-attn) \S+/g)?.join(" ") ?? "" };
  // Where llama.cpp's library allocates the cache, Ollama's own line is only an estimate.
  const allocations = [...log.matchAll(/KV buffer size = +([\d.]+) MiB/g)];
  const sizes = allocations.length > 0 ? allocations : [...log.matchAll(/"kv cache" device=CPU size="([\d.]+) MiB/g)];
  if (sizes.length === 0) throw new Error(`Ollama loaded nothing:\n${log}`);
  return { mebibytes: sizes.reduce((sum, size) => sum + Number(size[1]), 0) };
}

async function mebibytesOf(architecture: string, settings: Settings): Promise<number> {
  const shape = SHAPES.find((one) => one.architecture === architecture);
  // A card that is too small for a longer default context, as the judge has none.
  const answer = await fitOf(ggufModel(architecture, shape ? keysOf(shape) : {}), {
    ...settings,
    weights: "4MB",
    memory: "16GB",
  });
  return answer ? allocated(answer) / 2 ** 20 : 0;
}

export const judge: Judge<Row> = {
  async ask(wanted) {
    const newest = installFromSource(wanted);
    const rows: Row[] = [];
    for (const { version, program } of [{ version: WITH_OWN_RUNNER, program: installBuilt(WITH_OWN_RUNNER) }, newest]) {
      for (const shape of SHAPES) {
        for (const [variables, parameters] of CASES) {
          const modelfile = `FROM ./model.gguf\n${parameters}`;
          const log = await inScratchFolder((folder) => {
            writeGguf(join(folder, "model.gguf"), shape, true);
            return load(program, folder, variables, modelfile);
          });
          rows.push({
            version,
            architecture: shape.architecture,
            script: scriptOf(variables, modelfile),
            ...readLog(log),
          });
        }
      }
    }
    return { version: newest.version, rows };
  },

  async differences({ rows }) {
    const differences: string[] = [];
    for (const { version, architecture, script, mebibytes, flags } of rows) {
      const ours = await mebibytesOf(architecture, { command: script, "engine-version": version });
      const theirs = mebibytes ?? (await mebibytesOf(architecture, { command: `llama-server ${flags}` }));
      if (ours > 0 && Math.abs(ours - theirs) <= PRINTED_MIB) continue;
      differences.push(
        `${version}, ${architecture}, ${JSON.stringify(script)}: ${theirs} MiB, and kvcalc says ${ours}`,
      );
    }
    return differences;
  },
};
