// The fast caches and replay against plain ones, which go block by block and step by step.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <deque>
#include <random>
#include <ranges>
#include <set>

#include "traffic/prefix_cache.hpp"
#include "traffic/replay.hpp"

using namespace kvcalc::traffic;

namespace {

constexpr std::uint32_t kBlock = 8;
using Ids = std::vector<std::uint32_t>;

struct Sample {
  Trace trace;
  std::vector<Ids> ids;
};

// Each prompt goes on from a part of an earlier one, or from nothing.
Sample random_sample(std::mt19937& random) {
  const auto below = [&](std::size_t limit) { return static_cast<std::uint32_t>(random() % limit); };
  Sample sample;
  PrefixTreeBuilder builder;
  std::uint32_t fresh = 0;
  double clock = 0;
  const std::uint32_t longest_gap = 1U << below(9);
  for (std::uint32_t left = 1 + below(40); left > 0; --left) {
    Ids ids = sample.ids.empty() || below(4) == 0 ? Ids() : sample.ids[below(sample.ids.size())];
    if (below(2) == 0) ids.resize(below(ids.size() + 1));
    for (std::uint32_t added = below(5); added > 0; --added) ids.push_back(fresh++);
    clock += below(longest_gap) / 4.0;
    const auto input = static_cast<std::uint32_t>(ids.empty() ? below(20) : (ids.size() * kBlock) - below(kBlock));
    sample.trace.requests.push_back({clock, input, below(70), builder.add(ids), below(input + 1)});
    sample.ids.push_back(ids);
  }
  sample.trace.prefixes = std::move(builder).finish();
  sample.trace.prefixes.block_tokens = kBlock;
  return sample;
}

enum class Policy { kLru, kFifo, kOptimal };

std::uint64_t plain_hits(const Sample& sample, std::size_t slots, Policy policy) {
  std::deque<std::uint32_t> cache;  // the next to go is first
  std::uint64_t hits = 0;
  for (std::size_t now = 0; now < sample.ids.size(); ++now) {
    const Ids& ids = sample.ids[now];
    std::uint32_t run = 0;
    while (run < ids.size() && std::ranges::contains(cache, ids[run])) ++run;
    hits += std::min(run * kBlock, sample.trace.requests[now].input);
    for (const std::uint32_t id : std::views::reverse(ids)) {
      if (policy == Policy::kLru) std::erase(cache, id);
      if (!std::ranges::contains(cache, id)) cache.push_back(id);
      if (policy != Policy::kOptimal && cache.size() > slots) cache.pop_front();
    }
    const auto next_use = [&](std::uint32_t id) {
      std::size_t when = now + 1;
      while (when < sample.ids.size() && !std::ranges::contains(sample.ids[when], id)) ++when;
      return std::pair(when, id);  // deeper blocks have higher ids
    };
    while (cache.size() > slots) cache.erase(std::ranges::max_element(cache, {}, next_use));
  }
  return hits;
}

struct PlainServer {
  const Sample& sample;
  const Server& server;
  const StepSeconds& step_seconds;

  struct Job {
    std::size_t index;
    std::int64_t generated = 0;
  };

  const Request& request(const Job& job) const { return sample.trace.requests[job.index]; }
  std::int64_t final_length(const Job& job) const { return request(job).input + std::max(1U, request(job).output); }

  std::int64_t bytes_alone(std::int64_t length) const {
    double bytes = server.cache_bytes.fixed;
    for (const Ramp& ramp : server.cache_bytes.ramps) {
      const auto page = static_cast<double>(server.page_tokens);
      bytes += ramp.per_token * page * std::ceil(static_cast<double>(std::min(length, ramp.until)) / page);
    }
    return static_cast<std::int64_t>(bytes);
  }

  std::int64_t bytes_held(const std::vector<Job>& running) const {
    std::int64_t bytes = 0;
    std::set<std::uint32_t> blocks;
    for (const Job& job : running) {
      bytes += bytes_alone(server.reserves_output ? final_length(job) : request(job).input + job.generated + 1);
      const Ids& ids = sample.ids[job.index];
      for (std::size_t depth = 0; depth < ids.size() && (depth + 1) * kBlock <= request(job).input; ++depth) {
        if (!blocks.insert(ids[depth]).second) bytes -= kBlock * std::llround(server.cache_bytes.ramps[0].per_token);
      }
    }
    return bytes;
  }

  Replay run() const {
    Replay result;
    std::deque<Job> queue;
    for (std::size_t index = 0; index < sample.ids.size(); ++index) queue.push_back({index});
    std::vector<Job> running;
    double now = 0;
    double output_tokens = 0;
    while (!queue.empty() || !running.empty()) {
      for (; bytes_held(running) > server.pool_bytes; running.pop_back(), ++result.preemptions) {
        queue.push_front(running.back());
      }
      if (running.empty()) now = std::max(now, request(queue.front()).arrival);
      std::int64_t prompt_tokens = 0;
      double positions = 0;
      kvcalc::speed::Batch batch{.decoding = static_cast<double>(running.size())};
      for (const Job& job : running) batch.context += static_cast<double>(request(job).input + final_length(job)) / 2;
      bool no_room = false;
      while (!no_room && !queue.empty() && request(queue.front()).arrival <= now &&
             prompt_tokens < server.step_tokens) {
        const Job job = queue.front();
        running.push_back(job);
        no_room = running.size() > server.max_running || bytes_held(running) > server.pool_bytes;
        if (no_room) {
          running.pop_back();
        } else {
          queue.pop_front();
          const std::int64_t known = request(job).input + job.generated;
          prompt_tokens += std::max<std::int64_t>(known - request(job).cached, 1);
          for (std::int64_t at = request(job).cached; at < known; ++at) positions += static_cast<double>(at) + 0.5;
        }
      }
      batch.prompt_tokens = static_cast<double>(prompt_tokens);
      batch.prompt_depth = positions / std::max(batch.prompt_tokens, 1.0);
      const double seconds = step_seconds(batch);
      result.decoded_tokens += batch.decoding;
      result.decode_seconds += batch.decoding * seconds;
      now += seconds;
      output_tokens += static_cast<double>(running.size());
      result.peak_bytes = std::max(result.peak_bytes, bytes_held(running));
      result.seconds_by_batch.resize(std::max(result.seconds_by_batch.size(), running.size() + 1));
      result.seconds_by_batch[running.size()] += seconds;
      if (no_room) {
        result.full_steps_by_batch.resize(std::max(result.full_steps_by_batch.size(), running.size() + 1));
        ++result.full_steps_by_batch[running.size()];
        result.full_seconds = now;
        result.full_output_tokens = output_tokens;
      }
      for (Job& job : running) {
        if (job.generated++ == 0) result.first_token_seconds.push_back(static_cast<float>(now - request(job).arrival));
      }
      std::erase_if(running, [&](const Job& job) { return request(job).input + job.generated == final_length(job); });
    }
    return result;
  }
};

}  // namespace

TEST_CASE("each policy's hits are those of a plain cache") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const Sample sample = random_sample(random);
    const std::vector<std::uint64_t> sizes = {0, 1, 2, 5, 9, 17, 40, 1000};
    const auto reuses = find_reuses(sample.trace);
    const Hits lru = lru_hits(sample.trace, reuses, sizes);
    const Hits fifo = fifo_hits(sample.trace, sizes);
    const Hits optimal = optimal_hits(sample.trace, reuses, sizes);
    for (std::size_t size = 0; size < sizes.size(); ++size) {
      CAPTURE(sizes[size]);
      CHECK(lru[size] == plain_hits(sample, sizes[size], Policy::kLru));
      CHECK(fifo[size] == plain_hits(sample, sizes[size], Policy::kFifo));
      CHECK(optimal[size] == plain_hits(sample, sizes[size], Policy::kOptimal));
    }
  }
}

TEST_CASE("the replay is that of a plain server") {
  std::uint64_t preemptions = 0;
  for (unsigned seed = 0; seed < 80; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    Sample sample = random_sample(random);
    const auto below = [&](unsigned limit) { return static_cast<std::uint32_t>(random() % limit); };
    Server server{.pool_bytes = seed % 7 == 0 ? kUnlimitedPool : 100 + below(seed % 3 == 0 ? 400 : 3000),
                  .cache_bytes = {static_cast<double>(below(2) * 40), {{static_cast<double>(below(4))}}},
                  .page_tokens = 1 << below(4),
                  .max_running = seed % 5 == 0 ? 1 + below(6) : 1000,
                  .step_tokens = 1 + below(200),
                  .reserves_output = seed % 11 == 0};
    for (std::uint32_t windows = below(3); windows > 0; --windows) server.cache_bytes.add(1 + below(3), 1 + below(90));
    for (std::size_t index = sample.ids.size(); index-- > 0;) {
      if (server.can_hold(sample.trace.requests[index])) continue;
      sample.trace.requests.erase(sample.trace.requests.begin() + static_cast<std::ptrdiff_t>(index));
      sample.ids.erase(sample.ids.begin() + static_cast<std::ptrdiff_t>(index));
    }
    // Fractions of a power of two keep the clock exact, however the steps are added up.
    const StepSeconds step_seconds = [](const kvcalc::speed::Batch& batch) {
      return (500 + (3 * batch.decoding) + batch.context + (7 * batch.prompt_tokens) + std::floor(batch.prompt_depth)) /
             2048;
    };
    const Replay fast = replay(sample.trace.requests, sample.trace.prefixes, server, step_seconds);
    const Replay plain = PlainServer{sample, server, step_seconds}.run();
    CHECK(fast.preemptions == plain.preemptions);
    CHECK(fast.peak_bytes == plain.peak_bytes);
    CHECK(fast.first_token_seconds == plain.first_token_seconds);
    CHECK(fast == plain);
    preemptions += plain.preemptions;
  }
  CHECK(preemptions > 100);
}
