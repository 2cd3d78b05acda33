// Each setting either acts in a view, or the answer names it as doing nothing there.
import assert from "node:assert/strict";
import { test } from "node:test";
import { catalog, fit, grid, inspect, models, plan, workload } from "../../dist/lib/node.js";

const VIEWS = { capacity: grid, model: inspect, fit, plan, traffic: workload, models };
const MODEL = "Qwen/Qwen3-30B-A3B";
const BASE = { device: "h100-sxm", context: "8k" };
const BASE_IN = {
  plan: { devices: "h100-sxm" },
  traffic: { prompt: "1k-2k", output: "100", rate: "2" },
  models: { device: "rtx-3060", engine: "none" },
};

/** These choose what is shown, or are read before a question is asked. */
const NOT_OF_THE_ANSWER = [
  "view",
  "theme",
  "controls",
  "show",
  "cell",
  "replayed",
  "command",
  "log",
  "source",
  "server",
  "variables",
];

const SAMPLES = {
  context: "16k",
  users: "300",
  variants: "kv-dtype:fp8",
  "kv-dtype": "fp8",
  "v-dtype": "fp8",
  evict: "streaming:4+508",
  "kv-heads": "all",
  window: "512",
  "weight-dtype": "int4",
  overhead: "3GB",
  prices: "h100-sxm:2.5",
  "pp-layers": "20,28",
  pipelines: "off",
  engine: "vllm",
  "engine-version": "0.11",
  unmodelled: "--some-flag",
  typical: "1k",
  ttft: "1ms",
  "tokens-per-second": "100",
  device: "a100-40",
  devices: "h200,b200",
  memory: "70GB",
  ram: "16GB",
  "ram-speed": "ddr4",
  "measured-speed": "users=1 prompt=1024 output=256 ttft=60 tpot=9",
  workload: "azure-code",
  prompt: "500",
  output: "50",
  "shared-prefix": "800",
  "cache-tokens": "100k",
  "prefix-caching": "off",
  "turn-gap": "600",
  rate: "30",
  formula: "off",
  title: "A title",
};

/** What else must be said before a setting has anything to act on. */
const NEEDS = {
  "pp-layers": { pp: "2" },
  dcp: { tp: "8" },
  pipelines: { device: "rtx-4090", devices: "", context: "4k" },
  workload: { prompt: "", output: "" },
  "shared-prefix": { users: "4" },
  "turn-gap": { turns: "4", prompt: "1k", output: "100", rate: "20" },
  formula: { window: "512" },
  turns: { prompt: "1k", output: "100" },
  "accepted-length": { engine: "vllm", "draft-tokens": "3" },
};

function sampleOf({ name, unit, choices, fallback, least, most }) {
  if (SAMPLES[name]) return SAMPLES[name];
  if (choices.length) return choices.findLast((choice) => choice !== fallback);
  if (unit === "size") return "7GB";
  if (unit === "share") return "0.5";
  return unit === "text" ? undefined : String(Math.min(Math.max(2, least), most));
}

const names = ({ warnings }, name) =>
  warnings.some((text) => /no effect|does nothing/.test(text) && text.split(/[ ,]+/).includes(name));

const substance = ({ data, report }) =>
  JSON.stringify([{ ...data, warnings: [] }, report.headline, report.caption, report.blocks]);

const { settings: table } = await catalog();

for (const [view, answer] of Object.entries(VIEWS)) {
  const ask = (settings) => answer({ models: view === "models" ? [] : [MODEL], settings });

  test(`every shared setting acts in ${view}, or is named`, async () => {
    const answered = new Map();
    const silent = [];
    for (const setting of table.filter(({ name, engines }) => !engines.length && !NOT_OF_THE_ANSWER.includes(name))) {
      const { name } = setting;
      const base = { ...BASE, ...BASE_IN[view], ...NEEDS[name] };
      const key = JSON.stringify(base);
      if (!answered.has(key)) answered.set(key, await ask(base));
      const sample = sampleOf(setting);
      assert.ok(sample, `${name} needs a sample value`);
      const changed = await ask({ ...base, [name]: sample });
      const acts = substance(changed) !== substance(answered.get(key));
      if (!acts && !names(changed.data, name)) silent.push(name);
      if (!setting.views.includes(view)) assert.ok(names(changed.data, name), `${name} is not named in ${view}`);
    }
    assert.deepEqual(silent, []);
  });

  test(`an engine's own setting is named in ${view} without that engine`, async () => {
    const own = table.filter(
      (setting) => setting.engines.length && !setting.views.includes("model") && sampleOf(setting),
    );
    const settings = Object.fromEntries(own.map((setting) => [setting.name, sampleOf(setting)]));
    const { data } = await ask({ ...BASE, ...BASE_IN[view], ...settings });
    assert.ok(own.length > 20);
    assert.deepEqual(
      own.map(({ name }) => name).filter((name) => !names(data, name)),
      [],
    );
  });
}
