// The one speed model: how long a step of a deployment takes. docs/latency.md describes it.
#pragma once

#include <optional>

#include "speed/terms.hpp"
#include "speed/work.hpp"

namespace kvcalc::speed {

// What one pool runs in a step. Means need not be whole numbers.
struct Batch {
  double decoding = 0;       // requests that each gain a token
  double context = 0;        // the tokens that those hold, all together
  double prompt_tokens = 0;  // of prompts, taken in by this step
  double prompt_depth = 0;   // the mean position of those tokens in their requests
};

// A step's seconds, by what they are spent on.
struct StepParts {
  double fixed = 0;    // launches, scheduling and sampling
  double weights = 0;  // reading and multiplying them
  double cache = 0;
  double links = 0;
  double host = 0;  // the part in system memory

  [[nodiscard]] double total() const { return fixed + weights + cache + links + host; }
};

// What a measured run showed that decoding and prompts take, over what the fitted terms say.
struct Correction {
  double decode = 1;
  double prompt = 1;
  double burst = 1;  // of the wait that requests have from arriving together
};

class Pace {
 public:
  Pace(Work work, const Terms& terms);

  // The user's own rule: the slower of all reads and all arithmetic, at this share of the peaks, and nothing else.
  static Pace at_share_of_peak(Work work, double share);

  // With speculative decoding this is the share of a step that yields one token for each request, so that a replay
  // need not know of it. It never falls as any field of the batch rises.
  [[nodiscard]] double step_seconds(const Batch& batch) const;
  [[nodiscard]] StepParts step_parts(const Batch& batch) const;

  // The steps that take in one prompt, beside requests that decode. Its first `cached` tokens are there already.
  [[nodiscard]] double prompt_seconds(double prompt, double cached = 0, const Batch& beside = {}) const;

  // What a first token takes outside the steps: the request's way in, tokenising, and the way out.
  [[nodiscard]] double front_seconds(double prompt) const;

  [[nodiscard]] const Work& work() const { return work_; }
  [[nodiscard]] const Terms& terms() const { return terms_; }
  [[nodiscard]] std::optional<double> share_of_peak() const { return share_of_peak_; }
  [[nodiscard]] const std::optional<Correction>& correction() const { return correction_; }
  [[nodiscard]] bool rejected_measured_run() const { return rejected_measured_run_; }
  void correct(const Correction& correction) { correction_ = correction; }
  void reject_measured_run() { rejected_measured_run_ = true; }

 private:
  // Seconds, on one device, summed over the stages.
  struct Costs {
    double fixed = 0;
    double launches = 0;
    double request = 0;
    double dense_read = 0;
    double dense_token = 0;
    double dense_least = 0;  // arithmetic, however few the tokens
    double head_token = 0;
    double expert_read = 0;
    double expert_token = 0;
    double expert_least = 0;
    double expert_tile = 0;
    double activation_token = 0;
    double routing_token = 0;
    double link_fixed = 0;
    double link_token = 0;
    double draft = 0;
    Growth cache_read;
    Growth decode_attention;
    Growth prompt_attention;
    double host_fixed = 0;
    double host_dense_read = 0;
    double host_expert_read = 0;
    double host_token = 0;
    double host_dense_copy = 0;
    double host_expert_copy = 0;
  };

  void price_weights();
  void price_cache();
  void price_layers();
  void price_links();
  void price_host();

  [[nodiscard]] double host_read_rate() const;
  [[nodiscard]] double experts_touched(double tokens) const;
  [[nodiscard]] StepParts pass(const Batch& batch, double busy_ranks) const;
  [[nodiscard]] StepParts step(const Batch& batch, double busy_ranks) const;
  [[nodiscard]] StepParts corrected_step(const Batch& batch, double busy_ranks) const;

  Work work_;
  Terms terms_;
  Costs costs_;
  std::optional<double> share_of_peak_;
  std::optional<Correction> correction_;
  bool rejected_measured_run_ = false;
};

// With the fitted terms, the user's `efficiency` or the user's measured run. Nothing where work_of gives nothing.
std::optional<Pace> pace_of(const Deployment& deployment, const Plan& plan);

}  // namespace kvcalc::speed
