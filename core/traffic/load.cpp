#include "traffic/load.hpp"

#include <algorithm>
#include <utility>

namespace kvcalc::traffic {

Load::Load(const Serving& serving, const LoadedTrace& loaded)
    : requests(loaded.trace.requests), prefixes_(&loaded.trace.prefixes) {
  const std::uint32_t block = prefixes_->block_tokens;
  const auto slots = static_cast<std::uint64_t>(serving.cache_tokens / block);
  for (const Reuse& reuse : loaded.reuses) requests[reuse.to].cached += lru_hit_tokens(reuse, block, slots);
  if (!serving.shares_prefixes) forget_prefixes();
}

Load::Load(const Serving& serving, double count, double share, double kept) {
  const Summary& summary = serving.source.summary;
  Trace drawn = draw_trace(summary, static_cast<std::uint32_t>(std::max(count, 1.0)), share);
  requests = std::move(drawn.requests);
  drawn_prefixes_ = std::move(drawn.prefixes);
  const double hit_rate = summary.hit_rate(summary.lru, serving.cache_tokens);
  for (Request& request : requests) {
    request.cached = static_cast<std::uint32_t>(
        summary.lru.rates.empty() ? summary.shared_prefix.real() + (kept * request.cached) : hit_rate * request.input);
  }
  if (!serving.shares_prefixes) forget_prefixes();
}

void Load::forget_prefixes() {
  for (Request& request : requests) request = {request.arrival, request.input, request.output};
}

void Load::set_rate(double rate) {
  const double span = requests.back().arrival;
  const double stretch = span > 0 ? static_cast<double>(requests.size()) / rate / span : 0;
  for (Request& request : requests) request.arrival *= stretch;
}

void Load::deal(std::size_t stride) {
  std::size_t kept = 0;
  for (std::size_t index = 0; index < requests.size(); index += stride) requests[kept++] = requests[index];
  requests.resize(kept);
}

Admission Load::admit(const Server& server) {
  const auto all = static_cast<double>(requests.size());
  const auto allowed = std::ranges::count_if(requests, [&](const Request& request) { return server.allows(request); });
  const auto turned_away = std::erase_if(requests, [&](const Request& request) { return !server.can_hold(request); });
  double prompts = 0;
  double outputs = 0;
  double cached = 0;
  for (const Request& request : requests) {
    prompts += request.input;
    outputs += request.output;
    cached += request.cached;
  }
  const double served = std::max(static_cast<double>(requests.size()), 1.0);
  return {.turned_away_share = static_cast<double>(turned_away) / all,
          .past_context_share = (all - static_cast<double>(allowed)) / all,
          .served = {prompts / served, outputs / served, cached / std::max(prompts, 1.0)}};
}

Replay Load::run(const Server& server, const StepSeconds& step_seconds) const {
  return replay(requests, prefixes_ != nullptr ? *prefixes_ : drawn_prefixes_, server, step_seconds);
}

}  // namespace kvcalc::traffic
