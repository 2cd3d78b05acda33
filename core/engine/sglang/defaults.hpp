// What SGLang chooses where no flag says (srt/arg_groups).
#pragma once

#include <optional>
#include <string_view>

#include "engine/serving/serving.hpp"

namespace kvcalc::sglang {

std::string_view attention_backend(const Serving& serving);
Count page_tokens(const Serving& serving);

// Whether window layers get a pool of their own. If not, they are cached at full length.
bool frees_windows(const Serving& serving);

bool caches_prefixes(const Serving& serving);
bool overlaps_steps(const Serving& serving);
bool has_state_buffers(const Serving& serving);
Count state_slots_per_request(const Serving& serving);

// For one attention rank: the user's limit, or the one that a draft or the model brings. Unset: by memory.
std::optional<Count> request_limit(const Serving& serving);

// The tokens that one step takes in, on one attention rank.
Count prefill_chunk(const Serving& serving);

// --mem-fraction-static, as it is used: the share of memory for weights and cache together.
double static_fraction(const Serving& serving);
bool is_cut_for_aiter(const Serving& serving);

}  // namespace kvcalc::sglang
