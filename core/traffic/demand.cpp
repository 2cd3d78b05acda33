#include "traffic/demand.hpp"

#include <utility>

#include "traffic/reuse.hpp"
#include "traffic/source.hpp"

namespace kvcalc::traffic {

double Demand::cached_share(double cache_tokens) const { return traffic::cached_share(summary, cache_tokens, rate); }

Result<Demand> read_demand(const TrafficOptions& options, Count context) {
  Source source =
      KVCALC_TRY(options.workload.empty() ? typed_mix(options, context) : find_source(options, context, nullptr));
  const Summary& summary = source.summary;
  return Demand{.stated = options.types_a_mix() || !options.workload.empty(),
                .mean_prompt = summary.input_tokens.real() / summary.requests.real(),
                .mean_output = summary.output_tokens.real() / summary.requests.real(),
                .mean_resident_tokens = summary.mean_resident_tokens,
                .rate = options.rate > 0 ? options.rate : summary.rate(),
                .longest = summary.longest,
                .shared_prefix = summary.shared_prefix,
                .summary = std::move(source.summary)};
}

}  // namespace kvcalc::traffic
