#include "answer/workload_link.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <vector>

#include "answer/workload_prefixes.hpp"
#include "base/checked.hpp"
#include "traffic/record.hpp"

namespace kvcalc {
namespace {

constexpr int kBase = 36;
constexpr double kLargestFigure = 1e18;
constexpr std::size_t kMostDigits = 16;

// All that a replay of the whole trace adds to its summary.
struct Figures {
  std::optional<traffic::FullLoad> full;
  std::optional<AtRate> at_rate;
  std::vector<CacheTier> tiers;
  std::vector<CacheSizeHits> hits;
  bool has_asked_sizes;

  explicit Figures(const Workload& workload)
      : full(workload.full),
        at_rate(workload.at_rate),
        tiers(workload.tiers),
        hits(workload.hits),
        has_asked_sizes(!workload.deployment.scenario.traffic.cache_tokens.empty()) {}

  // `exchange` is given each number, and returns the one to keep.
  template <typename Exchange>
  void visit(Exchange exchange) {
    const auto numbers = [&](auto&... each) { ((each = exchange(each)), ...); };
    const auto count = [&](Count value) { return Count(static_cast<std::int64_t>(exchange(value.real()))); };
    const auto is_there = [&](auto& part) {
      if (exchange(part ? 1 : 0) == 0) return false;
      if (!part) part.emplace();
      return true;
    };
    if (is_there(full)) {
      auto& [turned_away, past_context, served] = full->admission;
      numbers(turned_away, past_context, served.prompt, served.output, served.cached_share);
      numbers(full->preempted_share, full->rate, full->recovery_rate, full->next_token_seconds);
      full->typical = count(full->typical);
      full->worst = count(full->worst);
      full->at_engine_limit = exchange(full->at_engine_limit ? 1 : 0) != 0;
    }
    if (is_there(at_rate)) {
      traffic::RateLoad& load = at_rate->load;
      numbers(load.running, load.first_token_median, load.first_token_p99, load.next_token_seconds,
              load.preempted_share);
      load.peak = count(load.peak);
      load.needed = Bytes(count(load.needed.count()));
    }
    for (CacheTier& tier : tiers) numbers(tier.hit_rate);
    if (!has_asked_sizes) return;
    for (CacheSizeHits& row : hits) numbers(row.lru, row.fifo, row.optimal);
  }
};

// Exact. With its bytes reversed, a round number is short.
std::string number_text(double number) {
  std::array<char, kMostDigits> text{};
  const auto bits = std::byteswap(std::bit_cast<std::uint64_t>(number));
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), bits, kBase).ptr};
}

double read_number(std::string_view text) {
  std::uint64_t bits = 0;
  std::from_chars(text.data(), text.data() + text.size(), bits, kBase);
  const auto number = std::bit_cast<double>(std::byteswap(bits));
  return number >= 0 && number <= kLargestFigure ? number : 0;
}

// Of the figures, and of what went into the replay. Prices and units did not, so an edit of those keeps the figures.
std::string fingerprint(const Workload& workload, std::string_view figures) {
  const traffic::Server& server = workload.server;
  std::string text = cat(figures, traffic::summary_text(workload.source.summary));
  const auto add = [&](const auto&... numbers) {
    (append_item(text, number_text(static_cast<float>(numbers)), "."), ...);
  };
  add(server.pool_bytes, server.cache_bytes.fixed, server.page_tokens, server.max_running, server.max_length,
      server.step_tokens, server.reserves_output, workload.deployment.pool_known(), workload.shares_prefixes(),
      workload.deployment.scenario.layout.pools().real(), workload.rate, useful_cache_tokens(workload));
  for (const traffic::Ramp& ramp : server.cache_bytes.ramps) add(ramp.per_token, ramp.until);
  for (const CacheTier& tier : workload.tiers) add(tier.tokens.real());
  for (const CacheSizeHits& row : workload.hits) add(row.tokens.real());
  if (workload.pace) {
    constexpr speed::Batch kDecoding{.decoding = 8, .context = 8000};
    constexpr speed::Batch kMixed{.decoding = 64, .context = 1e6, .prompt_tokens = 500, .prompt_depth = 8000};
    add(workload.pace->step_seconds(kDecoding), workload.pace->step_seconds(kMixed));
  }
  return digits(traffic::fingerprint(text));
}

}  // namespace

std::string write_replayed(const Workload& workload) {
  std::string text;
  Figures(workload).visit([&](double number) {
    append_item(text, number_text(number), ".");
    return number;
  });
  return cat(fingerprint(workload, text), ".", text);
}

bool restore_replayed(Workload& workload, std::string_view text) {
  const std::string_view stated = take_until(text, '.');
  if (stated != fingerprint(workload, text)) return false;
  Figures figures(workload);
  figures.visit([&](double /*present*/) { return read_number(take_until(text, '.')); });
  if (figures.at_rate && !(figures.full && figures.full->typical > 0 && workload.pace)) return false;
  workload.full = figures.full;
  workload.at_rate = std::move(figures.at_rate);
  workload.tiers = std::move(figures.tiers);
  workload.hits = std::move(figures.hits);
  return true;
}

}  // namespace kvcalc
