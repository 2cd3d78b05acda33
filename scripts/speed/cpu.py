"""Times llama.cpp on one CPU core, beside the rate at which that core reads memory.

    python scripts/speed/cpu.py PATH/TO/llama-bench

The build must have the CPU's vector kernels, which conda-forge's lacks.

The models are a few layers of published shapes, with arbitrary weights. Times are the process's CPU time, taken as the
difference of a longer and a shorter run, so that loading and other programs do not count.
"""

import math
import random
import resource
import struct
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ALIGNMENT = 32
VOCABULARY = 512
HEAD = 128
ACTIVE_EXPERTS = 8


@dataclass(frozen=True)
class Type:
    name: str
    code: int
    bytes_each: float


@dataclass(frozen=True)
class Shape:
    name: str
    layers: int
    hidden: int
    heads: int
    kv_heads: int
    mlp: int
    experts: int = 0


F32 = Type("F32", 0, 4)
F16, Q8_0, Q4_K = Type("F16", 1, 2), Type("Q8_0", 8, 34 / 32), Type("Q4_K", 12, 144 / 256)
DENSE = Shape("Qwen3-8B", layers=3, hidden=4096, heads=32, kv_heads=8, mlp=12288)
SPARSE = Shape("Qwen3-30B-A3B", layers=6, hidden=2048, heads=32, kv_heads=4, mlp=768, experts=32)

Tensor = tuple[str, list[int], Type]


def tensors_of(shape: Shape, weights: Type) -> list[Tensor]:
    hidden, queries, keys = shape.hidden, shape.heads * HEAD, shape.kv_heads * HEAD
    matrices = {"attn_q": [hidden, queries], "attn_k": [hidden, keys], "attn_v": [hidden, keys]}
    matrices["attn_output"] = [queries, hidden]
    small = {"attn_norm": [hidden], "ffn_norm": [hidden], "attn_q_norm": [HEAD], "attn_k_norm": [HEAD]}
    for name, sides in {"gate": [hidden, shape.mlp], "up": [hidden, shape.mlp], "down": [shape.mlp, hidden]}.items():
        matrices |= {f"ffn_{name}_exps": [*sides, shape.experts]} if shape.experts else {f"ffn_{name}": sides}
    if shape.experts:
        small["ffn_gate_inp"] = [hidden, shape.experts]
    tensors: list[Tensor] = [("token_embd", [hidden, VOCABULARY], weights), ("output_norm", [hidden], F32)]
    for layer in range(shape.layers):
        tensors += [(f"blk.{layer}.{name}", sides, weights) for name, sides in matrices.items()]
        tensors += [(f"blk.{layer}.{name}", sides, F32) for name, sides in small.items()]
    return tensors


def size_of(tensor: Tensor) -> int:
    return round(math.prod(tensor[1]) * tensor[2].bytes_each)


def packed(text: str) -> bytes:
    return struct.pack("<Q", len(text)) + text.encode()


def write_model(path: Path, shape: Shape, tensors: list[Tensor]) -> None:
    family = "qwen3moe" if shape.experts else "qwen3"
    counts = {
        "block_count": shape.layers,
        "context_length": 32768,
        "embedding_length": shape.hidden,
        "feed_forward_length": shape.mlp,
        "vocab_size": VOCABULARY,
        "attention.head_count": shape.heads,
        "attention.head_count_kv": shape.kv_heads,
        "attention.key_length": HEAD,
        "attention.value_length": HEAD,
    }
    if shape.experts:
        counts |= {"expert_count": shape.experts, "expert_used_count": ACTIVE_EXPERTS}
        counts["expert_feed_forward_length"] = shape.mlp
    keys = [packed(f"{family}.{name}") + struct.pack("<II", 4, count) for name, count in counts.items()]
    keys.append(packed(f"{family}.attention.layer_norm_rms_epsilon") + struct.pack("<If", 6, 1e-6))
    for name, text in {"general.architecture": family, "tokenizer.ggml.model": "none"}.items():
        keys.append(packed(name) + struct.pack("<I", 8) + packed(text))
    header = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(keys)) + b"".join(keys)
    offset = 0
    for tensor in tensors:
        name, sides, kind = tensor
        header += packed(f"{name}.weight") + struct.pack(f"<I{len(sides)}QIQ", len(sides), *sides, kind.code, offset)
        offset += size_of(tensor)

    # Any two of these bytes are a small, normal 16-bit float, so every scale is one too.
    draw = random.Random(1)
    noise = bytes(draw.choice([0x0C, 0x10, 0x14, 0x8C, 0x90, 0x94]) for _ in range(65521))
    floats = struct.pack("<4099f", *(draw.gauss(0, 1) for _ in range(4099)))
    with path.open("wb") as file:
        file.write(header + bytes(-len(header) % ALIGNMENT))
        for tensor in tensors:
            pattern, size = floats if tensor[2] == F32 else noise, size_of(tensor)
            file.write((pattern * (size // len(pattern) + 1))[:size])


def cpu_seconds(bench: str, model: Path, prompt: int, output: int) -> float:
    options = f"-t 1 -r 1 -p {prompt} -n {output} --no-warmup".split()
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    subprocess.run([bench, "-m", str(model), *options], check=True, capture_output=True)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def memory_rate() -> float:
    block = b"\x01" * (1 << 30)
    rates = []
    for _ in range(5):
        start = time.process_time()
        block.find(0)
        rates.append(len(block) / (time.process_time() - start))
    return max(rates)


def main(bench: str) -> None:
    rate = memory_rate()
    print(f"One core reads {rate / 1e9:.1f} GB/s.")
    print("Layers of\tType\tMB a token\tms a token\tShare of that rate\tPrompt GFLOPS")
    for shape, weights in [(DENSE, F16), (DENSE, Q8_0), (DENSE, Q4_K), (SPARSE, Q8_0), (SPARSE, Q4_K)]:
        tensors = tensors_of(shape, weights)
        shares = [ACTIVE_EXPERTS / shape.experts if name.endswith("_exps") else 1 for name, _, _ in tensors]
        read = sum(share * size_of(tensor) for share, tensor in zip(shares, tensors, strict=True))
        flops = 2 * sum(share * math.prod(tensor[1]) for share, tensor in zip(shares, tensors, strict=True))
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder) / "model.gguf"
            write_model(model, shape, tensors)
            start = cpu_seconds(bench, model, 0, 1)
            token = (cpu_seconds(bench, model, 0, 33) - start) / 32
            prompt = (cpu_seconds(bench, model, 64, 1) - start) / 64
        figures = f"{read / 1e6:.0f}\t{token * 1e3:.1f}\t{read / token / rate:.0%}\t{flops / prompt / 1e9:.0f}"
        print(f"{shape.name}\t{weights.name}\t{figures}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
