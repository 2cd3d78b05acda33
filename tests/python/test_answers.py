import pickle

import kvcalc
import numpy as np
import pandas as pd
import pytest

QWEN = "Qwen/Qwen3-8B"


def nearly(value):
    """The native and the wasm library may round a logarithm's last digit differently."""
    if isinstance(value, dict):
        return {key: nearly(item) for key, item in value.items()}
    if isinstance(value, list):
        return [nearly(item) for item in value]
    return pytest.approx(value, rel=1e-9) if isinstance(value, float) else value


def test_rows_go_straight_into_pandas():
    table = pd.DataFrame(kvcalc.grid(QWEN)["rows"])
    assert table.concurrent_requests[:4].tolist() == [98, 49, 12, 3]
    assert table.kv_bytes_per_token[0] == 2 * 36 * 8 * 128 * 2
    assert table.context.dtype == table.kv_bytes_per_request.dtype == np.int64


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("grid", {"kv_dtype": "fp8", "context": "8k, 32k"}),
        ("inspect", {"weight_dtype": "int4"}),
        ("fit", {"engine": "vllm", "device": "h100-sxm", "users": 20, "context": 8192}),
        ("plan", {"users": 50, "context": "32k"}),
        ("workload", {"device": "h100-sxm", "prompt": 2000, "output": 200}),
    ],
)
def test_each_answer_is_the_commands(name, settings, command):
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in settings.items()]
    assert getattr(kvcalc, name)(QWEN, **settings) == nearly(command(name, QWEN, *flags))


def test_a_trace_is_read_from_its_file_or_a_data_frame(tmp_path):
    trace = tmp_path / "trace.csv"
    text = "timestamp,input_length,output_length\n0,1000,10\n500,3000,30\n"
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        trace.write_text(text, encoding)
        answer = kvcalc.workload(QWEN, trace=trace, device="h100-sxm")
        assert (answer["requests"], answer["input_tokens"], answer["output_tokens"]) == (2, 4000, 40)
    assert kvcalc.workload(QWEN, trace=pd.read_csv(trace, encoding="utf-16"))["input_tokens"] == 4000


def test_a_launch_line_names_its_model():
    answer = kvcalc.fit(command=f"vllm serve {QWEN} --max-model-len 1000", device="h100-sxm")
    assert answer["kv_bytes"] == 1000 * 147_456


def test_a_deployment_file_in_yaml_is_checked_as_by_the_command(tmp_path, command):
    file = tmp_path / "compose.yaml"
    file.write_text(f"""# Größe
x-server: &server
  image: vllm/vllm-openai:latest
services:
  small:
    <<: *server
    command: [--model, {QWEN}, --max-model-len, 8192]
  large:
    <<: *server
    command: --model Qwen/Qwen3-235B-A22B
""")
    rows = kvcalc.check(file, device="h100-sxm")
    assert [(row["server"], row["passes"]) for row in rows] == [("small", True), ("large", False)]
    assert [{**row, "file": str(file)} for row in rows] == command("check", file, "--device=h100-sxm")["deployments"]


def test_settings_may_be_numpys_and_models_a_column():
    models = pd.Series([QWEN, "Qwen/Qwen3-32B"])
    rows = kvcalc.grid(models, context=2 ** np.arange(12, 14), tp=np.int64(1), kv_dtype=None)["rows"]
    assert {(row["model"], row["context"]) for row in rows} == {(id_, n) for id_ in models for n in (4096, 8192)}


@pytest.mark.parametrize(
    ("settings", "subject"),
    [({"context": -5}, "context"), ({"kv_dtpye": "fp8"}, "kv-dtpye"), ({"context": float("nan")}, "context")],
)
def test_a_bad_setting_is_raised_with_its_name(settings, subject):
    with pytest.raises(kvcalc.BadSetting) as raised:
        kvcalc.grid(QWEN, **settings)
    assert raised.value.subject == subject
    assert pickle.loads(pickle.dumps(raised.value)).subject == subject


def test_an_unknown_model_is_raised_with_the_nearest():
    with pytest.raises(kvcalc.UnknownModel, match=QWEN):
        kvcalc.grid("Qwen/Qwen3-8BB")
