"""KV-cache and GPU capacity calculator for serving LLMs.

Each function returns what the command of its name prints with --json. Its keywords are the command's settings, with
underscores for hyphens: ``kvcalc.grid("Qwen/Qwen3-8B", kv_dtype="fp8")``.
"""

from ._answers import Answer, SettingValue, catalog, check, fit, grid, inspect, models, plan, workload
from ._models import HasConfig, Model
from ._refusal import BadSetting, Refusal, UnknownModel
from ._trace import Trace

__all__ = [
    "Answer",
    "BadSetting",
    "HasConfig",
    "Model",
    "Refusal",
    "SettingValue",
    "Trace",
    "UnknownModel",
    "catalog",
    "check",
    "fit",
    "grid",
    "inspect",
    "models",
    "plan",
    "workload",
]
