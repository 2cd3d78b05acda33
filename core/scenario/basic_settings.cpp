// The settings that plain arithmetic and every view share.
#include <array>

#include "model/architecture.hpp"
#include "scenario/setting.hpp"

namespace kvcalc {
namespace {

using enum Setting::Owner;
using enum Setting::Unit;
using Value = SettingValue;

constexpr double kLongest = kLongestContext.real();
constexpr double kLargest = 1e15;
constexpr double kMostRanks = 4096;

void read_overhead(Scenario& scenario, Value& value) {
  for (const std::string_view term : split(value.text, '+')) {
    const std::optional<double> share = term.contains('%') ? parse_share(term) : std::nullopt;
    const std::optional<Bytes> size = parse_number(term).value_or(0) > 0 ? std::nullopt : parse_size(term);
    if (share && *share <= 10) {
      scenario.overhead_share += *share;
    } else if (size && size->real() <= kLargest) {
      scenario.overhead_bytes += *size;
    } else {
      value.problem = "It takes a size, a share of the weights, or both: 10GB, 5% or 5%+10GB.";
    }
  }
}

void read_eviction(Scenario& scenario, Value& value) {
  const std::string typed = lowercase(value.text);
  std::string_view rest = typed;
  const std::string_view method = take_until(rest, ':');
  if (method == "streaming") {
    const std::optional<Count> sinks = parse_tokens(take_until(rest, '+'));
    const std::optional<Count> window = parse_tokens(rest);
    if (sinks && window && *window > 0) scenario.eviction = {"streaming", *sinks + *window};
  } else if (const double share = parse_share(rest).value_or(0); share > 0 && share <= 1) {
    if (has_word("h2o scissorhands", method)) scenario.eviction = {method == "h2o" ? "h2o" : "scissorhands", 0, share};
  }
  if (scenario.eviction.method.empty() && typed != "none") {
    value.problem =
        "It takes streaming:SINKS+WINDOW, h2o:SHARE or scissorhands:SHARE, as in streaming:4+2044 or h2o:20%.";
  }
}

void read_kv_heads(Scenario& scenario, Value& value) {
  const Count heads = parse_tokens(value.text).value_or(0);
  scenario.kv_heads = heads;
  if (heads == 0 && value.text != "all") value.problem = "It takes a number of heads, or all.";
}

void read_prices(Scenario& scenario, Value& value) {
  constexpr std::string_view kForm = "It takes a price for each device, as in h100-sxm:2.50,l40s:0.80.";
  std::string text(value.text);
  std::ranges::replace(text, '=', ':');
  if (!text.contains(':')) value.problem = kForm;
  for (std::string_view rest = text; !trim(rest).empty() && value.problem.empty();) {
    const Device* device = listed_device(take_until(rest, ':'), value);
    // A comma may lie inside a price, so the last one before the next device's colon ends it.
    const std::size_t end = rest.contains(':') ? rest.rfind(',', rest.find(':')) : rest.find_last_not_of(", ") + 1;
    const double hourly = parse_price(rest.substr(0, end)).value_or(0);
    rest.remove_prefix(end < rest.size() ? end + 1 : rest.size());
    if (device != nullptr && (hourly <= 0 || hourly > 1e6)) value.problem = kForm;
    if (value.problem.empty()) scenario.prices.push_back({device->id, hourly});
  }
}

void read_elsewhere(Scenario& /*scenario*/, Value& /*value*/) {}

constexpr auto kSettings = std::to_array<Setting>({
    {"context", "Tokens per request", "requests", kList, 1, kLongest, "4k,8k,32k,128k",
     "Prompt plus output; 32k is 32,768. One deployment defaults to the model's own.",
     [](Scenario& s, Value& v) { s.contexts = std::move(v.list); }, "", kEveryView},
    {"users", "Users", "requests", kCount, 1, 1e7, "1", "Requests that must fit at once.",
     [](Scenario& s, Value& v) { s.users = v.count; }, "", "capacity fit plan models"},
    {"variants", "Variants", "requests", kText, 0, 0, "shipped,no-gqa,kv-dtype:int8",
     "The grid's rows: shipped, no-gqa, or SETTING:VALUE, several joined by a slash.",
     [](Scenario& s, Value& v) { s.variants = v.text; }, "", "capacity"},

    {"kv-dtype", "Cache type", "cache", kCacheFormat, 0, 0, "16-bit",
     "The precision of the KV cache: fp8 takes half the memory of 16 bits.",
     [](Scenario& s, Value& v) { s.key_format = find_cache_format(v.text); }, "", kEveryView},
    {"v-dtype", "Value type", "cache", kCacheFormat, 0, 0, "as the keys", "How values are stored, where that differs.",
     [](Scenario& s, Value& v) { s.value_format = find_cache_format(v.text); }, "", kEveryView},
    {"evict", "Eviction", "cache", kText, 0, 0, "none",
     "Research methods that drop tokens from the cache: streaming:SINKS+WINDOW, h2o:SHARE or scissorhands:SHARE.",
     read_eviction, "", kEveryView},
    {"kv-heads", "KV heads", "cache", kText, 0, 0, "as shipped",
     "What if the model had this many KV heads? all gives one to each query head.", read_kv_heads, "", kEveryView},
    {"window", "Window", "cache", kTokens, 1, kLongest, "as shipped", "What if no layer kept more tokens than this.",
     [](Scenario& s, Value& v) { s.window = v.count; }, "", kEveryView},

    {"weight-dtype", "Weight type", "weights", kWeightFormat, 0, 0, "as stored",
     "Size the model as if it were quantised to this, as real checkpoints are.",
     [](Scenario& s, Value& v) { s.weight_format = v.text; }, "", kEveryView},
    {"weights", "Weights", "weights", kSize, 0, kLargest, "counted",
     "The size of the weights, as in 18GB, if you know it. It is split evenly over the devices.",
     [](Scenario& s, Value& v) { s.weights = v.size(); }, "", kEveryView, kModel},

    {"reserve", "Reserve", "memory", kSize, 0, kLargest, "5%, 1 to 4 GB",
     "Kept free on each device. An engine does its own accounting.",
     [](Scenario& s, Value& v) { s.reserve = v.size(); }},
    {"overhead", "Overhead", "memory", kText, 0, 0, "0",
     "Extra memory for the whole deployment: a size, a share of the weights, or 5%+10GB.", read_overhead},
    {"kv-pool", "Measured pool", "memory", kSize, 0, kLargest, "predicted",
     "The memory for KV cache on each device, as the engine's log gives it.",
     [](Scenario& s, Value& v) { s.kv_pool = v.size(); }, "", kViewsOfDeployments, kRun},
    {"prices", "Hourly prices", "memory", kText, 0, 0, "none", "Ranks set-ups by cost: h100-sxm:2.50,l40s:0.80.",
     read_prices, "", "plan traffic"},

    {"tp", "GPUs (TP)", "layout", kCount, 1, kMostRanks, "1",
     "Tensor parallel size: the devices that share each layer.", [](Scenario& s, Value& v) { s.layout.tp = v.count; }},
    {"pp", "Pipeline stages", "layout", kCount, 1, kMostRanks, "1",
     "Pipeline parallel size (PP): each stage holds some of the layers.",
     [](Scenario& s, Value& v) { s.layout.pp = v.count; }},
    {"pp-layers", "Layers by stage", "layout", kList, 1, kMostRanks, "even", "Uneven stages, as in 30,34.",
     [](Scenario& s, Value& v) { s.layout.stage_layers = std::move(v.list); }},
    {"dp", "DP attention", "layout", kCount, 1, kMostRanks, "1",
     "Data-parallel attention (DP): each rank has its own requests and cache, and experts spread over them all.",
     [](Scenario& s, Value& v) { s.layout.dp = v.count; }},
    {"dcp", "Context parallel", "layout", kCount, 1, kMostRanks, "1",
     "Spreads a request over tensor-parallel devices that would hold copies.",
     [](Scenario& s, Value& v) { s.layout.dcp = v.count; }},
    {"replicas", "Replicas", "layout", kCount, 1, 1e7, "1", "Whole copies of the deployment.",
     [](Scenario& s, Value& v) { s.layout.replicas = v.count; }},
    {"pipelines", "Suggest pipelines", "layout", kSwitch, 0, 0, "on",
     "Off keeps pipeline stages out of the set-ups on offer. They can save devices, but answer more slowly.",
     [](Scenario& s, Value& v) { s.search_pipelines = v.on; }, "", "capacity fit plan"},

    {"engine", "Engine", "engine", kEngine, 0, 0, "none", "Size by an engine's own rules; none is plain arithmetic.",
     [](Scenario& s, Value& v) { s.engine = v.engine; }},
    {"engine-version", "Engine version", "engine", kText, 0, 0, "newest checked", "Some rules differ by version.",
     [](Scenario& s, Value& v) { s.engine_version = v.text; }},
    {"command", "Launch command", "engine", kText, 0, 0, "none", "An engine's launch line. Other settings win over it.",
     read_elsewhere, "", kEveryView},
    {"server", "Server", "engine", kText, 0, 0, "the only one",
     "Which of a file's several servers: its name or number.", read_elsewhere, "", kEveryView},
    {"variables", "Variables", "engine", kText, 0, 0, "none",
     "Values for the command's variables, as in a .env file: TP=2 MAX_LEN=8192.", read_elsewhere, "", kEveryView},
    {"log", "Start-up log", "engine", kText, 0, 0, "none",
     "The text of an engine's log, error or /metrics. The answer explains it.", read_elsewhere, "", "fit plan"},
    {"source", "Your file", "engine", kText, 0, 0, "the command",
     "A command or deployment file to hand back with these settings written in. It sets nothing itself.",
     read_elsewhere, "", "fit plan"},
    {"launch-as", "Launch as", "engine", kChoice, 0, 0, "your file's own form", "How the launch is written out.",
     read_elsewhere, "command compose kubernetes", "fit plan"},
    {"prefix-caching", "Prefix caching", "engine", kSwitch, 0, 0, "the engine's",
     "Requests share the cache of a common prefix. Models with recurrent state then keep more copies of it.",
     [](Scenario& s, Value& v) { s.prefix_caching = v.on; }},
    {"unmodelled", "Flags not modelled", "engine", kText, 0, 0, "none",
     "Flags of a launch line that change memory and have no rule; the answer warns of them.", read_elsewhere},

    {"units", "Units", "view", kChoice, 0, 0, "gb", "Decimal or binary sizes.",
     [](Scenario& s, Value& v) { s.view.units = v.text == "gib" ? Units::kBinary : Units::kDecimal; }, "gb gib",
     kEveryView},
    {"cell", "Cell", "view", kList, 1, 1e5, "first row, 32k",
     "What the sentence and working follow: a row and column, or a model, variant and column, each from 1.",
     [](Scenario& s, Value& v) { s.view.cell = std::move(v.list); }, "", kEveryView},
    {"view", "View", "view", kChoice, 0, 0, "capacity", "The view that a link opens.", read_elsewhere,
     "capacity model plan traffic", kEveryView},
    {"theme", "Theme", "view", kChoice, 0, 0, "auto", "The colours of a page or embed.", read_elsewhere,
     "auto light dark", kEveryView, kEmbed},
    {"controls", "Controls", "view", kText, 0, 0, "none", "The settings that an embed's readers may change, and model.",
     read_elsewhere, "", kEveryView, kEmbed},
    {"show", "Parts", "view", kText, 0, 0, "all", "The parts of the view that an embed shows.", read_elsewhere, "",
     kEveryView, kEmbed},
});

}  // namespace

std::span<const Setting> basic_settings() { return kSettings; }

}  // namespace kvcalc
