#include <algorithm>
#include <cmath>
#include <random>

#include "traffic/summary.hpp"

namespace kvcalc::traffic {
namespace {

// The standard fixes its generators but not its distributions, and a link must give the same answer everywhere.
double uniform(std::mt19937& random) { return (static_cast<double>(random()) + 0.5) / 4294967296.0; }

// Moves a place in a period (0 to 1) so that each halving gives one half, chosen by lot, the larger share.
double bunch(double place, std::span<const double> bursts, std::uint64_t period) {
  double start = 0;
  double width = 1;
  for (const double burst : bursts) {
    period = (period ^ (period >> 29U)) * 0x9E3779B97F4A7C15U + 1;
    const double left = (1 + (period >> 63U != 0 ? burst : -burst)) / 2;
    width /= 2;
    if (place < left || left == 1) {
      place /= left;
    } else {
      place = (place - left) / (1 - left);
      start += width;
      period = ~period;
    }
  }
  return start + (std::min(place, 1.0) * width);
}

// Random arrivals at a steady rate, with time stretched so that each period gets its share of them.
void draw_arrivals(std::span<Request> requests, const Summary& summary, double stood_for, std::mt19937& random) {
  double clock = 0;
  for (Request& request : requests) {
    request.arrival = clock;
    clock -= std::log(uniform(random));
  }
  const auto size = static_cast<double>(requests.size());
  // Fewer requests make shorter periods, and then the longest bursts are left out, so that the others keep their
  // length.
  const auto skipped = static_cast<std::size_t>(std::max(std::lround(std::log2(stood_for / size)), 0L));
  const auto bursts = std::span(summary.bursts).subspan(std::min(skipped, summary.bursts.size()));
  std::size_t period = 0;
  double before = 0;
  for (Request& request : requests) {
    double share = request.arrival / clock;
    if (!summary.arrivals.empty()) {
      const double rank = share * summary.requests.real();
      while (period + 1 < summary.arrivals.size() && rank >= before + summary.arrivals[period]) {
        before += summary.arrivals[period++];
      }
      const double within = bunch((rank - before) / std::max(1U, summary.arrivals[period]), bursts, period + 1);
      share = (static_cast<double>(period) + within) / static_cast<double>(summary.arrivals.size());
    }
    request.arrival = share * size;
  }
}

}  // namespace

Trace draw_trace(const Summary& summary, std::uint32_t requests, double share) {
  Trace trace{.timing = Timing::kPattern};
  const auto shared = static_cast<std::uint32_t>(summary.shared_prefix.value());
  trace.prefixes = {.nodes = {{}, {kRoot, 0, shared, shared}}, .distinct_blocks = shared, .block_tokens = 1};
  Count counted = 0;
  for (const LengthClass& lengths : summary.classes) {
    counted += lengths.requests;
    const Count drawn = scaled(requests, counted.real() / summary.requests.real());
    trace.requests.resize(static_cast<std::size_t>(drawn.value()),
                          {.input = lengths.input, .output = lengths.output, .prompt = 1, .cached = lengths.history});
  }
  std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): the same draw every time
  for (std::size_t left = trace.requests.size(); left > 1; --left) {
    std::swap(trace.requests[left - 1], trace.requests[random() % left]);
  }
  draw_arrivals(trace.requests, summary, summary.requests.real() * share, random);
  return trace;
}

}  // namespace kvcalc::traffic
