import json

import kvcalc
import pytest


class TransformersConfig:
    """As much of transformers' PretrainedConfig as kvcalc uses."""

    name_or_path = "someone/small"

    def __init__(self, fields):
        self.fields = fields

    def to_dict(self):
        return {**self.fields, "id2label": {0: "LABEL_0"}, "time_step_limit": (0.0, float("inf")), "prefix": None}


def first_row(model):
    return kvcalc.grid(model)["rows"][0]


def test_a_config_as_a_dictionary_text_or_an_object(config):
    for model in (config, json.dumps(config), TransformersConfig(config), {"name": "mine", "config": config}):
        assert first_row(model)["kv_bytes_per_token"] == 24_576
    assert first_row(TransformersConfig(config))["model"] == "someone/small"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_on_disk(config, tmp_path, encoding):
    path = tmp_path / "config.json"
    path.write_text(json.dumps(config, indent=2), encoding, newline="\r\n")
    for model in (path, str(path), tmp_path):
        assert first_row(model)["kv_bytes_per_token"] == 24_576


@pytest.mark.parametrize(
    "path",
    ["sharded", "sharded/config.json", "nvfp4", "nvfp4/config.json", "gguf", "gguf/tiny-00001-of-00002.gguf"],
)
def test_a_models_files_are_read_as_the_command_reads_them(path, model_files, command):
    assert kvcalc.inspect(model_files / path) == command("inspect", model_files / path)


def test_what_is_no_model_is_refused(config, tmp_path):
    del config["num_hidden_layers"], config["model_type"]
    for model, cause in [(config, "layers"), (tmp_path, "no config.json"), (tmp_path / "absent.json", "no file")]:
        with pytest.raises(kvcalc.Refusal, match=cause):
            kvcalc.grid(model)
    with pytest.raises(TypeError, match="not int"):
        kvcalc.grid(8)
