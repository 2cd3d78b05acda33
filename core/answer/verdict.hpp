// What an answer decides. Reports only put these into words.
#pragma once

#include "engine/deployment.hpp"

namespace kvcalc {

enum class Verdict {
  kFits,
  kTight,  // it fits as predicted, but not at the low end of the pool's range
  kShort,
  kUnknown,  // the weights cannot be counted
};

// The requests that fit even at the low end of the pool's range.
inline Count sure_requests(const Plan& plan) { return plan.requests_low.value_or(plan.requests); }

Verdict verdict_of(const Deployment& deployment, const Plan& plan);  // for the scenario's users
inline bool needs_remedy(Verdict verdict) { return verdict == Verdict::kShort || verdict == Verdict::kTight; }

enum class Lack { kNothing, kDeviceMemory, kSystemMemory, kEngineLimit };

Lack lack_of(const Deployment& deployment, const Plan& plan);

// Where a request's length stands against the model's own.
struct Reach {
  enum class Is { kWithin, kPastNative, kNeedsScaling, kPastLongest };

  Is is = Is::kWithin;
  Count limit = 0;  // the one that it is past
};

Reach reach_of(const Model& model, Count context);

// Whether the model's cache or weights rest on a guess.
bool is_assumed(const Model& model, const Scenario& scenario);

}  // namespace kvcalc
