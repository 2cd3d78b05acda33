#include "traffic/replay.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <queue>

namespace kvcalc::traffic {
namespace {

std::int64_t pages_of(std::int64_t tokens, std::int64_t page) { return (tokens + page - 1) / page; }

std::int64_t page_bytes(const Ramp& ramp, std::int64_t page) {
  return static_cast<std::int64_t>(std::ceil(ramp.per_token * static_cast<double>(page)));
}

// The bytes that the running requests will take in coming steps. A request needs a new page once in
// `page` steps, so one sum for each step of that cycle describes them all.
class PageCycle {
 public:
  explicit PageCycle(std::int64_t page) : bytes_(static_cast<std::size_t>(page)) {}

  void add(std::int64_t step, std::int64_t bytes) {
    bytes_[phase(step)] += bytes;
    total_ += bytes;
  }

  struct Advance {
    std::int64_t steps;
    std::int64_t bytes;
  };
  // As many of the `steps` after `step` as fit in `room` bytes.
  [[nodiscard]] Advance advance(std::int64_t step, std::int64_t steps, std::int64_t room) const {
    if (total_ == 0) return {steps, 0};
    const auto page = static_cast<std::int64_t>(bytes_.size());
    const std::int64_t cycles = steps < page ? 0 : std::min(steps / page, room / total_);
    Advance done{cycles * page, cycles * total_};
    for (std::size_t at = phase(step + 1); done.steps < steps && bytes_[at] <= room - done.bytes; ++done.steps) {
      done.bytes += bytes_[at];
      if (++at == bytes_.size()) at = 0;
    }
    return done;
  }
  [[nodiscard]] std::int64_t taken_in(std::int64_t step) const { return bytes_[phase(step)]; }

 private:
  [[nodiscard]] std::size_t phase(std::int64_t step) const {
    return static_cast<std::size_t>(static_cast<std::uint64_t>(step) % bytes_.size());
  }
  std::vector<std::int64_t> bytes_;
  std::int64_t total_ = 0;
};

// Which prefixes the running requests hold. A node counts the requests and the held nodes right below it.
class HeldPrefixes {
 public:
  explicit HeldPrefixes(const PrefixTree& tree) : tree_(tree), holders_(tree.nodes.size()) {}

  // The tokens of this prompt that others hold already.
  [[nodiscard]] std::int64_t held_tokens(const Request& request) const {
    NodeId id = full_blocks(request);
    while (id != kRoot && holders_[id] == 0) id = tree_.nodes[id].parent;
    return tokens_to(id);
  }
  void hold(const Request& request) {
    for (NodeId id = full_blocks(request); id != kRoot && holders_[id]++ == 0;) id = tree_.nodes[id].parent;
  }
  void release(const Request& request) {
    for (NodeId id = full_blocks(request); id != kRoot && --holders_[id] == 0;) id = tree_.nodes[id].parent;
  }

 private:
  [[nodiscard]] std::int64_t tokens_to(NodeId id) const {
    return std::int64_t{tree_.nodes[id].end_depth} * tree_.block_tokens;
  }
  // Output goes on in a partly filled block, so that one is never shared.
  [[nodiscard]] NodeId full_blocks(const Request& request) const {
    NodeId id = request.prompt;
    while (tokens_to(id) > request.input) id = tree_.nodes[id].parent;
    return id;
  }

  const PrefixTree& tree_;
  std::vector<std::uint32_t> holders_;
};

struct Running {
  std::int64_t offset = 0;      // its length in a step is offset + step
  std::int64_t page_step = 0;   // one of the steps in which it starts a page
  std::int64_t page_bytes = 0;  // what it takes then
  std::int64_t event_step = 0;  // after which it finishes, or a window of its is full
};

struct Waiting {
  std::uint32_t index;
  std::int64_t generated;
};

struct Event {
  std::int64_t step;
  std::uint32_t index;
  bool operator<(const Event& other) const { return step > other.step; }
};

void add_at(std::vector<double>& histogram, std::size_t index, double weight) {
  if (index >= histogram.size()) histogram.resize(index + 1);
  histogram[index] += weight;
}

class Replayer {
 public:
  Replayer(std::span<const Request> requests, const PrefixTree& prefixes, const Server& server,
           const StepSeconds& step_seconds)
      : requests_(requests),
        server_(server),
        step_seconds_(step_seconds),
        prefixes_(prefixes),
        cycle_(server.page_tokens) {
    result_.first_token_seconds.reserve(requests.size());
  }

  Replay run() && {
    while (!running_.empty() || has_waiting()) run_to_next_event();
    return std::move(result_);
  }

 private:
  using Position = std::map<std::uint32_t, Running>::iterator;

  struct Admitted {
    std::uint32_t requests = 0;
    std::int64_t tokens = 0;
    double depth = 0;    // the positions of those tokens, added up
    double context = 0;  // their part of `context_`
    bool no_room = false;
  };

  void run_to_next_event() {
    while (used_ > server_.pool_bytes) preempt_newest();
    if (running_.empty()) now_ = std::max(now_, requests_[front().index].arrival);
    run_steps(admit());
    handle_events();
    used_ += cycle_.taken_in(++step_);
  }

  [[nodiscard]] bool has_waiting() const { return !preempted_.empty() || next_ < requests_.size(); }
  [[nodiscard]] Waiting front() const { return preempted_.empty() ? Waiting{next_, 0} : preempted_.back(); }
  static std::int64_t final_length(const Request& request) { return request.input + steps_of(request); }
  // Over its output. Held constant, it makes all steps between two events equally long.
  static double mean_length(const Request& request) {
    return request.input + (static_cast<double>(steps_of(request)) / 2);
  }

  [[nodiscard]] std::int64_t own_bytes(const Request& request, std::int64_t length) const {
    return server_.paged_bytes(server_.reserves_output ? final_length(request) : length) -
           server_.shared_bytes(prefixes_.held_tokens(request));
  }

  Admitted admit() {
    Admitted admitted;
    first_tokens_due_.clear();
    while (has_waiting() && admitted.tokens < server_.step_tokens) {
      const auto [index, generated] = front();
      const Request& request = requests_[index];
      if (request.arrival > now_) break;
      const std::int64_t known = request.input + generated;
      const std::int64_t bytes = own_bytes(request, known + 1);
      admitted.no_room = running_.size() >= server_.max_running || bytes > server_.pool_bytes - used_;
      if (admitted.no_room) break;
      used_ += bytes;
      start(index, known + 1);
      ++admitted.requests;
      admitted.tokens += std::max<std::int64_t>(known - request.cached, 1);  // the last token is always computed
      admitted.depth += static_cast<double>(known - request.cached) * static_cast<double>(known + request.cached) / 2;
      admitted.context += mean_length(request);
      if (preempted_.empty()) {
        first_tokens_due_.push_back(request.arrival);
        ++next_;
      } else {
        preempted_.pop_back();
      }
    }
    return admitted;
  }

  void start(std::uint32_t index, std::int64_t length) {
    const Request& request = requests_[index];
    const Running running{.offset = length - step_,
                          .page_step = step_ + server_.page_tokens - ((length - 1) % server_.page_tokens)};
    context_ += mean_length(request);
    prefixes_.hold(request);
    plan_growth(running_.emplace_hint(running_.end(), index, running));
  }

  // Enters the pages that it takes from the next step on, and the step after which that changes.
  void plan_growth(Position position) {
    auto& [index, running] = *position;
    const std::int64_t page = server_.page_tokens;
    std::int64_t until = final_length(requests_[index]);
    std::int64_t bytes = 0;
    for (const Ramp& ramp : server_.cache_bytes.ramps) {
      const std::int64_t full_at = pages_of(ramp.until, page) * page;
      if (server_.reserves_output || running.offset + step_ >= full_at) continue;
      bytes += page_bytes(ramp, page);
      until = std::min(until, full_at);
    }
    cycle_.add(running.page_step, bytes - running.page_bytes);
    running.page_bytes = bytes;
    running.event_step = until - running.offset;
    events_.push({running.event_step, index});
  }

  void stop(Position position) {
    const auto& [index, running] = *position;
    prefixes_.release(requests_[index]);
    used_ -= own_bytes(requests_[index], running.offset + step_);
    cycle_.add(running.page_step, -running.page_bytes);
    context_ -= mean_length(requests_[index]);
    running_.erase(position);
  }

  void preempt_newest() {
    const auto newest = std::prev(running_.end());
    preempted_.push_back({newest->first, newest->second.offset + step_ - 1 - requests_[newest->first].input});
    ++result_.preemptions;
    stop(newest);
  }

  // Runs this step and all that follow it unchanged, and leaves `step_` at the last of them.
  void run_steps(const Admitted& admitted) {
    const auto batch = static_cast<std::uint32_t>(running_.size());
    const double decoding = batch - admitted.requests;
    const auto prompt_tokens = static_cast<double>(admitted.tokens);
    const double seconds = step_seconds_({.decoding = decoding,
                                          .context = context_ - admitted.context,
                                          .prompt_tokens = prompt_tokens,
                                          .prompt_depth = admitted.depth / std::max(prompt_tokens, 1.0)});
    auto wanted = static_cast<double>(admitted.requests > 0 ? 0 : events_.top().step - step_);
    if (wanted > 0 && has_waiting() && !admitted.no_room) {
      wanted = std::min(wanted, std::ceil((requests_[next_].arrival - now_) / seconds) - 1);
    }
    const auto more = cycle_.advance(step_, static_cast<std::int64_t>(wanted), server_.pool_bytes - used_);
    step_ += more.steps;
    used_ += more.bytes;

    const auto steps = static_cast<double>(more.steps + 1);
    now_ += steps * seconds;
    output_tokens_ += steps * batch;
    result_.decoded_tokens += steps * decoding;
    result_.decode_seconds += steps * decoding * seconds;
    result_.peak_bytes = std::max(result_.peak_bytes, used_);
    add_at(result_.seconds_by_batch, batch, steps * seconds);
    for (const double arrival : first_tokens_due_) {
      result_.first_token_seconds.push_back(static_cast<float>(now_ - arrival));
    }
    if (admitted.no_room) {
      add_at(result_.full_steps_by_batch, batch, steps);
      result_.full_seconds = now_;
      result_.full_output_tokens = output_tokens_;
    }
  }

  void handle_events() {
    while (!events_.empty() && events_.top().step <= step_) {
      const auto position = running_.find(events_.top().index);
      events_.pop();
      if (position == running_.end() || position->second.event_step != step_) continue;  // it was pre-empted
      if (position->second.offset + step_ == final_length(requests_[position->first])) {
        stop(position);
      } else {
        plan_growth(position);
      }
    }
  }

  std::span<const Request> requests_;
  const Server& server_;
  const StepSeconds& step_seconds_;
  HeldPrefixes prefixes_;
  PageCycle cycle_;
  std::map<std::uint32_t, Running> running_;  // by index, which is also the order of admission
  std::vector<Waiting> preempted_;            // oldest last
  std::priority_queue<Event> events_;
  std::vector<double> first_tokens_due_;  // the arrivals of those admitted in this step
  std::uint32_t next_ = 0;                // the first request never admitted
  std::int64_t step_ = 0;
  std::int64_t used_ = 0;  // during that step
  double now_ = 0;
  double context_ = 0;  // the mean lengths of the running requests, added up
  double output_tokens_ = 0;
  Replay result_;
};

}  // namespace

std::int64_t Server::paged_bytes(std::int64_t tokens) const {
  auto bytes = static_cast<std::int64_t>(cache_bytes.fixed);
  for (const Ramp& ramp : cache_bytes.ramps) {
    bytes += page_bytes(ramp, page_tokens) * pages_of(std::min(tokens, ramp.until), page_tokens);
  }
  return bytes;
}

std::int64_t Server::shared_bytes(std::int64_t tokens) const {
  const auto endless = std::ranges::find(cache_bytes.ramps, kEndless, &Ramp::until);
  return endless == cache_bytes.ramps.end() ? 0 : page_bytes(*endless, page_tokens) * (tokens / page_tokens);
}

Replay replay(std::span<const Request> requests, const PrefixTree& prefixes, const Server& server,
              const StepSeconds& step_seconds) {
  return Replayer(requests, prefixes, server, step_seconds).run();
}

}  // namespace kvcalc::traffic
