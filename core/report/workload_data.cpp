#include "report/csv.hpp"
#include "report/scenario_words.hpp"
#include "report/workload.hpp"

namespace kvcalc {
namespace {

template <typename Item>
Json list_of(const std::vector<Item>& items, Json (*fields)(const Item&)) {
  Json list = Json::array();
  for (const Item& item : items) list.push(fields(item));
  return list;
}

Json hit_fields(const CacheSizeHits& hits) {
  return Json::object({{"cache_tokens", hits.tokens},
                       {"hit_rate", hits.lru},
                       {"fifo_hit_rate", hits.fifo},
                       {"optimal_hit_rate", hits.optimal}});
}

Json tier_fields(const CacheTier& tier) {
  return Json::object({{"name", tier.name},
                       {"bytes", tier.size},
                       {"tokens", tier.tokens},
                       {"hit_rate", tier.hit_rate},
                       {"reload_seconds", tier.reload_seconds}});
}

Json length_fields(const LengthCosts& costs) {
  return Json::object({{"context", costs.tokens},
                       {"kv_bytes", costs.cache},
                       {"room", costs.room},
                       {"transfer_seconds", costs.transfer_seconds},
                       {"first_token_seconds", costs.least_first_token_seconds},
                       {"output_token_seconds", costs.least_token_seconds},
                       {"expected_first_token_seconds", costs.speed ? Json(costs.speed->first_token.value) : Json()},
                       {"expected_next_token_seconds", costs.speed ? Json(costs.speed->next_token.value) : Json()}});
}

Json cost_fields(const Cost& cost) {
  return Json::object({{"name", cost.load == Cost::Load::kFull ? "full" : "rate"},
                       {"per_request", cost.per_request},
                       {"per_million_tokens", cost.per_million_tokens},
                       {"per_million_output_tokens", cost.per_million_output_tokens}});
}

Json lever_fields(const Lever& lever) {
  std::string engines;
  for (const EngineName& engine : lever.engines) append_item(engines, engine.id, " ");
  return Json::object({{"name", lever.variant},
                       {"gain", lever.gain},
                       {"engines", engines},
                       {"available", lever.offer == Lever::Offer::kHere}});
}

void set_next_token(Json& fields, const speed::Range& seconds) {
  fields.set("next_token_seconds", seconds.value)
      .set("next_token_low_seconds", seconds.low)
      .set("next_token_high_seconds", seconds.high);
}

Json held_fields(const Workload& workload) {
  const traffic::FullLoad& full = *workload.full;
  Json fields = Json::object({{"full_length", workload.plan.requests},
                              {"typical", full.typical},
                              {"worst", full.worst},
                              {"too_long_share", full.admission.turned_away_share},
                              {"preemptions_per_request", full.preempted_share},
                              {"requests_per_second", workload.full_speed ? Json(full.rate) : Json()}});
  if (workload.full_speed) set_next_token(fields, workload.full_speed->next_token);
  return fields;
}

Json rate_fields(const Workload& workload) {
  const AtRate& at_rate = *workload.at_rate;
  const traffic::RateLoad& load = at_rate.load;
  Json fields = Json::object({{"keeps_up", !workload.is_overloaded()},
                              {"typical", scaled(1, load.running)},
                              {"peak", load.peak},
                              {"first_token_median_seconds", load.first_token_median},
                              {"first_token_low_seconds", at_rate.speed.first_token.low},
                              {"first_token_high_seconds", at_rate.speed.first_token.high},
                              {"first_token_p99_seconds", load.first_token_p99},
                              {"preemptions_per_request", load.preempted_share},
                              {"kv_pool_bytes_needed", at_rate.needed}});
  set_next_token(fields, at_rate.speed.next_token);
  return fields;
}

// A row is named by the first of these that it has.
std::string_view naming_key(JsonView row) { return row["name"] ? "name" : row["context"] ? "context" : "cache_tokens"; }

std::string plain_text(JsonView value) { return value.is_text() ? std::string(value.text()) : value.dump(); }

}  // namespace

Json workload_data(const Workload& workload) {
  constexpr const char* kSources[] = {"trace", "summary", "preset", "mix"};
  const traffic::Summary& summary = workload.source.summary;
  return Json::object({
      {"model", workload.deployment.model().name},
      {"source", kSources[static_cast<std::size_t>(workload.source.kind)]},
      {"verdict", name_of(workload.verdict)},
      {"replayed", workload.figures_for_link.empty() ? Json() : Json(workload.figures_for_link)},
      {"requests", summary.requests},
      {"input_tokens", summary.input_tokens},
      {"output_tokens", summary.output_tokens},
      {"longest", summary.longest},
      {"mean_resident_tokens", summary.mean_resident_tokens},
      {"requests_per_second", workload.rate > 0 ? Json(workload.rate) : Json()},
      {"full_length", workload.full_length},
      {"kv_pool_bytes", workload.full ? Json(Bytes(workload.server.pool_bytes)) : Json()},
      {"held", workload.full ? held_fields(workload) : Json()},
      {"at_rate", workload.at_rate ? rate_fields(workload) : Json()},
      {"waste", Json::object({{"reserving_full_length", workload.waste.full_length},
                              {"reserving_final_length", workload.waste.final_length},
                              {"paging", workload.waste.paging}})},
      {"prefix_cache", list_of(workload.hits, hit_fields)},
      {"tiers", list_of(workload.tiers, tier_fields)},
      {"recompute_seconds", workload.recompute_seconds},
      {"latency", list_of(workload.lengths, length_fields)},
      {"cost", list_of(workload.costs, cost_fields)},
      {"levers", list_of(workload.levers, lever_fields)},
  });
}

// One line for each figure, since the answer's tables have no columns in common.
std::string workload_csv(JsonView data) {
  std::string csv;
  append_csv_row(csv, {"section", "row", "measure", "value"});
  for (const auto& [key, value] : data.members()) {
    if (value && !value.is_object() && !value.is_array() && key != "replayed")
      append_csv_row(csv, {"workload", "", key, plain_text(value)});
  }
  for (const auto& [section, value] : data.members()) {
    for (const JsonView row : value.is_array() ? value.items() : std::vector{value}) {
      const std::string_view name = value.is_array() ? naming_key(row) : "";
      for (const auto& [key, figure] : row.members()) {
        if (figure && key != name)
          append_csv_row(csv, {section, name.empty() ? "" : plain_text(row[name]), key, plain_text(figure)});
      }
    }
  }
  return csv;
}

}  // namespace kvcalc
