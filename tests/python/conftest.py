import json
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def config():
    """2 × 24 layers × 4 KV heads × 64 × 2 B = 24,576 B a token."""
    return {
        "model_type": "llama",
        "num_hidden_layers": 24,
        "hidden_size": 1024,
        "num_attention_heads": 16,
        "num_key_value_heads": 4,
        "intermediate_size": 4096,
        "vocab_size": 32000,
        "max_position_embeddings": 131072,
    }


@pytest.fixture
def command():
    """What the built command prints with --json."""

    def run(*args):
        line = ["node", ROOT / "dist/lib/kvcalc.cjs", *map(str, args), "--json"]
        return json.loads(subprocess.run(line, capture_output=True, check=False).stdout)

    return run


@pytest.fixture(scope="session")
def model_files(tmp_path_factory):
    """The folders that the Node tests read, as a checkpoint, an NVFP4 config and a split GGUF file."""
    script = """
        import * as made from "./tests/node/model-files.js";
        const folders = {
          sharded: made.shardedFp8(),
          nvfp4: { "config.json": JSON.stringify(made.CONFIG), "hf_quant_config.json": made.NVFP4_SETTINGS },
          gguf: made.splitGguf("tiny"),
        };
        const files = Object.entries(folders).flatMap(([folder, files]) =>
          Object.entries(files).map(([name, bytes]) => [`${folder}/${name}`, Buffer.from(bytes).toString("hex")]));
        console.log(JSON.stringify(files));
    """
    root = tmp_path_factory.mktemp("models")
    for path, digits in json.loads(subprocess.check_output(["node", "--input-type=module", "-e", script], cwd=ROOT)):
        (root / path).parent.mkdir(exist_ok=True)
        (root / path).write_bytes(bytes.fromhex(digits))
    return root
