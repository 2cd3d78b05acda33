// One deployment, in each kind of file.
const raw = String.raw;

export const FILES = {
  "a command": "vllm serve Qwen/Qwen3-32B -tp 2 --max-model-len 8192 --tool-call-parser hermes",
  "docker run": raw`docker run --gpus 2 -p 8000:8000 vllm/vllm-openai:latest \
  --model /models/Qwen3-32B \
  --max_model_len=8192 \
  --tool-call-parser hermes \
  --tensor-parallel-size 2
`,
  "a script": `#!/bin/bash
LEN="\${LEN:-8192}"
flags=(
  --tensor-parallel-size 2  # both cards
  --tool-call-parser hermes
)
if [ -n "$LEN" ]; then flags+=(--max-model-len "$LEN"); fi
exec vllm serve Qwen/Qwen3-32B "\${flags[@]}"
`,
  compose: `x-gpu: &gpu
  image: vllm/vllm-openai:latest
services:
  llm:
    <<: *gpu
    command: >
      Qwen/Qwen3-32B --tool-call-parser hermes
      --max-model-len \${LEN:-8192}
      --tensor-parallel-size \${TP:-2}
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 2}]
  ui:
    image: nginx
`,
  Kubernetes: `apiVersion: apps/v1
kind: Deployment
metadata: {name: llm}
spec:
  replicas: 1
  template:
    spec:
      containers:
        - name: llm
          image: vllm/vllm-openai:latest
          env: [{name: LEN, value: "8192"}]
          args:
            - Qwen/Qwen3-32B
            - --max-model-len
            - $(LEN)
            - --tool-call-parser
            - hermes
            - --tensor-parallel-size
            - "2"
          resources:
            requests:
              nvidia.com/gpu: 2
            limits:
              nvidia.com/gpu: 2
`,
  "Helm values": `modelSpec:
  - repository: vllm/vllm-openai
    modelURL: Qwen/Qwen3-32B
    requestGPU: 2
    vllmConfig:
      maxModelLen: 8192
      tensorParallelSize: 2
      extraArgs: ["--tool-call-parser", "hermes"]
`,
  "a Dockerfile": `FROM vllm/vllm-openai:latest
CMD ["Qwen/Qwen3-32B", "--tool-call-parser", "hermes", "--max-model-len", "8192", "-tp", "2"]
`,
  "a systemd unit": raw`[Service]
Environment=LEN=8192
ExecStart=/opt/venv/bin/vllm serve Qwen/Qwen3-32B --tool-call-parser hermes \
    --tensor-parallel-size 2 --max-model-len $LEN
`,
  "vLLM's configuration": `model: Qwen/Qwen3-32B
tool-call-parser: hermes
max-model-len: 8192
tensor-parallel-size: 2
`,
  "a notebook's cell": `import subprocess
length = 8192
subprocess.Popen([
    "vllm", "serve", "Qwen/Qwen3-32B",
    "--tool-call-parser", "hermes",
    "--max-model-len", str(length),
    "--tensor-parallel-size", "2",
])
`,
  "a notebook": JSON.stringify(
    {
      cells: [
        { cell_type: "markdown", source: ["Start it."] },
        {
          cell_type: "code",
          source: ["!vllm serve Qwen/Qwen3-32B --tool-call-parser hermes --max-model-len 8192 -tp 2"],
        },
      ],
    },
    null,
    1,
  ),
};

export const LLAMA_FILES = {
  "a batch file": raw`@echo off
set "CTX=8192"
"C:\Program Files\llama\llama-server.exe" ^
  -m D:\models\Qwen3-32B-Q4_K_M.gguf ^
  -c %CTX% -np 1
`,
  PowerShell: raw`param([int]$Context = 8192)
$flags = @("-m", "D:\models\Qwen3-32B-Q4_K_M.gguf", "-c", $Context, "-np", "1")
& .\llama-server.exe @flags
`,
  "llama-swap": `macros:
  server: /opt/llama-server --port \${PORT}
models:
  big:
    cmd: |
      \${server}
      -m /m/Qwen3-32B-Q4_K_M.gguf
      -c 8192 -np 1
`,
};
