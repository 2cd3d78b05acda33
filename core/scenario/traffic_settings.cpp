#include <array>

#include "scenario/setting.hpp"

namespace kvcalc {
namespace {

using enum Setting::Unit;
using Value = SettingValue;

constexpr std::string_view kPlanned = "plan traffic";
constexpr std::string_view kReplayed = "traffic";

constexpr auto kSettings = std::to_array<Setting>({
    {"workload", "Workload", "traffic", kText, 0, 0, "azure-conversation",
     "A public trace (azure-conversation, azure-code, mooncake-conversation, mooncake-synthetic), or a trace's "
     "summary.",
     [](Scenario& s, Value& v) { s.traffic.workload = v.text; }},
    {"replayed", "Replayed figures", "traffic", kText, 0, 0, "none",
     "Written by kvcalc into a link to a trace: the figures of its replay, which its summary only comes near.",
     [](Scenario& s, Value& v) { s.traffic.replayed = v.text; }, "", kEveryView},
    {"prompt", "Prompt tokens", "traffic", kText, 0, 0, "from the workload or context",
     "One length (2k), an even spread (500-8k), or shares (1k:80%,32k:20%).",
     [](Scenario& s, Value& v) { s.traffic.prompt = v.text; }},
    {"output", "Output tokens", "traffic", kText, 0, 0, "from the workload or context",
     "Written like the prompt's length.", [](Scenario& s, Value& v) { s.traffic.output = v.text; }},
    {"shared-prefix", "Shared system prompt", "traffic", kTokens, 0, 1 << 30, "0",
     "The tokens with which every prompt starts. They count towards its length.",
     [](Scenario& s, Value& v) { s.traffic.shared_prefix = v.count; }},
    {"turns", "Turns in a session", "traffic", kCount, 1, 1000, "1",
     "Each turn's prompt also carries the earlier prompts and outputs, which a prefix cache can keep.",
     [](Scenario& s, Value& v) { s.traffic.turns = v.count; }},
    {"turn-gap", "Seconds between turns", "traffic", kNumber, 0, 1e6, "30",
     "On average. The longer it is, the more cache it takes to keep a session until its next turn.",
     [](Scenario& s, Value& v) { s.traffic.turn_gap = v.number; }, "", kPlanned},
    {"rate", "Requests a second", "traffic", kNumber, 1e-4, 1e7, "the trace's own",
     "The mean arrival rate. A trace is sped up or slowed to it, and keeps its bursts.",
     [](Scenario& s, Value& v) { s.traffic.rate = v.number; }, "", kPlanned},
    {"price", "Price of a device-hour", "traffic", kPrice, 1e-4, 1e6, "from prices", "In any currency.",
     [](Scenario& s, Value& v) { s.traffic.price = v.number; }, "", kPlanned},
    {"cache-tokens", "Prefix-cache sizes", "traffic", kList, 0, 1e15, "15 sizes",
     "In tokens: the sizes to report hit rates for.",
     [](Scenario& s, Value& v) { s.traffic.cache_tokens = std::move(v.list); }, "", kReplayed},
    {"cpu-cache", "CPU cache", "traffic", kSize, 0, 1e15, "none", "Host memory for prefixes, for the whole deployment.",
     [](Scenario& s, Value& v) { s.traffic.cpu_cache = v.size(); }, "", kReplayed},
    {"ssd-cache", "SSD cache", "traffic", kSize, 0, 1e15, "none", "Storage for prefixes, for the whole deployment.",
     [](Scenario& s, Value& v) { s.traffic.ssd_cache = v.size(); }, "", kReplayed},
    {"cpu-link", "CPU link, a second", "traffic", kSize, 1e6, 1e15, "64GB",
     "From host memory to each device. PCIe 5.0 x16 carries 64GB a second, and 4.0 half that.",
     [](Scenario& s, Value& v) { s.traffic.cpu_link = v.size(); }, "", kReplayed},
    {"ssd-link", "SSD reads, a second", "traffic", kSize, 1e6, 1e15, "14GB", "One PCIe 5.0 drive reads 14GB a second.",
     [](Scenario& s, Value& v) { s.traffic.ssd_link = v.size(); }, "", kReplayed},
    {"network-link", "Network, a second", "traffic", kSize, 1e6, 1e15, "50GB",
     "For sending a request's cache to another machine. 400 Gbit/s is 50GB a second.",
     [](Scenario& s, Value& v) { s.traffic.network_link = v.size(); }, "", kReplayed},
});

}  // namespace

std::span<const Setting> traffic_settings() { return kSettings; }

}  // namespace kvcalc
