// Every constant here is read from srt/mem_cache/kv_cache_configurator.py and model_executor/pool_configurator.py.
#include "engine/sglang/pools.hpp"

#include "engine/sglang/defaults.hpp"
#include "engine/sglang/families.hpp"
#include "engine/sglang/versions.hpp"

namespace kvcalc::sglang {
namespace {

constexpr double kWindowRatio = 0.8;
constexpr double kCompressedWindowRatio = 0.1;
constexpr double kStateRatio = 0.9;
constexpr Count kEvictionInterval = 128;  // steps between two sweeps of what has left a window
constexpr Count kPrefixTails = 4;         // windows that stay cached for each request
constexpr Count kRequestsPerContext = 512;
constexpr Count kLeastRequests = 2048;
constexpr Count kMostRequests = 4096;

Count floor_to(double tokens, Count page) { return Count(checked::truncate(std::max(tokens, 0.0))) / page * page; }

double window_ratio(const Serving& serving, const Costs& costs) {
  if (costs.full == 0) return 1;
  return serving.options().window_ratio.value_or(traits_of(serving).is_compressed ? kCompressedWindowRatio
                                                                                  : kWindowRatio);
}

// Older releases allocate the spare slot beyond their budget, so only a pool that was read off a log includes it.
bool counts_spare_slot(const Serving& serving) {
  return serving.follows(since::kSpareStateSlot) || serving.scenario.kv_pool;
}

// The slots that state's share pays for. Each running request also keeps the states that it verifies.
Count affordable_slots(const Serving& serving, const Costs& costs, Bytes pool) {
  const double ratio = serving.options().state_ratio.value_or(kStateRatio);
  const double states = pool.real() * ratio / (1 + ratio) / costs.state.real();
  const Count each = costs.slots_each;
  const double drafts = costs.verified > Bytes() ? (serving.draft().tokens + 1).real() : 0;
  const double spare = counts_spare_slot(serving) ? 1 + drafts : 0;
  const Count slots = floor_to((states - spare) / (1 + (drafts / each.real())), 1);
  if (drafts == 0) return slots;
  // Where only updates are kept, what that saves goes to more requests.
  const Count limit = request_limit(serving).value_or(0);
  const Count running = std::min(limit, slots / each);
  const Bytes saved = scaled(costs.state, drafts) - costs.verified;
  const Count more = saved * (running + 1) / (costs.state * each + costs.verified);
  return std::max(slots, std::min(limit, running + more) * each);
}

// Returns the bytes that state takes.
Bytes divide_state(const Serving& serving, const Costs& costs, Bytes pool, Pools& pools) {
  const Count each = costs.slots_each;
  const std::optional<Count> limit = request_limit(serving);
  pools.state_slots = serving.options().state_slots.value_or(
      !caches_prefixes(serving) && limit ? *limit : affordable_slots(serving, costs, pool));
  pools.by_state = pools.state_slots.real() / each.real();
  const Count running = std::min(pools.state_slots / each, limit.value_or(pools.state_slots));
  const Count spare = counts_spare_slot(serving) ? 1 : 0;
  return costs.state * (pools.state_slots + spare) + costs.verified * (running + spare);
}

// With a limit on requests and no prefixes to keep, the window pool is only as large as they need.
std::optional<Count> capped_window_tokens(const Serving& serving, const Costs& costs) {
  const std::optional<Count> limit = request_limit(serving);
  const bool is_compressed = traits_of(serving).is_compressed;
  const bool is_capped = is_compressed ? serving.follows(since::kPaddedCompressedPages) &&
                                             !serving.options().window_ratio && is_family(serving, "deepseek_v41*")
                                       : serving.follows(since::kWindowsByRequest) && !caches_prefixes(serving);
  if (!is_capped || !limit || costs.full == 0 || costs.window == 0) return std::nullopt;
  const Count page = costs.page;
  const Count step = serving.draft().tokens + 1;
  const Count tails = caches_prefixes(serving) ? kPrefixTails * (costs.span + page) : 0;
  const Count window = costs.span - (is_compressed ? 0 : 1);  // most models leave out the current token
  const Count each = window + kEvictionInterval * step + step + page * 2 - 1 + tails;
  return round_up(each * *limit + prefill_chunk(serving) * (overlaps_steps(serving) ? 2 : 1) + page, page);
}

Count held_in_window(const Serving& serving, const Costs& costs) {
  return std::min(round_up(serving.context, costs.page), costs.span + costs.page);
}

}  // namespace

// One prompt at a time also holds the chunk that it is reading.
Count window_tokens_for(const Serving& serving, const Costs& costs, Count requests) {
  const Count held = held_in_window(serving, costs);
  return held * requests + std::clamp<Count>(serving.context - held, 0, prefill_chunk(serving));
}

Pools divide(const Serving& serving, const Costs& costs, Bytes pool) {
  const Count page = costs.page;
  Pools pools;
  pool -= costs.fixed;
  if (costs.state > Bytes()) pool -= divide_state(serving, costs, std::max(pool, Bytes()), pools);

  const std::optional<Count> capped = capped_window_tokens(serving, costs);
  const double ratio = capped ? 0 : window_ratio(serving, costs);
  const double for_tokens = pool.real() - (capped.value_or(0).real() * costs.window);
  const Count affordable = floor_to(for_tokens / std::max(costs.full + (ratio * costs.window), 1.0), 1);
  const Count unasked = traits_of(serving).has_state_alone ? serving.context : affordable;
  pools.tokens = std::min(affordable, serving.options().pool_tokens.value_or(unasked)) / page * page;
  pools.by_tokens = pools.tokens.real() / round_up(ceil_div(serving.context, serving.layout().dcp), page).real();
  if (costs.window > 0) {
    pools.window_tokens = capped.value_or(floor_to(pools.tokens.real() * ratio, page));
    pools.by_window =
        (pools.window_tokens - window_tokens_for(serving, costs, 0)).real() / held_in_window(serving, costs).real();
  }
  const Count usual = std::clamp(pools.tokens * kRequestsPerContext / serving.context, kLeastRequests, kMostRequests);
  pools.most_running = std::min(request_limit(serving).value_or(usual), pools.tokens / 2);
  return pools;
}

Bytes request_share(const Serving& serving, const Costs& costs, Bytes pool, double requests) {
  if (requests >= 1) return std::max(scaled(pool, 1 / requests), Bytes(1));
  // None fits, so this is the least pool that would hold one.
  const std::optional<Count> capped = capped_window_tokens(serving, costs);
  const double ratio = window_ratio(serving, costs);
  const double tokens = round_up(ceil_div(serving.context, serving.layout().dcp), costs.page).real();
  const double window = window_tokens_for(serving, costs, 1).real();
  double bytes = capped
                     ? (tokens * costs.full) + (capped->real() * costs.window)
                     : std::max(tokens, costs.window > 0 ? window / ratio : 0) * (costs.full + (ratio * costs.window));
  if (costs.state > Bytes()) {
    const std::optional<Count> limit = caches_prefixes(serving) ? std::nullopt : request_limit(serving);
    const double state_ratio = serving.options().state_ratio.value_or(kStateRatio);
    const double for_one = (costs.state * (costs.slots_each + 1) + costs.verified * 2).real();
    Pools stated;
    bytes = serving.options().state_slots || limit ? bytes + divide_state(serving, costs, pool, stated).real()
                                                   : std::max(bytes, for_one / state_ratio) * (1 + state_ratio);
  }
  return std::max(Bytes(checked::truncate(bytes)) + costs.fixed, Bytes(1));
}

}  // namespace kvcalc::sglang
