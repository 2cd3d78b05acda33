// GGUF files of a few families at any shape. Their weights are zeros, and take no room on most file systems.
import { truncateSync, writeFileSync } from "node:fs";

export interface Shape {
  architecture: "llama" | "qwen3" | "qwen3moe" | "gemma3" | "gpt-oss";
  layers: number;
  hidden: number;
  heads: number;
  kvHeads: number;
  headSize: number;
  mlp: number;
  vocabulary: number;
  context: number;
  experts?: [all: number, active: number];
  window?: number;
  tied?: boolean;
}

type Value = number | string | string[] | { float: number } | { integers: number[] };
type Tensor = [name: string, ...dimensions: number[]];

const TYPE = { u32: 4, i32: 5, f32: 6, string: 8, array: 9 };
const [F32, F16] = [0, 1];
const ALIGNMENT = 32;

export function keysOf(shape: Shape): Record<string, number> {
  return {
    block_count: shape.layers,
    context_length: shape.context,
    embedding_length: shape.hidden,
    feed_forward_length: shape.mlp,
    vocab_size: shape.vocabulary,
    "attention.head_count": shape.heads,
    "attention.head_count_kv": shape.kvHeads,
    "attention.key_length": shape.headSize,
    "attention.value_length": shape.headSize,
    "rope.dimension_count": shape.headSize,
    ...(shape.window && { "attention.sliding_window": shape.window }),
    ...(shape.experts && {
      expert_count: shape.experts[0],
      expert_used_count: shape.experts[1],
      expert_feed_forward_length: shape.mlp,
    }),
  };
}

function layerOf({ architecture, hidden, heads, kvHeads, headSize, mlp, experts }: Shape): Tensor[] {
  const [suffix, copies] = experts ? ["_exps", [experts[0]]] : ["", []];
  const matrices: Tensor[] = [
    ["attn_q", hidden, heads * headSize],
    ["attn_k", hidden, kvHeads * headSize],
    ["attn_v", hidden, kvHeads * headSize],
    ["attn_output", heads * headSize, hidden],
    [`ffn_gate${suffix}`, hidden, mlp, ...copies],
    [`ffn_up${suffix}`, hidden, mlp, ...copies],
    [`ffn_down${suffix}`, mlp, hidden, ...copies],
  ];
  if (experts) matrices.push(["ffn_gate_inp", hidden, experts[0]]);
  const small: Tensor[] = [["attn_norm", hidden]];
  if (architecture !== "gpt-oss") small.push(["ffn_norm", hidden]);
  if (/qwen3|gemma3/.test(architecture)) small.push(["attn_q_norm", headSize], ["attn_k_norm", headSize]);
  if (/gemma3|gpt-oss/.test(architecture)) small.push(["post_attention_norm", hidden]);
  if (architecture === "gemma3") small.push(["post_ffw_norm", hidden]);
  if (architecture === "gpt-oss") small.push(["attn_sinks", heads]);
  const biased = architecture === "gpt-oss" ? matrices : [];
  return [
    ...[...matrices, ...small].map(([name, ...sides]): Tensor => [`${name}.weight`, ...sides]),
    ...biased.map(([name, , ...outputs]): Tensor => [`${name}.bias`, ...outputs]),
  ];
}

function tensorsOf(shape: Shape): Tensor[] {
  const tensors: Tensor[] = [
    ["token_embd.weight", shape.hidden, shape.vocabulary],
    ["output_norm.weight", shape.hidden],
  ];
  if (!shape.tied) tensors.push(["output.weight", shape.hidden, shape.vocabulary]);
  for (let layer = 0; layer < shape.layers; layer++) {
    for (const [name, ...sides] of layerOf(shape)) tensors.push([`blk.${layer}.${name}`, ...sides]);
  }
  return tensors;
}

const u32 = (...numbers: number[]): Buffer => Buffer.from(Uint32Array.from(numbers).buffer);
const u64 = (...numbers: number[]): Buffer => Buffer.from(BigUint64Array.from(numbers, BigInt).buffer);
const text = (string: string): Buffer => Buffer.concat([u64(Buffer.byteLength(string)), Buffer.from(string)]);
const aligned = (bytes: number): number => Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;

function encoded(value: Value): Buffer[] {
  if (typeof value === "number") return [u32(TYPE.u32, value)];
  if (typeof value === "string") return [u32(TYPE.string), text(value)];
  if (Array.isArray(value)) return [u32(TYPE.array, TYPE.string), u64(value.length), ...value.map(text)];
  if ("float" in value) return [u32(TYPE.f32), Buffer.from(Float32Array.of(value.float).buffer)];
  return [u32(TYPE.array, TYPE.i32), u64(value.integers.length), u32(...value.integers)];
}

/** Ollama wants a tokenizer, however poor. llama.cpp does without. */
function tokenizerOf(vocabulary: number): Record<string, Value> {
  const tokens = Array.from({ length: vocabulary }, (_, index) => `t${index}`);
  return {
    "tokenizer.ggml.model": "gpt2",
    "tokenizer.ggml.pre": "default",
    "tokenizer.ggml.tokens": tokens,
    "tokenizer.ggml.token_type": { integers: tokens.map(() => 1) },
    "tokenizer.ggml.merges": ["t 0"],
  };
}

export function writeGguf(path: string, shape: Shape, withTokenizer = false): void {
  const own: Record<string, Value> = { ...keysOf(shape), "attention.layer_norm_rms_epsilon": { float: 1e-6 } };
  const keys: [string, Value][] = [
    ["general.architecture", shape.architecture],
    ["general.file_type", F16],
    ...Object.entries(own).map(([key, value]): [string, Value] => [`${shape.architecture}.${key}`, value]),
    ...Object.entries(withTokenizer ? tokenizerOf(shape.vocabulary) : { "tokenizer.ggml.model": "none" }),
  ];
  const tensors = tensorsOf(shape);
  const parts = [Buffer.from("GGUF"), u32(3), u64(tensors.length, keys.length)];
  for (const [key, value] of keys) parts.push(text(key), ...encoded(value));
  let offset = 0;
  for (const [name, ...sides] of tensors) {
    const isHalf = sides.length > 1 && name.endsWith("weight") && !name.includes("gate_inp");
    parts.push(text(name), u32(sides.length), u64(...sides), u32(isHalf ? F16 : F32), u64(offset));
    offset += aligned(sides.reduce((bytes, side) => bytes * side, isHalf ? 2 : 4));
  }
  const header = Buffer.concat(parts);
  writeFileSync(path, header);
  truncateSync(path, aligned(header.length) + offset);
}
